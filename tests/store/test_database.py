from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import inspect
from sqlmodel import SQLModel

from orchestrator.errors import SetupError
from orchestrator.store import migrations
from orchestrator.store.conversations import Store
from orchestrator.store.database import FORMAT, Database
from tests.support.postgres import BOTH_DATABASES, free_port, new_database
from tests.support.store import open_store, prepare_with_the_others, prepared, sql


def layout(engine):
    inspector = inspect(engine)
    return {
        name: (
            [(c["name"], str(c["type"]), c["nullable"]) for c in inspector.get_columns(name)],
            inspector.get_pk_constraint(name)["constrained_columns"],
            [
                (i["name"], i["column_names"], i["unique"], *map(str, where_of(i)))
                for i in inspector.get_indexes(name)
            ],
            inspector.get_table_options(name),
        )
        for name in SQLModel.metadata.tables
    }


def where_of(index):
    return [v for k, v in index.get("dialect_options", {}).items() if k.endswith("_where")]


@pytest.mark.parametrize("kind", BOTH_DATABASES)
def test_the_migrations_build_what_the_models_describe(kind, tmp_path):
    (tmp_path / "models").mkdir()
    with (
        prepared(new_database(kind, tmp_path)) as migrated,
        closing(Database(new_database(kind, tmp_path / "models"))) as modelled,
    ):
        SQLModel.metadata.create_all(modelled.engine)
        assert layout(migrated.engine) == layout(modelled.engine)
        with migrated.engine.connect() as connection:
            assert compare_metadata(MigrationContext.configure(connection), SQLModel.metadata) == []


def test_the_format_is_the_newest_migration():
    assert ScriptDirectory(next(iter(migrations.__path__))).get_current_head() == FORMAT


def test_servers_that_start_together_migrate_once(url):
    context = get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(3, context) as pool:
        barrier = manager.Barrier(3)
        assert (
            list(pool.map(prepare_with_the_others, [url] * 3, [barrier] * 3)) == [[(FORMAT,)]] * 3
        )


def test_another_environments_database_is_refused(url):
    with prepared(url, "staging"):
        pass
    with closing(Database(url)) as database:
        with pytest.raises(SetupError, match=r"TRIP_ENVIRONMENT is 'production'.*'staging'"):
            database.prepare("production")
        database.prepare("staging")


def test_a_newer_versions_database_is_refused_and_left_alone(url):
    with prepared(url) as database:
        sql(database, "UPDATE alembic_version SET version_num = '999'")
        with pytest.raises(SetupError, match="newer Trip"):
            database.prepare("test")
        assert sql(database, "SELECT * FROM alembic_version") == [("999",)]


@pytest.mark.parametrize(
    "address",
    [
        "trip.db",
        "mysql://trip:hunter2@127.0.0.1/trip",
        "sqlite://",
        "sqlite:///:memory:",
        "sqlite:///{directory}/no/such/folder.db",
        "sqlite:///{directory}/notes.txt",
        "postgresql://trip:hunter2@127.0.0.1:{port}/trip",
        "postgresql://trip:hunter2@127.0.0.1:port/trip",
        "postgresql://trip:hunter2@127.0.0.1:{port}/trip?no_such_option=1",
    ],
)
def test_a_bad_address_is_one_line_without_the_password(address, tmp_path):
    (tmp_path / "notes.txt").write_text("This is not a database. " * 20)
    with pytest.raises(SetupError, match=r"^TRIP_DATABASE_URL: [^\n]+$") as raised:
        prepared(address.format(directory=tmp_path, port=free_port()))
    assert "hunter2" not in str(raised.value)


async def test_sqlite_refuses_a_second_server_until_the_first_stops(tmp_path):
    url = new_database("sqlite", tmp_path)
    async with open_store(url) as first:
        with pytest.raises(SetupError, match="PostgreSQL"):
            Store(first.database)
    async with open_store(url) as second:
        assert not await second.is_alive(first.worker)


def test_a_new_sqlite_file_is_private_and_an_old_one_keeps_its_mode(tmp_path):
    def modes_once_prepared():
        with closing(Database(f"sqlite:///{tmp_path}/trip.db")) as database:
            database.prepare("test")
            return {path.name: path.stat().st_mode & 0o777 for path in tmp_path.iterdir()}

    assert modes_once_prepared() == dict.fromkeys(("trip.db", "trip.db-wal", "trip.db-shm"), 0o600)
    (tmp_path / "trip.db").chmod(0o640)
    assert modes_once_prepared()["trip.db"] == 0o640


def test_sqlite_flushes_every_commit(tmp_path):
    with prepared(new_database("sqlite", tmp_path)) as database:
        assert sql(database, "PRAGMA journal_mode") == [("wal",)]
        assert sql(database, "PRAGMA synchronous") == [(2,)]
