"""One conversation, read back turn by turn. A damaged or unfinished turn is shown too."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from sqlalchemy import Connection, select

from orchestrator.console.facts import Fact, Facts
from orchestrator.console.masks import Masks
from orchestrator.diagram.graph import Transition, machine_graph
from orchestrator.leads.book import Referenced
from orchestrator.privacy.fakes import people_in, strangers_in
from orchestrator.store import codec
from orchestrator.store.database import Database
from orchestrator.store.tables import JournalRow, MessageRow, table
from states import events as ev
from states.arrows import in_words, mark_of

TURNS_A_PAGE = 40

_journal, _messages = table(JournalRow), table(MessageRow)
_TRANSITIONS = {transition.id: transition for transition in machine_graph().transitions}


@dataclass(frozen=True)
class Step:
    damaged: bool
    facts: list[Fact]
    transitions: list[Transition | str]  # an id, where today's machine has no such transition
    calls: list[tuple[str, list[Fact]]]


@dataclass(frozen=True)
class Message:
    author: str
    text: str
    extras: list[str]  # cards, buttons and the link, by their labels


@dataclass(frozen=True)
class Turn:
    number: int
    at: float
    state: str
    wanted: bool  # it holds one of the marks that led here
    steps: list[Step]
    messages: list[Message] = field(default_factory=list)


@dataclass(frozen=True)
class Story:
    facts: Facts
    turns: list[Turn]
    page: int
    more: bool


def read_story(
    database: Database, found: Referenced, *, page: int | None, labels: Sequence[str], reveal: bool
) -> Story:
    """Without a `page`, the first that holds one of the labels."""
    with database.engine.connect() as connection:
        query = select(_journal).where(_journal.c.conversation_id == found.id)
        journal = connection.execute(query.order_by(_journal.c.step)).all()
        groups = [list(rows) for _, rows in groupby(journal, lambda row: row.input)]
        wanted = [bool(labels) and not _labels(rows).isdisjoint(labels) for rows in groups]
        page = page or (wanted.index(True) // TURNS_A_PAGE + 1 if any(wanted) else 1)
        first = (page - 1) * TURNS_A_PAGE
        shown = groups[first : first + TURNS_A_PAGE]
        frames = _frames(connection, found.id)

    facts = Facts(None if reveal else _masks(found, journal))
    turns = []
    for index, rows in enumerate(shown, first):
        state = rows[-1].transitions.rpartition("/")[2]
        steps = [_step(row, facts) for row in rows]
        # A timer's messages answer no input, so they go by the input before them.
        before = groups[index - 1][0].input if index else None
        key = (True, before) if rows[0].input is None else (False, rows[0].input)
        messages = [_message(frame, facts) for frame in frames.get(key, ())]
        turns.append(Turn(index + 1, rows[0].at, state, wanted[index], steps, messages))
    return Story(facts, turns, page, len(groups) > first + TURNS_A_PAGE)


def _labels(rows: Sequence[Any]) -> set[str]:
    arrows = (mark_of(arrow) for row in rows for arrow in row.transitions.split())
    return {*arrows, *(mark for row in rows for mark in row.marks.splitlines())}


def _frames(connection: Connection, conversation: str) -> dict[tuple[bool, int | None], list[str]]:
    query = select(_messages.c.input, _messages.c.frame).filter_by(conversation_id=conversation)
    frames: dict[tuple[bool, int | None], list[str]] = {}
    last = None
    for number, frame in connection.execute(query.order_by(_messages.c.position)):
        last = last if number is None else number
        frames.setdefault((number is None, last), []).append(frame)
    return frames


def _items(stored: str) -> list[Any]:
    with suppress(*codec.ERRORS):
        return codec.load_items(stored)
    return []


def _masks(found: Referenced, journal: Sequence[Any]) -> Masks:
    """Made from the whole journal: a name given late, or since forgotten, is hidden throughout."""
    steps = [(event, row.transitions) for row in journal for event in _items(row.event)]
    events = [event for event, _ in steps]
    matches = (event.matches for event in events if isinstance(event, ev.Searched))
    products = [product for each in matches for product in (*each.fits, *each.alternatives)]
    keep = (f"{product.name} {product.destination}" for product in products)
    return Masks(people_in(found.conversation, events), keep, strangers_in(steps))


def _step(row: Any, facts: Facts) -> Step:
    event = next(iter(_items(row.event)), None)
    return Step(
        event is None,
        facts.of(event),
        [_TRANSITIONS.get(arrow, arrow) for arrow in row.transitions.split()],
        [(in_words(type(effect)), facts.of(effect)) for effect in _items(row.effects)],
    )


def _message(stored: str, facts: Facts) -> Message:
    """A link's address is left out: it holds the customer's request, or opens their proposal."""
    try:
        frame = json.loads(stored)
        extras = [f"Card: {card['name']}" for card in frame.get("cards", ())]
        extras += (f"Button: {action['label']}" for action in frame.get("actions", ()))
        extras += [f"Link: {frame['link']['label']}"] if "link" in frame else []
        return Message(frame["author"], facts.text(frame["text"]), extras)
    except codec.ERRORS:
        return Message("trip", "This message's record is damaged", [])
