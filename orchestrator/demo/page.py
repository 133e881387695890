"""The demo's page, and what it asks for: sample logins, scripts, and what the simulator got."""

from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from orchestrator.channels.webchat import pages
from orchestrator.core import Core
from orchestrator.demo import logins
from orchestrator.demo.agentforce import SimulatedSession, Simulator
from orchestrator.packaged import read_text, read_toml

_FRESH = {"Cache-Control": "no-store"}


def _read(name: str) -> str:
    return read_text(__package__, f"static/{name}")


GUIDE = read_toml(__package__, "static/guide.toml")


def _received(session: SimulatedSession) -> dict[str, Any]:
    context = session.messages[0].text if session.messages else None
    return {"context": context, "payload": session.payload, "open": session.open}


def routes(core: Core, simulator: Simulator) -> list[BaseRoute]:
    async def guide(_: Request) -> Response:
        return JSONResponse(GUIDE | {"tokens": logins.tokens(core.clock.now())}, headers=_FRESH)

    async def handoffs(request: Request) -> Response:
        prefix = request.path_params["conversation"] + ":"
        sessions = [s for s in simulator.sessions.values() if s.key.startswith(prefix)]
        return JSONResponse([_received(session) for session in sessions], headers=_FRESH)

    return [
        Route("/", pages.page(_read("demo.html"), _read("demo.css"), core.settings.brand).serve),
        Route("/demo/demo.js", pages.script(_read("demo.js")).serve),
        Route("/demo/guide", guide),
        Route("/demo/handoffs/{conversation}", handoffs),
    ]
