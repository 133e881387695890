"""The real product, pointed at sample data and a simulated org."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from starlette.applications import Starlette
from starlette.middleware.trustedhost import TrustedHostMiddleware

from orchestrator.app import assemble, web_app
from orchestrator.core import Core
from orchestrator.demo import NOBODYS_NUMBER, logins, page
from orchestrator.demo.agentforce import Simulator
from orchestrator.demo.hosting import hosted
from orchestrator.demo.lasting import LastingSimulator
from orchestrator.environment import OWN_PREFIXES, Environ

# Of Trip's own settings only these pass: any other could name a real service or database.
_HONOURED = ("TRIP_MODEL", "TRIP_RATE_LIMITS", "TRIP_BRAND", "TRIP_ALLOWED_ORIGINS")


@dataclass(frozen=True)
class Demo:
    core: Core
    app: Starlette
    simulator: Simulator


def demo_environ(given: Environ, database: Path) -> dict[str, str]:
    samples = files(__package__) / "data"
    kept = {
        name: value
        for name, value in given.items()
        if name.startswith(_HONOURED) or not name.startswith(OWN_PREFIXES)
    }
    return kept | {
        "TRIP_ENVIRONMENT": "demo",
        "TRIP_DATABASE_URL": f"sqlite:///{database}",
        "TRIP_CATALOG": str(samples / "catalog.csv"),
        "TRIP_FAQ": str(samples / "faq.csv"),
        "TRIP_ACCOUNTS": str(samples / "accounts.csv"),
        "TRIP_WHATSAPP_NUMBER": NOBODYS_NUMBER,
        "TRIP_JWT_SECRET": logins.SECRET,
    }


@asynccontextmanager
async def assembled(given: Environ, database: Path) -> AsyncIterator[Demo]:
    """The simulator is served for as long as this lasts. Serving `app` is the caller's job."""
    simulator = LastingSimulator(database.with_suffix(".specialist.jsonl"))
    async with hosted(simulator.app) as url:
        core = assemble(demo_environ(given, database) | simulator.environ(url))
        app = web_app(core, extra_routes=page.routes(core, simulator), open_console=True)
        # The console is open, so another site must not reach it by pointing its name at loopback.
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
        yield Demo(core, app, simulator)
