"""Format 1: the first tables."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def _key(name: str, kind: Any = sa.Text) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def _required(name: str, kind: Any = sa.Text) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _optional(name: str, kind: Any = sa.Text) -> sa.Column[Any]:
    return sa.Column(name, kind)


def _index(table: str, column: str, name: str = "", where: str = "") -> None:
    only = sa.text(where) if where else None
    name = f"ix_{table}_{name or column}"
    op.create_index(name, table, [column], sqlite_where=only, postgresql_where=only)


def upgrade() -> None:
    op.create_table("meta", _key("name"), _required("value"))
    op.create_table(
        "conversation",
        _key("id"),
        _required("version", sa.Integer),
        _required("channel"),
        _required("state"),
        _required("asks"),
        _optional("resume_hash"),
        _required("last_input", sa.Integer),
        _required("last_offset", sa.Integer),
        _required("last_step", sa.Integer),
        _optional("turn_id"),
        _optional("owner", sa.BigInteger),
        _optional("deadline", sa.Double),
        _required("created_at", sa.Double),
        _required("updated_at", sa.Double),
        _optional("pending"),
        _required("data"),
    )
    op.create_table(
        "input",
        _key("conversation_id"),
        _key("number", sa.Integer),
        _required("id"),
        _required("at", sa.Double),
        _required("event"),
        _optional("turn"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "message",
        _key("conversation_id"),
        _key("position", sa.Integer),
        _optional("input", sa.Integer),
        _required("frame"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "journal",
        _key("conversation_id"),
        _key("step", sa.Integer),
        _optional("input", sa.Integer),
        _required("at", sa.Double),
        _required("event"),
        _required("transitions"),
        _required("effects"),
        _required("marks"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "mark",
        _key("label"),
        _key("conversation_id"),
        _required("at", sa.Double),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "lead",
        _key("key"),
        _required("conversation_id"),
        _required("moment"),
        _required("outcome"),
        _required("created_at", sa.Double),
        _required("updated_at", sa.Double),
        _optional("pushed_at", sa.Double),
        _optional("case_id"),
        _optional("push_error"),
        _optional("result"),
        _required("envelope"),
        _required("payload"),
    )
    op.create_table(
        "proposal",
        _key("token"),
        _required("conversation_id"),
        _required("created_at", sa.Double),
        _required("pdf", sa.LargeBinary),
    )
    _index("conversation", "owner", where="owner IS NOT NULL")
    _index("conversation", "deadline", where="deadline IS NOT NULL")
    _index("conversation", "created_at")
    op.create_index("ix_input_id", "input", ["conversation_id", "id"], unique=True)
    _index("input", "conversation_id", "waiting", where="turn IS NULL")
    _index("mark", "conversation_id")
    _index("lead", "conversation_id")
    _index("lead", "outcome")
    _index("lead", "created_at")
    _index("proposal", "conversation_id")
    op.create_table(
        "closing",
        _key("id"),
        _required("conversation_id"),
        _required("due", sa.Double),
        _required("tries", sa.Integer),
        _required("effect"),
    )
    _index("closing", "due")
