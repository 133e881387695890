"""uvicorn, set up for many idle sockets and for finishing turns before it stops."""

import socket

import uvicorn
from starlette.types import ASGIApp

from orchestrator.core import Core

MOST_FRAME_BYTES = 1 << 20  # the transport's own cap; the chat refuses far smaller frames itself


class Server(uvicorn.Server):
    def __init__(self, core: Core, app: ASGIApp, host: str, port: int) -> None:
        config = uvicorn.Config(
            app,
            host=host,
            port=port,
            ws="websockets-sansio",
            ws_per_message_deflate=False,
            ws_max_size=MOST_FRAME_BYTES,
            proxy_headers=False,
            access_log=False,
            log_config=None,
            server_header=False,
            timeout_graceful_shutdown=5,
        )
        super().__init__(config)
        self._core = core

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await self._core.runner.drain()
        await super().shutdown(sockets)
