"""The A2A addresses. The SDK takes about a second to import, so the first request loads it."""

import asyncio
from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from orchestrator.core import Core

if TYPE_CHECKING:
    from orchestrator.channels.a2a.server import Server


def _load(core: Core) -> "Server":
    from orchestrator.channels.a2a.server import Server

    return Server(core)


def routes(core: Core) -> list[BaseRoute]:
    loading = asyncio.Lock()
    loaded: Server | None = None

    async def server() -> "Server":
        nonlocal loaded
        async with loading:
            loaded = loaded or await asyncio.to_thread(_load, core)
        return loaded

    async def card(request: Request) -> Response:
        return await (await server()).card(request)

    async def call(request: Request) -> Response:
        return await (await server()).call(request)

    return [
        Route("/.well-known/agent-card.json", card),
        Route("/a2a/.well-known/agent-card.json", card),
        # Not a mount: that would answer `POST /a2a` with a redirect, which few clients follow.
        Route("/a2a", call, methods=["POST"]),
        Route("/a2a/{operation:path}", call, methods=["GET", "POST", "DELETE"]),
    ]
