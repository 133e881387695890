"""Counting the marks that conversations leave.

Turns keep no counters, so a count reads every mark. On a large database that takes longer than a
page should, so it runs in a thread of its own, and pages use the last one meanwhile.
"""

import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from datetime import timedelta
from threading import Lock

from sqlalchemy import Select, exists, func, select

from orchestrator.clock import Clock
from orchestrator.diagram.graph import Transition, machine_graph
from orchestrator.store.database import Database
from orchestrator.store.tables import ConversationRow, MarkRow, table
from states.arrows import mark_of
from states.effects import OpenSession
from states.slots import Ask

PERIODS = {
    "day": ("24 hours", timedelta(days=1)),
    "week": ("7 days", timedelta(days=7)),
    "month": ("30 days", timedelta(days=30)),
    "all": ("All", None),
}
_PATIENCE = 0.1  # seconds that a page waits for a new count
_REST, _LEAST_REST = 10, 3  # after a slower count: times its own duration, and seconds

_marks, _conversations = table(MarkRow), table(ConversationRow)


def start_of(period: str, clock: Clock) -> float:
    length = PERIODS[period][1]
    return (clock.now() - length).timestamp() if length else 0


def labels_of(transitions: Sequence[Transition]) -> tuple[str, ...]:
    return tuple(mark_of(transition.id) for transition in transitions)


def _last_questions(since: float) -> Select[tuple[str, str, float]]:
    """The last new questions put to each conversation that has not been handed off, as marks."""
    transitions = machine_graph().transitions
    opening = [t for t in transitions if any(c.name == OpenSession.__name__ for c in t.calls)]
    other = _marks.alias()
    opened = exists().where(
        other.c.label.in_(labels_of(opening)), other.c.conversation_id == _marks.c.conversation_id
    )
    last = func.max(_marks.c.at).over(partition_by=_marks.c.conversation_id).label("last")
    asked = (
        select(_marks, last)
        .where(_marks.c.label.in_([f"asked:{ask}" for ask in Ask]), _marks.c.at >= since)
        .where(~opened)
        .subquery()
    )
    columns = (asked.c.label, asked.c.conversation_id, asked.c.at)
    return select(*columns).where(asked.c.at == asked.c.last)


@dataclass(frozen=True)
class Tally:
    at: float
    begun: int  # conversations
    marks: Counter[str]  # conversations for each label
    together: dict[tuple[str, ...], int]  # conversations with any label of an overview's arrow
    stopped: Counter[str]  # conversations for each label of a last question

    def under(self, prefix: str) -> Counter[str]:
        """The labels that start with the prefix, without it."""
        found = (item for item in self.marks.items() if item[0].startswith(prefix))
        return Counter({label.removeprefix(prefix): count for label, count in found})


def count(database: Database, clock: Clock, period: str) -> Tally:
    now, since = clock.now().timestamp(), start_of(period, clock)
    recent = [_marks.c.at >= since] if since else []
    each = select(_marks.c.label, func.count()).where(*recent).group_by(_marks.c.label)
    distinct = select(func.count(_marks.c.conversation_id.distinct())).where(*recent)
    begun = select(func.count()).where(_conversations.c.created_at >= since)
    last = _last_questions(since).subquery()
    stops = select(last.c.label, func.count()).group_by(last.c.label)
    pairs = machine_graph().between().values()
    groups = [labels_of(pair) for pair in pairs if len(pair) > 1 and pair[0].leaves]
    with database.engine.connect() as connection:
        run = connection.execute
        return Tally(
            now,
            run(begun).scalar_one(),
            Counter(dict(run(each).all())),
            {
                group: run(distinct.where(_marks.c.label.in_(group))).scalar_one()
                for group in groups
            },
            Counter(dict(run(stops).all())),
        )


class Tallies:
    """One count runs at a time, however many pages ask."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock = database, clock
        self._thread = ThreadPoolExecutor(1, "console")
        self._lock = Lock()
        self._latest: dict[str, Future[Tally]] = {}
        self._last: dict[str, Tally] = {}
        self._rests_until: dict[str, float] = {}

    def get(self, period: str) -> tuple[Tally | None, bool]:
        """The newest tally, and whether a newer one is on its way. Raises what a count raised."""
        with self._lock:
            latest = self._latest.get(period)
            rested = time.monotonic() >= self._rests_until.get(period, 0)
            if latest is None or (latest.done() and rested):
                latest = self._latest[period] = self._thread.submit(self._count, period)
        if wait([latest], _PATIENCE).done:
            return latest.result(), False
        return self._last.get(period), True

    def _count(self, period: str) -> Tally:
        started = time.monotonic()
        try:
            self._last[period] = count(self._database, self._clock, period)
        finally:
            seconds = time.monotonic() - started
            rest = max(_LEAST_REST, _REST * seconds) if seconds > _PATIENCE else 0
            self._rests_until[period] = time.monotonic() + rest
        return self._last[period]
