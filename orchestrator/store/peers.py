"""The other workers on this database: whether they live, and what they have changed."""

import asyncio
import logging
import os
import secrets
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any, Protocol

from filelock import FileLock, Timeout
from sqlalchemy import Connection, text

from orchestrator.errors import SetupError
from orchestrator.store.database import POSTGRES_OPTIONS, Database, cause_of

if TYPE_CHECKING:
    from psycopg import AsyncConnection

log = logging.getLogger(__name__)

# Called with a conversation's id, or with None when changes may have been missed.
OnChange = Callable[[str | None], None]

_CHANNEL = "trip"
_RECONNECT_SECONDS = 0.25
LEASE_SECONDS = 30.0  # renewed three times as often
# After an outage, living workers get this long to take their locks again.
_GRACE_SECONDS = 3.0
_NOTIFY = text(f"SELECT pg_notify('{_CHANNEL}', change) FROM unnest(:changes ::text[]) AS change")
_HOLDS_ITS_LOCK = text(
    "SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory'"
    " AND (classid::bigint << 32 | objid::bigint) = :worker)"
)
# The server drops a frozen or vanished worker's connection, and its lock with it.
_END_WHEN_SILENT = (
    "SELECT set_config(name, %(milliseconds)s, false) FROM pg_settings"
    " WHERE name IN ('idle_session_timeout', 'tcp_user_timeout')"
)


def announce(connection: Connection, worker: int, conversation_ids: list[str]) -> None:
    """Tell PostgreSQL's other workers, when the transaction commits."""
    connection.execute(_NOTIFY, {"changes": [f"{worker} {id}" for id in conversation_ids]})


class Peers(Protocol):
    worker: int

    def joined(self, on_change: OnChange) -> AbstractAsyncContextManager[None]: ...

    def is_alive(self, connection: Connection, worker: int) -> bool: ...


def peers_of(database: Database) -> Peers:
    return _PostgresPeers(database) if database.is_postgres else _OnlyServer(database)


class _OnlyServer:
    """SQLite has one server, so any other owner of a turn is dead."""

    def __init__(self, database: Database) -> None:
        self.worker = secrets.randbits(62) + 1
        self._lock = FileLock(f"{database.path.resolve()}.lock", thread_local=False)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise SetupError(
                "TRIP_DATABASE_URL: another server is using this SQLite file; "
                "use PostgreSQL to run more than one"
            ) from None

    @asynccontextmanager
    async def joined(self, on_change: OnChange) -> AsyncIterator[None]:
        try:
            yield
        finally:
            self._lock.release()

    def is_alive(self, connection: Connection, worker: int) -> bool:
        return worker == self.worker


class _PostgresPeers:
    """A worker holds an advisory lock on its own number, which dies with its connection."""

    def __init__(self, database: Database) -> None:
        self.worker = secrets.randbits(62) + 1
        url = database.engine.url.set(drivername="postgresql")
        self._address = url.render_as_string(hide_password=False)
        self._may_judge = False

    @asynccontextmanager
    async def joined(self, on_change: OnChange) -> AsyncIterator[None]:
        listening = asyncio.Event()
        task = asyncio.create_task(self._listen(on_change, listening))
        try:
            await listening.wait()
            yield
        finally:
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task

    def is_alive(self, connection: Connection, worker: int) -> bool:
        if worker == self.worker or not self._may_judge:
            return True
        return bool(connection.scalar(_HOLDS_ITS_LOCK, {"worker": worker}))

    async def _listen(self, on_change: OnChange, listening: asyncio.Event) -> None:
        import psycopg

        while True:
            grace = None
            try:
                connecting = psycopg.AsyncConnection.connect(
                    self._address, autocommit=True, **POSTGRES_OPTIONS
                )
                async with await connecting as connection:
                    lease = f"{LEASE_SECONDS * 1000:.0f}"
                    await connection.execute(_END_WHEN_SILENT, {"milliseconds": lease})
                    # Shared, since the server may still hold this worker's broken connection.
                    await connection.execute("SELECT pg_advisory_lock_shared(%s)", [self.worker])
                    await connection.execute(f"LISTEN {_CHANNEL}")
                    delay = _GRACE_SECONDS if listening.is_set() else 0
                    grace = asyncio.get_running_loop().call_later(delay, self._start_judging)
                    listening.set()
                    on_change(None)
                    await self._hear(connection, on_change)
            except psycopg.Error as error:
                if grace or not listening.is_set():
                    log.warning("cannot listen to the database", extra={"cause": cause_of(error)})
            finally:
                if grace:
                    grace.cancel()
            self._may_judge = False
            await asyncio.sleep(_RECONNECT_SECONDS)

    async def _hear(self, connection: "AsyncConnection[Any]", on_change: OnChange) -> None:
        """Pass notices on and renew the lease, until the connection fails."""
        loop = asyncio.get_running_loop()
        with socket.socket(fileno=os.dup(connection.fileno())) as line:
            while True:
                async for notice in connection.notifies(timeout=LEASE_SECONDS / 3):
                    worker, _, conversation_id = notice.payload.partition(" ")
                    if worker != str(self.worker):
                        on_change(conversation_id)
                unanswered = loop.call_later(LEASE_SECONDS / 3, line.shutdown, socket.SHUT_RDWR)
                try:
                    await connection.execute("SELECT 1")
                finally:
                    unanswered.cancel()

    def _start_judging(self) -> None:
        self._may_judge = True
