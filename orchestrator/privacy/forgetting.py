"""Erasing conversations on request, and closing the remote sessions that they leave."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, delete, select, update

from orchestrator.privacy.erasure import erase
from orchestrator.specialists import Specialist, SpecialistError
from orchestrator.store import closings, codec
from orchestrator.store.database import Database
from orchestrator.store.salvage import salvage
from orchestrator.store.tables import ClosingRow, ConversationRow, table
from states.effects import CloseSession
from states.handoff import CloseReason, Line

_CLOSE_SECONDS = 10

_conversations, _closings = table(ConversationRow), table(ClosingRow)


def _anonymous(close: CloseSession) -> CloseSession:
    """A remote agent's session remembers the customer's values. A close needs only its task."""
    if not close.session.memory:
        return close
    from orchestrator.specialists.remote_agent.replies import Memory  # its SDK is slow to import

    memory = Memory(task_id=Memory.load(close.session.memory).task_id)
    return replace(close, session=replace(close.session, memory=memory.dump()))


def _closes(connection: Connection, row: Any) -> list[CloseSession]:
    """For the open session, and for those whose close is under way or has failed."""
    handoff = salvage(connection, row).handoff  # reads a damaged row as well as a whole one
    closes = []
    if handoff and handoff.session:
        closes.append(CloseSession(handoff.session, CloseReason.FINISHED))
    with suppress(*codec.ERRORS):
        pending = codec.load_items(row.pending or "[]")
        closes += (item for item in pending if isinstance(item, CloseSession))
    failed = select(_closings.c.effect).where(_closings.c.conversation_id == row.id)
    closes += (codec.load(CloseSession, effect) for effect in connection.scalars(failed))
    return [_anonymous(close) for close in closes]


def forget(
    database: Database, ids: Sequence[str], now: float
) -> tuple[Counter[str], list[CloseSession]]:
    """The rows removed, and the sessions to close. A server closes any that the caller cannot."""
    removed: Counter[str] = Counter()
    closes: list[CloseSession] = []
    with database.engine.begin() as connection:
        for id in sorted(ids):
            # A write, so that both databases lock the row before its session is read.
            lock = update(_conversations).where(_conversations.c.id == id).values(version=-1)
            for row in connection.execute(lock.returning(_conversations)).all():
                closes += _closes(connection, row)
            removed += erase(connection, [id])
        for close in closes:
            waiting = closings.row_of(close, now + closings.FIRST_PAUSE_SECONDS)
            connection.execute(database.insert(ClosingRow).on_conflict_do_nothing(), waiting)
    return removed, closes


async def close_sessions(
    database: Database, closes: Sequence[CloseSession], specialists: Mapping[Line, Specialist]
) -> int:
    """How many were closed."""
    closed = 0
    for close in closes:
        if specialist := specialists.get(close.session.line):
            with suppress(SpecialistError, TimeoutError):
                async with asyncio.timeout(_CLOSE_SECONDS):
                    await specialist.close(close.session, close.why)
                done = _closings.c.id == closings.row_of(close, 0)["id"]
                with database.engine.begin() as connection:
                    connection.execute(delete(_closings).where(done))
                closed += 1
    return closed
