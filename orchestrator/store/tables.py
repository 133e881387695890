"""The tables. Times are seconds since the epoch; JSON is text, written by `codec`."""

from sqlalchemy import BigInteger, Double, Index, Table, Text, text
from sqlmodel import Field, SQLModel

_CLUSTERED = {"sqlite_with_rowid": False}


def _partial_index(name: str, column: str, where: str) -> Index:
    return Index(name, column, sqlite_where=text(where), postgresql_where=text(where))


class MetaRow(SQLModel, table=True):
    """Facts about the database itself, such as the environment that wrote it."""

    __tablename__ = "meta"

    name: str = Field(primary_key=True, sa_type=Text)
    value: str = Field(sa_type=Text)


class ConversationRow(SQLModel, table=True):
    __tablename__ = "conversation"
    __table_args__ = (
        _partial_index("ix_conversation_owner", "owner", "owner IS NOT NULL"),
        _partial_index("ix_conversation_deadline", "deadline", "deadline IS NOT NULL"),
    )

    id: str = Field(primary_key=True, sa_type=Text)
    version: int  # every commit must name the one that it read
    channel: str = Field(sa_type=Text)
    state: str = Field(sa_type=Text)
    asks: str = Field(sa_type=Text)  # joined by spaces
    resume_hash: str | None = Field(sa_type=Text)
    last_input: int  # the number of the last input begun
    last_offset: int
    last_step: int
    turn_id: str | None = Field(sa_type=Text)  # the input whose turn is unfinished
    owner: int | None = Field(sa_type=BigInteger)  # the worker that is finishing it
    deadline: float | None = Field(sa_type=Double)
    created_at: float = Field(sa_type=Double, index=True)
    updated_at: float = Field(sa_type=Double)
    pending: str | None = Field(sa_type=Text)  # effects and events left; the first may have begun
    data: str = Field(sa_type=Text)


class InputRow(SQLModel, table=True):
    __tablename__ = "input"
    __table_args__ = (
        Index("ix_input_id", "conversation_id", "id", unique=True),
        _partial_index("ix_input_waiting", "conversation_id", "turn IS NULL"),
        _CLUSTERED,
    )

    conversation_id: str = Field(primary_key=True, sa_type=Text)
    number: int = Field(primary_key=True)
    id: str = Field(sa_type=Text)  # "c:" and the client's id, or "s:" and one of ours
    at: float = Field(sa_type=Double)
    event: str = Field(sa_type=Text)
    turn: str | None = Field(sa_type=Text)  # the frame that closed its turn


class MessageRow(SQLModel, table=True):
    __tablename__ = "message"
    __table_args__ = (_CLUSTERED,)

    conversation_id: str = Field(primary_key=True, sa_type=Text)
    position: int = Field(primary_key=True)  # the frame's offset
    input: int | None  # the number of the input that it answers; None for a timer's
    frame: str = Field(sa_type=Text)


class JournalRow(SQLModel, table=True):
    """One step of the machine."""

    __tablename__ = "journal"
    __table_args__ = (_CLUSTERED,)

    conversation_id: str = Field(primary_key=True, sa_type=Text)
    step: int = Field(primary_key=True)
    input: int | None
    at: float = Field(sa_type=Double)
    event: str = Field(sa_type=Text)
    transitions: str = Field(sa_type=Text)  # arrow ids, joined by spaces
    effects: str = Field(sa_type=Text)
    marks: str = Field(sa_type=Text)  # joined by line breaks


class MarkRow(SQLModel, table=True):
    """The first time that a conversation took an arrow or passed a milestone."""

    __tablename__ = "mark"
    __table_args__ = (_CLUSTERED,)

    label: str = Field(primary_key=True, sa_type=Text)
    conversation_id: str = Field(primary_key=True, sa_type=Text, index=True)
    at: float = Field(sa_type=Double)


class LeadRow(SQLModel, table=True):
    __tablename__ = "lead"

    key: str = Field(primary_key=True, sa_type=Text)
    conversation_id: str = Field(sa_type=Text, index=True)
    moment: str = Field(sa_type=Text)
    outcome: str = Field(sa_type=Text, index=True)
    created_at: float = Field(sa_type=Double, index=True)
    updated_at: float = Field(sa_type=Double)
    pushed_at: float | None = Field(default=None, sa_type=Double)
    case_id: str | None = Field(default=None, sa_type=Text)
    push_error: str | None = Field(default=None, sa_type=Text)
    result: str | None = Field(sa_type=Text)
    envelope: str = Field(sa_type=Text)
    payload: str = Field(sa_type=Text)  # the Composite Upsert body


class ProposalRow(SQLModel, table=True):
    __tablename__ = "proposal"

    token: str = Field(primary_key=True, sa_type=Text)
    conversation_id: str = Field(sa_type=Text, index=True)
    created_at: float = Field(sa_type=Double)
    pdf: bytes


class ClosingRow(SQLModel, table=True):
    """A specialist's session that could not be closed yet."""

    __tablename__ = "closing"

    id: str = Field(primary_key=True, sa_type=Text)
    conversation_id: str = Field(sa_type=Text)
    due: float = Field(sa_type=Double, index=True)
    tries: int
    effect: str = Field(sa_type=Text)


def table(row: type[SQLModel]) -> Table:
    """The Core table behind a model, for statements that skip the ORM."""
    return SQLModel.metadata.tables[str(row.__tablename__)]
