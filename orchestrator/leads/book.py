"""Reading leads. Every call blocks, so a server runs it in a thread."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, func, or_, select

from orchestrator.clock import LOCAL_ZONE, Clock
from orchestrator.store import codec
from orchestrator.store.database import Database
from orchestrator.store.tables import ConversationRow, LeadRow, table
from states.conversation import Conversation
from states.handoff import Envelope, Moment, Outcome, Reason, Result
from states.slots import Slots

_BATCH = 500

_leads, _conversations = table(LeadRow), table(ConversationRow)
_NEWEST_FIRST = (_leads.c.created_at.desc(), _leads.c.key.desc())

# Any outcome that is not one of ours is a specialist's ending.
UNRECOVERED = and_(
    _leads.c.outcome.in_([outcome.value for outcome in Outcome]),
    or_(_leads.c.pushed_at.is_(None), _leads.c.pushed_at < _leads.c.updated_at),
)


@dataclass(frozen=True, slots=True)
class LeadFilter:
    outcomes: tuple[str, ...] = ()
    since: date | None = None  # days in São Paulo, both included
    until: date | None = None
    references: tuple[str, ...] = ()  # leads' keys, or conversations' ids
    unrecovered: bool = False


EVERY_LEAD = LeadFilter()


@dataclass(frozen=True, slots=True)
class StoredLead:
    key: str
    outcome: str
    created_at: datetime
    updated_at: datetime
    pushed_at: datetime | None
    case_id: str | None
    push_error: str | None
    unrecovered: bool
    result: Result | None
    envelope: Envelope
    payload: str  # the Composite Upsert body, as it was built at the time
    damaged: bool  # the envelope cannot be read, and an empty one stands in

    @property
    def case(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self.payload)["records"][0])
        except codec.ERRORS:
            return {}

    @property
    def under_way(self) -> bool:
        """The customer is still answering, or is with a specialist."""
        return self.result is None and self.outcome != Outcome.ABANDONED


@dataclass(frozen=True, slots=True)
class Referenced:
    """The conversation behind a WhatsApp reference."""

    id: str
    state: str
    updated_at: datetime
    conversation: Conversation | None  # None when it cannot be read


def spellings(reference: str) -> list[str]:
    """Staff copy a reference with its label, or type it in capitals."""
    words = reference.replace("\0", " ").encode(errors="replace").decode().split() or [""]
    bare = words[-1].strip(".,;*_\"'")
    return list(dict.fromkeys((" ".join(words), bare, bare.lower())))


def _local(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, LOCAL_ZONE)


def _read(row: Any, idle_since: float) -> StoredLead:
    try:
        envelope, damaged = codec.load(Envelope, row.envelope), False
        result = codec.load(Result, row.result) if row.result else None
    except codec.ERRORS:
        blank = ("", "", Moment.M2, Reason.PERSON_REQUESTED, Slots())
        envelope, result, damaged = Envelope(row.key, row.conversation_id, *blank), None, True
    left = row.outcome == Outcome.COLLECTING and row.updated_at < idle_since
    return StoredLead(
        key=row.key,
        outcome=Outcome.ABANDONED.value if left else row.outcome,
        created_at=_local(row.created_at),
        updated_at=_local(row.updated_at),
        pushed_at=None if row.pushed_at is None else _local(row.pushed_at),
        case_id=row.case_id,
        push_error=row.push_error,
        unrecovered=bool(row.unrecovered),
        result=result,
        envelope=envelope,
        payload=row.payload,
        damaged=damaged,
    )


class LeadBook:
    """A lead left `collecting` for longer than `idle_after` reads as `abandoned`."""

    def __init__(self, database: Database, clock: Clock, idle_after: timedelta) -> None:
        self.database = database
        self.clock = clock
        self._idle_after = idle_after

    def page(
        self, wanted: LeadFilter = EVERY_LEAD, limit: int = 50, offset: int = 0
    ) -> list[StoredLead]:
        """Newest first."""
        return self._fetch(self._keys(wanted).limit(limit).offset(offset))

    def each(self, wanted: LeadFilter = EVERY_LEAD) -> Iterator[StoredLead]:
        """Newest first. No connection is held between batches, however slow the reader is."""
        with self.database.engine.connect() as connection:
            keys = connection.scalars(self._keys(wanted)).all()
        for start in range(0, len(keys), _BATCH):
            yield from self._fetch(keys[start : start + _BATCH])

    def count(self, wanted: LeadFilter = EVERY_LEAD) -> int:
        query = select(func.count()).select_from(_leads).where(*self._conditions(wanted))
        with self.database.engine.connect() as connection:
            return connection.execute(query).scalar_one()

    def outcomes(self) -> dict[str, int]:
        """How many leads have each outcome."""
        query = select(_leads.c.outcome, func.count()).group_by(_leads.c.outcome)
        with self.database.engine.connect() as connection:
            counts: dict[str, int] = dict(connection.execute(query).all())
        typing = self.count(LeadFilter(outcomes=(Outcome.COLLECTING,)))
        left = counts.get(Outcome.COLLECTING, 0) - typing
        counts[Outcome.COLLECTING.value] = typing
        counts[Outcome.ABANDONED.value] = counts.get(Outcome.ABANDONED, 0) + left
        return {name: count for name, count in sorted(counts.items()) if count > 0}

    def conversation(self, reference: str) -> Referenced | None:
        query = select(_conversations).where(_conversations.c.id.in_(spellings(reference)))
        with self.database.engine.connect() as connection:
            row = connection.execute(query).first()
        if row is None:
            return None
        try:
            conversation = codec.load(Conversation, row.data)
        except codec.ERRORS:
            conversation = None
        return Referenced(row.id, row.state, _local(row.updated_at), conversation)

    def _idle_since(self) -> float:
        return (self.clock.now() - self._idle_after).timestamp()

    def _keys(self, wanted: LeadFilter) -> Select[Any]:
        return select(_leads.c.key).where(*self._conditions(wanted)).order_by(*_NEWEST_FIRST)

    def _fetch(self, keys: Select[Any] | Sequence[str]) -> list[StoredLead]:
        """Keys are picked first, so that the long columns are never sorted or skipped over."""
        query = select(_leads, UNRECOVERED.label("unrecovered")).where(_leads.c.key.in_(keys))
        with self.database.engine.connect() as connection:
            rows = connection.execute(query.order_by(*_NEWEST_FIRST)).all()
        idle_since = self._idle_since()
        return [_read(row, idle_since) for row in rows]

    def _conditions(self, wanted: LeadFilter) -> Iterator[ColumnElement[bool]]:
        if wanted.outcomes:
            yield or_(*map(self._has_outcome, wanted.outcomes))
        if wanted.since:
            start = datetime.combine(wanted.since, time.min, LOCAL_ZONE)
            yield _leads.c.created_at >= start.timestamp()
        if wanted.until:
            end = datetime.combine(wanted.until, time.max, LOCAL_ZONE)
            yield _leads.c.created_at <= end.timestamp()
        if wanted.references:
            names = [name for reference in wanted.references for name in spellings(reference)]
            yield or_(_leads.c.key.in_(names), _leads.c.conversation_id.in_(names))
        if wanted.unrecovered:
            yield UNRECOVERED

    def _has_outcome(self, outcome: str) -> ColumnElement[bool]:
        stored = _leads.c.outcome == str(outcome).replace("\0", " ")
        idle = _leads.c.updated_at < self._idle_since()
        if outcome == Outcome.ABANDONED:
            return stored | ((_leads.c.outcome == Outcome.COLLECTING.value) & idle)
        return stored & ~idle if outcome == Outcome.COLLECTING else stored
