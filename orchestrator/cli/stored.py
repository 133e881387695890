"""Opening the configured database from a command, beside a running server or without one."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, exc

from orchestrator.environment import Environ
from orchestrator.errors import SetupError
from orchestrator.settings import Settings
from orchestrator.store.database import (
    FORMAT,
    NOT_OURS,
    Database,
    cause_of,
    check_environment,
    format_of,
)


class NotPrepared(SetupError):
    """The database is absent, empty or old: a server's start would mend that."""


def setting(environ: Environ, field: str) -> str:
    """One text field of `Settings`, whose other fields a command must not need."""
    described = Settings.model_fields[field]
    return environ.get(str(described.alias), "").strip() or str(described.default)


@contextmanager
def stored_database(environ: Environ) -> Iterator[Database]:
    """Creates and migrates nothing. A database error in the block becomes a `SetupError`."""
    with closing(Database(setting(environ, "database_url"))) as database:
        if not database.is_postgres and not database.path.exists():
            raise NotPrepared(f"TRIP_DATABASE_URL: there is no {database.path}{_demo_hint()}")
        try:
            with database.engine.connect() as connection:
                _check(connection, setting(environ, "environment"))
            yield database
        except exc.DBAPIError as error:
            raise SetupError(f"TRIP_DATABASE_URL: the database failed: {cause_of(error)}") from None


def _demo_hint() -> str:
    demo = min(Path().glob("trip-demo-*.db"), default=None)
    hint = f"; for the demo's data, set TRIP_ENVIRONMENT=demo TRIP_DATABASE_URL=sqlite:///{demo}"
    return hint if demo else ""


def _check(connection: Connection, environment: str) -> None:
    if (stored := format_of(connection)) is None:
        raise NotPrepared("TRIP_DATABASE_URL: the database has none of Trip's tables")
    if stored.isdecimal() and int(stored) < int(FORMAT):
        raise NotPrepared("TRIP_DATABASE_URL: the database is old; trip serve upgrades it")
    if stored != FORMAT:
        raise SetupError(NOT_OURS)
    check_environment(connection, environment)
