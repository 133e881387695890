"""What replays share because it is costly to make: the stand-ins, and assembled servers."""

import sqlite3
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sqlalchemy import Connection, event, select, update
from sqlmodel import SQLModel

from orchestrator.app import Parts, assemble, pick_specialists
from orchestrator.core import Core
from orchestrator.demo import NOBODYS_NUMBER
from orchestrator.demo.hosting import hosted
from orchestrator.replay.loop import skip
from orchestrator.replay.org import ReplayOrg
from orchestrator.replay.outside import Outside, ScriptedUnderstander, WatchedProposals, WatchedSite
from orchestrator.replay.setting import Site
from orchestrator.replay.specialists import OtherSpecialists
from orchestrator.runner.recovery import OUTAGE_PAUSE_SECONDS
from orchestrator.shopping.shop import Shop
from orchestrator.store import codec
from orchestrator.store.tables import ConversationRow, LeadRow, MetaRow, table
from states.conversation import Conversation
from states.handoff import Envelope, Lead, Result

MOST_KEPT = 32


@dataclass(frozen=True)
class Setup:
    environ: Mapping[str, str]
    site: Site
    has_model: bool

    @property
    def key(self) -> object:
        site = self.site
        return (
            frozenset(self.environ.items()),
            site.catalog,
            site.accounts,
            site.faq,
            self.has_model,
        )


@dataclass(frozen=True)
class Server:
    setup: Setup
    core: Core
    running: AsyncExitStack

    async def journal_after(self, step: int) -> list[Any]:
        """Each later step's transitions and marks. A step that was never committed has none."""
        query = "SELECT transitions, marks FROM journal WHERE step > :step ORDER BY step"
        return await self.core.store.run(
            lambda connection: list(connection.exec_driver_sql(query, {"step": step}))
        )

    async def latest_lead(self, keys: Sequence[str]) -> Lead | None:
        rows = await self.core.store.run(lambda db: db.execute(select(table(LeadRow))).all())
        if not rows:
            return None
        row = max(rows, key=lambda row: keys.index(row.key))
        result = codec.load(Result, row.result) if row.result else None
        return Lead(codec.load(Envelope, row.envelope), row.outcome, result)

    def overwrite(self, conversation: Conversation) -> None:
        """Change what is stored while the server is down."""
        row = {"state": conversation.state, "data": codec.dump(conversation)}
        with self.core.database.engine.begin() as connection:
            connection.execute(update(ConversationRow).values(row))
        self.core.database.close()

    @contextmanager
    def disk_full(self) -> Iterator[None]:
        def fail(*_: object) -> None:
            raise sqlite3.OperationalError("database or disk is full")

        event.listen(self.core.database.engine, "do_execute", fail)
        try:
            yield
        finally:
            event.remove(self.core.database.engine, "do_execute", fail)
            skip(OUTAGE_PAUSE_SECONDS)


class Stage:
    def __init__(self, folder: Path) -> None:
        self.outside = Outside()
        self._serving = AsyncExitStack()
        self.others = OtherSpecialists(self.outside, self._serving)
        self.org = ReplayOrg(self.outside)
        self.environ = {"TRIP_WHATSAPP_NUMBER": NOBODYS_NUMBER}
        self._folder = folder
        self._numbers = count(1)
        self._templates: dict[str, bytes] = {}
        self._idle: dict[object, Server] = {}

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        async with hosted(self.org.app) as url, self._serving:
            self.environ |= self.org.environ(url)
            try:
                yield
            finally:
                for server in self._idle.values():
                    await server.running.aclose()

    async def take(self, setup: Setup) -> Server:
        """A server with an empty database, no token and a closed breaker."""
        self.org.reset()
        self.others.reset()
        server = self._idle.pop(setup.key, None)
        if server is None:
            return await self.start(setup, self._folder / f"{next(self._numbers)}.db")
        specialists = server.core.specialists
        assert isinstance(specialists, dict)
        await _hang_up(server.core)
        specialists.update(pick_specialists(server.core.environ, self.outside.clock))
        await server.core.store.run(_empty)
        return server

    async def give_back(self, server: Server) -> None:
        if twin := self._idle.pop(server.setup.key, None):
            await twin.running.aclose()
        self._idle[server.setup.key] = server
        if len(self._idle) > MOST_KEPT:
            await self._idle.pop(next(iter(self._idle))).running.aclose()

    async def start(self, setup: Setup, database: Path) -> Server:
        outside = self.outside
        site = WatchedSite(setup.site, outside)
        parts = Parts(
            clock=outside.clock,
            site=(Shop(site, setup.site.faq), site if setup.site.accounts else None),
            completer=outside if setup.has_model else None,
            step=outside.run_step,
            proposals=partial(WatchedProposals, outside),
            around_understanding=partial(ScriptedUnderstander, outside),
        )
        core = self._assemble(await self.others.added_to(setup.environ), parts, database)
        event.listen(core.database.engine, "connect", _skip_flushes)
        running = AsyncExitStack()
        running.push_async_callback(_hang_up, core)
        await running.enter_async_context(core.running())
        return Server(setup, core, running)

    def _assemble(self, environ: Mapping[str, str], parts: Parts, database: Path) -> Core:
        """Migrating is slow, so each environment's first database is the template of the rest."""
        environment = environ.get("TRIP_ENVIRONMENT", "")
        is_new = not database.exists()
        if is_new and environment in self._templates:
            database.write_bytes(self._templates[environment])
        core = assemble({**environ, "TRIP_DATABASE_URL": f"sqlite:///{database}"}, parts)
        core.database.close()
        if is_new:
            self._templates[environment] = database.read_bytes()
        return core


@asynccontextmanager
async def open_stage() -> AsyncIterator[Stage]:
    with TemporaryDirectory(prefix="trip-replay-") as folder:
        stage = Stage(Path(folder))
        async with stage.opened():
            yield stage


async def _hang_up(core: Core) -> None:
    """Each fixture gets new clients, which the core does not know that it must close."""
    for specialist in core.specialists.values():
        await specialist.aclose()


def _skip_flushes(connection: Any, _: object) -> None:
    """The database is thrown away, and a replay's crash is not a power cut."""
    connection.execute("PRAGMA synchronous=OFF")


def _empty(connection: Connection) -> None:
    for name in SQLModel.metadata.tables.keys() - {MetaRow.__tablename__}:
        connection.exec_driver_sql(f'DELETE FROM "{name}"')
