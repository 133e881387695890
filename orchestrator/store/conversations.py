"""The runner's view of the database. Every call reads and writes a bounded amount."""

import logging
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

from sqlalchemy import Connection, bindparam, delete, func, insert, select, union_all

from orchestrator.store import codec
from orchestrator.store.commits import CommitWriter
from orchestrator.store.database import Database
from orchestrator.store.peers import OnChange, announce, peers_of
from orchestrator.store.records import (
    Commit,
    Frame,
    QueueFull,
    Receipt,
    Record,
    Row,
    Snapshot,
    Waiting,
)
from orchestrator.store.salvage import salvage
from orchestrator.store.tables import (
    ConversationRow,
    InputRow,
    JournalRow,
    MessageRow,
    MetaRow,
    table,
)
from orchestrator.store.writer import Writer
from states.conversation import Conversation
from states.events import Input, Interrupted

log = logging.getLogger(__name__)

T = TypeVar("T")

_conversations, _inputs, _messages = table(ConversationRow), table(InputRow), table(MessageRow)
_own_inputs = _inputs.c.conversation_id == bindparam("key")

_CONVERSATION = select(_conversations).where(_conversations.c.id == bindparam("key"))
_LOCK = (
    select(_conversations.c.last_input)
    .where(_conversations.c.id == bindparam("key"))
    .with_for_update()
)
_INPUT_BY_ID = select(_inputs.c.number, _inputs.c.turn).where(
    _own_inputs, _inputs.c.id == bindparam("id")
)
_NEWEST_INPUT = select(func.coalesce(func.max(_inputs.c.number), 0)).where(_own_inputs)
_INPUTS = (
    select(_inputs.c.number, _inputs.c.id, _inputs.c.event, _inputs.c.turn)
    .where(_own_inputs, _inputs.c.number.between(bindparam("first"), bindparam("last")))
    .order_by(_inputs.c.number)
)
_MESSAGES = (
    select(_messages.c.frame, _messages.c.position)
    .where(_messages.c.conversation_id == bindparam("key"))
    .where(_messages.c.position.between(bindparam("first"), bindparam("last")))
    .order_by(_messages.c.position)
)
_OWNERS = select(_conversations.c.owner).where(_conversations.c.owner.is_not(None)).distinct()
_unowned = _conversations.c.owner.is_(None)
_found = (_conversations.c.id, _conversations.c.version)
# A subquery, not a join, so that no planner starts from the conversations.
_version_if_unowned = (
    select(_conversations.c.version)
    .where(_conversations.c.id == _inputs.c.conversation_id, _unowned)
    .scalar_subquery()
)
_NEGLECTED = union_all(
    *(
        branch.limit(bindparam("most")).subquery().select()
        for branch in (
            select(*_found)
            .where(_conversations.c.owner.is_not(None))
            .where(_conversations.c.owner.in_(bindparam("dead", expanding=True)))
            .order_by(_conversations.c.owner),
            select(_inputs.c.conversation_id, _version_if_unowned)
            .where(_inputs.c.turn.is_(None), _version_if_unowned.is_not(None))
            .group_by(_inputs.c.conversation_id)
            .order_by(_inputs.c.conversation_id),
            select(*_found)
            .where(_conversations.c.deadline <= bindparam("now"), _unowned)
            .order_by(_conversations.c.deadline),
        )
    )
)
_PROBE_BYTES = 8192  # about what a turn writes


def row_of(record: Record, now: float) -> Row:
    """The columns that a commit changes."""
    conversation = record.conversation
    deadline = conversation.handoff and conversation.handoff.deadline
    return {
        "version": record.version,
        "state": conversation.state,
        "asks": " ".join(conversation.asks),
        "last_input": record.last_input,
        "last_offset": record.last_offset,
        "last_step": record.last_step,
        "turn_id": record.turn_id,
        "owner": record.owner,
        "deadline": deadline.timestamp() if deadline else None,
        "updated_at": now,
        "pending": codec.dump_items(record.pending) if record.pending else None,
        "data": codec.dump(conversation),
    }


def _decode(row: Any) -> tuple[Conversation, list[Any]] | None:
    with suppress(*codec.ERRORS):
        conversation = codec.load(Conversation, row.data)
        pending = codec.load_items(row.pending) if row.pending else []
        if conversation.state == row.state and bool(pending) == (row.owner is not None):
            return conversation, pending
    return None


def _record_of(connection: Connection, row: Any) -> Record:
    decoded = _decode(row)
    if decoded is None:
        log.error("a stored conversation is damaged", extra={"conversation": row.id})
        decoded = salvage(connection, row), [] if row.owner is None else [Interrupted()]
    return Record(
        conversation=decoded[0],
        version=row.version,
        last_input=row.last_input,
        last_offset=row.last_offset,
        last_step=row.last_step,
        turn_id=row.turn_id,
        owner=row.owner,
        pending=tuple(decoded[1]),
        resume_hash=row.resume_hash,
    )


def _waiting(key: str, row: Any) -> Waiting:
    try:
        return Waiting(row.id, *codec.load_items(row.event))
    except codec.ERRORS:
        log.error("a stored input is damaged", extra={"conversation": key})
        return Waiting(row.id, Interrupted())


def _frames(connection: Connection, key: str, first: int, last: int) -> list[Frame]:
    rows = connection.execute(_MESSAGES, {"key": key, "first": first, "last": last})
    return [Frame(*row) for row in rows]


class Store:
    """Any call may raise `StoreUnavailable`."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._peers = peers_of(database)
        self.worker = self._peers.worker

    @asynccontextmanager
    async def opened(self, on_change: OnChange) -> AsyncIterator[None]:
        async with self._peers.joined(on_change):
            self._writer = Writer(self.database, CommitWriter(self.database, self.worker))
            try:
                yield
            finally:
                await self._writer.close()

    async def run(self, query: Callable[[Connection], T]) -> T:
        """Run something short in the writer's next transaction. It may be run more than once."""
        result: T = await self._writer.submit(query)
        return result

    async def commit(self, commit: Commit) -> None:
        await self._writer.submit(commit)

    async def create(self, record: Record, now: float) -> None:
        """Add a conversation, unless one with its id exists."""
        conversation = record.conversation
        row = row_of(record, now) | {
            "id": conversation.id,
            "channel": conversation.channel.value,
            "resume_hash": record.resume_hash,
            "created_at": now,
        }
        statement = self.database.insert(ConversationRow).on_conflict_do_nothing()
        await self.run(lambda connection: connection.execute(statement, row).close())

    async def load(self, key: str, known: Record | None) -> Snapshot | None:
        """The conversation, what happened since `known`, and the next waiting input."""

        def query(connection: Connection) -> Snapshot | None:
            row = connection.execute(_CONVERSATION, {"key": key}).first()
            if row is None:
                return None
            record = _record_of(connection, row)
            since = known or record
            span = {"key": key, "first": since.finished_inputs + 1, "last": record.last_input + 1}
            inputs = connection.execute(_INPUTS, span).all()
            waiting = next((item for item in inputs if item.number > record.last_input), None)
            return Snapshot(
                record,
                _frames(connection, key, since.last_offset + 1, record.last_offset),
                [(i.id, Frame(i.turn)) for i in inputs if i.number <= record.finished_inputs],
                _waiting(key, waiting) if waiting else None,
            )

        # PostgreSQL refuses to look for text with a NUL, and an id may come from a client.
        return None if "\0" in key else await self.run(query)

    async def has_step(self, entry: Row) -> bool:
        """Whether this very journal entry is stored: the way to settle an unconfirmed commit."""
        same = {name: entry[name] for name in ("conversation_id", "step", "at", "event")}
        query = select(table(JournalRow).c.step).filter_by(**same)
        return await self.run(lambda connection: connection.scalar(query)) is not None

    async def messages(self, key: str, first: int, last: int) -> list[Frame]:
        return await self.run(lambda connection: _frames(connection, key, first, last))

    async def enqueue(
        self, key: str, id: str, event: Input, now: float, most_waiting: int | None
    ) -> Receipt | None:
        """Store an input behind the others. None means that there is no such conversation."""
        row = {"conversation_id": key, "id": id, "at": now, "event": codec.dump_items([event])}

        def query(connection: Connection) -> Receipt | QueueFull | None:
            begun = connection.scalar(_LOCK, {"key": key})
            if begun is None:
                return None
            if earlier := connection.execute(_INPUT_BY_ID, {"key": key, "id": id}).first():
                return Receipt(*earlier)
            newest = connection.execute(_NEWEST_INPUT, {"key": key}).scalar_one()
            if most_waiting is not None and newest - begun >= most_waiting:
                return QueueFull()  # not raised here: that would roll back the whole batch
            connection.execute(insert(_inputs), row | {"number": newest + 1})
            if self.database.is_postgres:
                announce(connection, self.worker, [key])
            return Receipt(newest + 1, None)

        receipt = await self.run(query)
        if isinstance(receipt, QueueFull):
            raise receipt
        return receipt

    async def is_alive(self, worker: int) -> bool:
        return await self.run(lambda connection: self._peers.is_alive(connection, worker))

    async def neglected(self, now: float, most: int) -> list[tuple[str, int]]:
        """Ids and versions of those with a dead owner, an input not begun, or a deadline passed."""

        def query(connection: Connection) -> list[tuple[str, int]]:
            owners = connection.scalars(_OWNERS).all()
            dead = [owner for owner in owners if not self._peers.is_alive(connection, owner)]
            rows = connection.execute(_NEGLECTED, {"dead": dead, "now": now, "most": most})
            return list(dict.fromkeys((id, version) for id, version in rows))

        return await self.run(query)

    async def probe(self) -> None:
        """Write something and take it back. A full disk still answers a read."""
        meta, name = table(MetaRow), f"probe {self.worker}"

        def query(connection: Connection) -> None:
            filler = secrets.token_hex(_PROBE_BYTES // 2)
            connection.execute(insert(meta), {"name": name, "value": filler})
            connection.execute(delete(meta).where(meta.c.name == name))

        await self.run(query)
