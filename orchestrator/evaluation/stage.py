"""The real product, with a database and a specialist of its own."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from tempfile import TemporaryDirectory

from orchestrator.app import Parts, assemble
from orchestrator.core import Core
from orchestrator.demo import NOBODYS_NUMBER
from orchestrator.demo.agentforce import Simulator
from orchestrator.demo.hosting import hosted


@asynccontextmanager
async def staged(
    parts: Parts, settings: Mapping[str, str]
) -> AsyncIterator[tuple[Core, Simulator]]:
    """No setting of the caller's is read, so neither a real database nor a real org is touched."""
    simulator = Simulator(parts.clock)
    with TemporaryDirectory(prefix="trip-eval-") as directory:
        async with hosted(simulator.app) as url:
            environ = {
                **settings,
                **simulator.environ(url),
                "TRIP_DATABASE_URL": f"sqlite:///{directory}/eval.db",
                "TRIP_WHATSAPP_NUMBER": NOBODYS_NUMBER,
            }
            core = assemble(environ, parts)
            async with core.running():
                yield core, simulator
