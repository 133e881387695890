"""Opening a database: its engine, its format and its environment."""

import sqlite3
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from sqlalchemy import (
    Connection,
    Engine,
    create_engine,
    event,
    exc,
    inspect,
    make_url,
    select,
    text,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlmodel import SQLModel

from orchestrator.errors import SetupError
from orchestrator.store.tables import MetaRow, table

FORMAT = "1"  # the newest migration
NOT_OURS = "TRIP_DATABASE_URL: the database was written by a newer Trip, or another program"
_MIGRATION_LOCK = 0x7472_6970
_WAL_TRIES = 5
_EXAMPLES = "use sqlite:///trip.db or postgresql://user@host/database"
# Without these, a connection to a host that vanished waits for many minutes.
POSTGRES_OPTIONS: dict[str, Any] = {
    "client_encoding": "utf8",
    "connect_timeout": 5,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 10_000,
}
# Connection, read-only standby, resources, shutdown or timeout, system error.
_POSTGRES_OUTAGES = ("08", "25006", "25P03", "53", "57", "58")


def is_outage(error: Exception) -> bool:
    """Whether the database is at fault, and not the statement."""
    if not isinstance(error, exc.DBAPIError):
        return isinstance(error, exc.TimeoutError)
    if error.connection_invalidated:
        return True
    if state := getattr(error.orig, "sqlstate", None):
        return bool(state.startswith(_POSTGRES_OUTAGES))
    bad_sql = getattr(error.orig, "sqlite_errorname", None) == "SQLITE_ERROR"
    return isinstance(error, exc.OperationalError | exc.InterfaceError) and not bad_sql


def cause_of(error: Exception) -> str:
    """The driver's first line. The later ones may quote a row."""
    return str(getattr(error, "orig", error)).partition("\n")[0]


def format_of(connection: Connection) -> str | None:
    """None for a database that has never been migrated."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    return str(connection.scalar(text("SELECT version_num FROM alembic_version")))


def check_environment(connection: Connection, environment: str) -> None:
    meta = table(MetaRow)
    owner = connection.scalar(select(meta.c.value).where(meta.c.name == "environment"))
    if owner != environment:
        raise SetupError(
            f"TRIP_ENVIRONMENT is {environment!r}, but the database belongs to {owner!r}"
        )


def _enter_wal(connection: sqlite3.Connection) -> None:
    """Of two processes that switch a new file together, one is refused without the usual wait."""
    for _ in range(_WAL_TRIES - 1):
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY":
                raise
            time.sleep(0.05)
    connection.execute("PRAGMA journal_mode=WAL")


def _tune_sqlite(connection: Any, _: object) -> None:
    _enter_wal(connection)
    connection.execute("PRAGMA synchronous=FULL")
    # Each turn touches the same few pages of its conversation: keep them, and copy them seldom.
    connection.execute("PRAGMA cache_size=-16000")
    connection.execute("PRAGMA wal_autocheckpoint=4000")
    # Erased people must not linger in free pages.
    connection.execute("PRAGMA secure_delete=ON")


def _create_engine(address: str) -> Engine:
    try:
        url = make_url(address)
    except (exc.ArgumentError, ValueError):
        raise SetupError(f"TRIP_DATABASE_URL: not a database URL; {_EXAMPLES}") from None
    if url.get_backend_name() in ("postgresql", "postgres"):
        return create_engine(
            url.set(drivername="postgresql+psycopg"),
            connect_args=POSTGRES_OPTIONS,
            pool_pre_ping=True,
            hide_parameters=True,
        )
    if url.drivername != "sqlite" or url.database in (None, "", ":memory:"):
        raise SetupError(f"TRIP_DATABASE_URL: {_EXAMPLES}")
    engine = create_engine(
        url,
        paramstyle="named",
        connect_args={"isolation_level": "IMMEDIATE", "timeout": 10},
        hide_parameters=True,
    )
    event.listen(engine, "connect", _tune_sqlite)
    return engine


class Database:
    """Usable from any thread. Commands and the console read through `engine`."""

    def __init__(self, address: str) -> None:
        self.engine = _create_engine(address)
        self.is_postgres = self.engine.dialect.name == "postgresql"

    @property
    def path(self) -> Path:
        """An SQLite database's file."""
        return Path(str(self.engine.url.database))

    def insert(self, row: type[SQLModel]) -> postgresql.Insert | sqlite.Insert:
        """An INSERT that takes ON CONFLICT clauses."""
        return postgresql.insert(table(row)) if self.is_postgres else sqlite.insert(table(row))

    def prepare(self, environment: str) -> None:
        """Bring the tables up to date, and refuse another environment's database."""
        if not self.is_postgres:
            # It holds personal data, and SQLite would let every user read it. Its log follows suit.
            with suppress(OSError):  # it exists, or opening it will say what is wrong
                self.path.touch(mode=0o600, exist_ok=False)
        try:
            with self.engine.begin() as connection:
                self._lock(connection)
                self._migrate(connection)
                self._claim(connection, environment)
        except exc.DBAPIError as error:
            cause = cause_of(error)
            raise SetupError(f"TRIP_DATABASE_URL: cannot open the database: {cause}") from None

    def close(self) -> None:
        self.engine.dispose()

    def _lock(self, connection: Connection) -> None:
        """Servers that start together take turns."""
        if self.is_postgres:
            connection.execute(text("SELECT pg_advisory_xact_lock(:n)"), {"n": _MIGRATION_LOCK})
        else:
            connection.exec_driver_sql("BEGIN IMMEDIATE")

    def _migrate(self, connection: Connection) -> None:
        if format_of(connection) == FORMAT:
            return
        # Alembic is slow to import, and most starts have nothing to migrate.
        from alembic import command, config, util

        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", "orchestrator.store:migrations")
        try:
            command.upgrade(settings, "head")
        except util.CommandError:
            raise SetupError(NOT_OURS) from None

    def _claim(self, connection: Connection, environment: str) -> None:
        claim = self.insert(MetaRow).values(name="environment", value=environment)
        connection.execute(claim.on_conflict_do_nothing())
        check_environment(connection, environment)
