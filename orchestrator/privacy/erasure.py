"""Removing whole conversations from every table."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import Connection, delete
from sqlmodel import SQLModel

from orchestrator.store.database import Database
from orchestrator.store.peers import announce
from orchestrator.store.tables import ConversationRow, table

_NO_WORKER = 0  # so that every worker, this one included, hears of the change

_conversations = table(ConversationRow)


def erase(connection: Connection, ids: Sequence[str]) -> Counter[str]:
    """The rows removed from each table. A new table needs only a `conversation_id` column."""
    # The conversation goes first: a turn in flight then fails its version check, and adds no row.
    columns = [_conversations.c.id] + [
        other.c.conversation_id
        for other in SQLModel.metadata.sorted_tables
        if "conversation_id" in other.c
    ]
    removed: Counter[str] = Counter()
    for column in columns:
        rows = connection.execute(delete(column.table).where(column.in_(ids)))
        removed[column.table.name] = rows.rowcount
    if ids and connection.dialect.name == "postgresql":
        announce(connection, _NO_WORKER, list(ids))
    return +removed


def rewrite_file(database: Database) -> bool:
    """Leave no deleted byte in an SQLite file or its log. False when a reader prevents it.

    `secure_delete` zeroes a deleted row, but not the copies left where a page split moved it from.
    """
    with database.engine.connect() as connection:
        connection.exec_driver_sql("VACUUM")
        busy, _, _ = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()
    return not busy
