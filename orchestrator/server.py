"""uvicorn, set up for many idle sockets and for finishing turns before it stops."""

import asyncio
import gc
import logging
import os
import socket
import sys
from contextlib import suppress

import uvicorn
from pydantic import Field
from starlette.types import ASGIApp

from orchestrator.core import Core
from orchestrator.environment import SettingsGroup
from orchestrator.errors import SetupError

log = logging.getLogger(__name__)

_MOST_TRANSPORT_BYTES = 1 << 20  # in one frame; the chat refuses far smaller ones itself
_MOST_OPEN_FILES = 1 << 20
_UNREAD_MILLISECONDS = 60_000


class ServerSettings(SettingsGroup):
    port: int = Field(
        8000,
        alias="PORT",
        ge=0,
        le=65_535,
        description="The port of `trip serve`, when `--port` is not given.",
    )
    drain_seconds: float = Field(
        30,
        alias="TRIP_DRAIN_SECONDS",
        ge=0,
        le=3600,
        description="How long turns in flight get to finish after SIGTERM.",
    )


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise SetupError(f"cannot listen on {host} port {port}: {cause}") from None


def _allow_many_sockets() -> None:
    """The usual soft limit of 1,024 open files would cap the number of customers."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        most = _MOST_OPEN_FILES if hard == resource.RLIM_INFINITY else hard
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))


def _collect_garbage_rarely() -> None:
    """By default the collector walks every turn in flight over and over: a tenth of the CPU."""
    gc.freeze()
    gc.set_threshold(50_000, 1, 100)


class Server(uvicorn.Server):
    """`run` uses uvloop. Given a `supervisor`'s process id, it stops when that process is gone."""

    def __init__(
        self, core: Core, app: ASGIApp, host: str, port: int, supervisor: int | None = None
    ) -> None:
        config = uvicorn.Config(
            app,
            host=host,
            port=port,
            http="httptools",
            ws="websockets-sansio",
            ws_per_message_deflate=False,
            ws_max_size=_MOST_TRANSPORT_BYTES,
            proxy_headers=False,
            access_log=False,
            log_config=None,
            server_header=False,
            timeout_graceful_shutdown=5,
        )
        super().__init__(config)
        self._core = core
        self._supervisor = supervisor
        self._drain_seconds = ServerSettings.load(core.environ).drain_seconds

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        _allow_many_sockets()
        await super().startup(sockets)
        _collect_garbage_rarely()
        for listener in self.servers[0].sockets:
            # Inherited by each connection: closing one waits for ever on a peer that never reads.
            if option := getattr(socket, "TCP_USER_TIMEOUT", None):
                listener.setsockopt(socket.IPPROTO_TCP, option, _UNREAD_MILLISECONDS)
        host, port, *_ = self.servers[0].sockets[0].getsockname()
        loop = type(asyncio.get_running_loop()).__module__
        log.info("serving", extra={"host": host, "port": port, "pid": os.getpid(), "loop": loop})

    async def on_tick(self, counter: int) -> bool:
        orphaned = self._supervisor is not None and self._supervisor != os.getppid()
        return await super().on_tick(counter) or orphaned

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        log.info("draining", extra={"pid": os.getpid()})
        for listener in self.servers:
            listener.close()
        draining = asyncio.create_task(self._core.runner.drain())
        deadline = asyncio.get_running_loop().time() + self._drain_seconds
        while not (draining.done() or self.force_exit):  # a second Ctrl-C forces it
            await asyncio.wait([draining], timeout=0.1)
            if not draining.done() and asyncio.get_running_loop().time() >= deadline:
                log.warning("stopping with turns unfinished; the next worker takes them up")
                break
        draining.cancel()
        await super().shutdown(sockets)
