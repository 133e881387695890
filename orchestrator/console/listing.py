"""Lists of conversations, newest first, with one row more than a page if there is one."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Select, func, select, union_all

from orchestrator.store import codec
from orchestrator.store.database import Database
from orchestrator.store.tables import ConversationRow, JournalRow, MarkRow, table
from states.events import SpecialistFailed

PAGE = 50
MISSED, UNDELIVERED = "missed:", "undelivered"

_marks, _conversations, _journal = table(MarkRow), table(ConversationRow), table(JournalRow)


def begun(database: Database, since: float, page: int) -> list[Any]:
    found = select(_conversations.c.id, _conversations.c.created_at)
    return _page(database, found.where(_conversations.c.created_at >= since), page)


def marked(database: Database, labels: Sequence[str], since: float, page: int) -> list[Any]:
    """Only each label's newest marks can reach the page, so only those are merged."""
    newest = union_all(
        *(
            select(_marks.c.conversation_id, _marks.c.at)
            .where(_marks.c.label == label, _marks.c.at >= since)
            .order_by(_marks.c.at.desc(), _marks.c.conversation_id.desc())
            .limit(page * PAGE + 1)
            .subquery()
            .select()
            for label in labels
        )
    ).subquery()
    found = select(newest.c.conversation_id, func.max(newest.c.at))
    return _page(database, found.group_by(newest.c.conversation_id), page)


def _page(database: Database, found: Select[Any], page: int) -> list[Any]:
    """`found` gives an id and a time."""
    key, at = found.selected_columns
    chosen = (
        found.with_only_columns(key.label("key"), at.label("at"))
        .order_by(at.desc(), key.desc())
        .limit(PAGE + 1)
        .offset((page - 1) * PAGE)
        .subquery()
    )
    shown = ("id", "channel", "state", "asks", "last_input", "updated_at")
    query = select(chosen.c.at, *(_conversations.c[name] for name in shown))
    query = query.join(_conversations, _conversations.c.id == chosen.c.key)
    with database.engine.connect() as connection:
        return list(connection.execute(query.order_by(chosen.c.at.desc(), chosen.c.key.desc())))


def missed_searches(database: Database) -> Sequence[str]:
    """Their labels. A range of letters uses the key under any collation; LIKE does not."""
    label = _marks.c.label
    query = select(label).where(label > "missed", label < "missee").distinct()
    with database.engine.connect() as connection:
        return connection.scalars(query).all()


def delivery_faults(database: Database, conversations: Sequence[str]) -> dict[str, list[str]]:
    """For each conversation, why each of its messages may not have reached the specialist."""
    query = select(_journal.c.conversation_id, _journal.c.event).where(
        _journal.c.conversation_id.in_(conversations), _journal.c.marks.contains(UNDELIVERED)
    )
    faults: dict[str, list[str]] = {conversation: [] for conversation in conversations}
    with database.engine.connect() as connection:
        for conversation, event in connection.execute(query.order_by(*_journal.primary_key)):
            faults[conversation].append(_fault(event))
    return faults


def _fault(stored: str) -> str:
    try:
        (event,) = codec.load_items(stored)
    except codec.ERRORS:
        return "The record is damaged"
    if isinstance(event, SpecialistFailed):
        return f"The call failed: {event.code}"
    return "Trip stopped before the call was confirmed"
