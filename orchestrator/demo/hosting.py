"""Serving an ASGI app on loopback, inside the running event loop."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from starlette.types import ASGIApp

GRACE_SECONDS = 0.5  # for handlers to notice that their client is gone


@asynccontextmanager
async def hosted(app: ASGIApp, port: int = 0) -> AsyncIterator[str]:
    """Yield the app's base URL. `Server.serve` would take over signals and stop slowly.

    ASGI has no way to drop a connection, so handlers get `request.state.hang_up(request.client)`.
    """
    config = uvicorn.Config(
        app,
        host="127.0.0.1",
        port=port,
        log_config=None,
        ws="websockets-sansio",
        ws_per_message_deflate=False,
        proxy_headers=False,
    )
    config.load()
    server = uvicorn.Server(config)
    state = server.server_state

    def hang_up(client: tuple[str, int] | None = None) -> None:
        for connection in list(state.connections):
            if client is None or connection.transport.get_extra_info("peername") == client:
                connection.transport.abort()

    server.lifespan = config.lifespan_class(config)
    server.lifespan.state["hang_up"] = hang_up
    try:
        await server.startup()
    except SystemExit:
        raise RuntimeError("The app did not start; the log has the cause") from None
    (listener,) = server.servers
    try:
        yield f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
    finally:
        listener.close()
        hang_up()
        await asyncio.sleep(0)
        if state.tasks:
            _, stuck = await asyncio.wait(state.tasks, timeout=GRACE_SECONDS)
            for task in stuck:
                task.cancel()
            await asyncio.gather(*stuck, return_exceptions=True)
        await server.lifespan.shutdown()
