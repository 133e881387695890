"""What a running server does besides turns: sweeps, health, readiness and metrics."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager

from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, CollectorRegistry, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from orchestrator.core import Core
from orchestrator.privacy.retention import sweep_expired
from orchestrator.shopping.shop import RELOAD_SECONDS
from orchestrator.store.records import StoreUnavailable

log = logging.getLogger(__name__)

SWEEP_SECONDS = 1
RETENTION_SECONDS = 3600
_READY_SECONDS = 3

Chore = tuple[float, Callable[[], Awaitable[object]]]  # how often in seconds, and what


async def _sweep(core: Core) -> None:
    for specialist in core.specialists.values():
        _ = specialist.available  # a breaker's gauge falls only when it is looked at
    await core.runner.sweep()


async def _every(seconds: float, chore: Callable[[], Awaitable[object]]) -> None:
    while True:
        try:
            await chore()
        except StoreUnavailable:
            pass  # the store logs an outage once
        except Exception:
            log.exception("a sweep failed")
        await asyncio.sleep(seconds)


@asynccontextmanager
async def serving(core: Core, chores: Sequence[Chore] = ()) -> AsyncIterator[None]:
    """Each chore runs at once, and then again and again."""
    sweeps: list[Chore] = [
        (SWEEP_SECONDS, lambda: _sweep(core)),
        (RELOAD_SECONDS, core.performer.shop.reload),
        (RETENTION_SECONDS, lambda: sweep_expired(core)),
    ]
    async with core.running():
        tasks = [asyncio.create_task(_every(*chore)) for chore in (*sweeps, *chores)]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)


def routes(core: Core) -> list[BaseRoute]:
    async def health(_: Request) -> Response:
        return PlainTextResponse("ok")

    async def readiness(_: Request) -> Response:
        if not core.runner.accepting:
            return PlainTextResponse("shutting down", 503)
        try:
            async with asyncio.timeout(_READY_SECONDS):
                await core.store.probe()
        except (StoreUnavailable, TimeoutError):
            return PlainTextResponse("the database is unavailable", 503)
        return PlainTextResponse("ok")

    def metrics(_: Request) -> Response:
        registry = REGISTRY
        if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
            registry = CollectorRegistry()
            MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    return [Route("/healthz", health), Route("/readyz", readiness), Route("/metrics", metrics)]
