"""A stored conversation, read back as its turns."""

import json
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, TypeVar

from sqlalchemy import select
from sqlmodel import SQLModel

from orchestrator.clock import LOCAL_ZONE
from orchestrator.store import codec
from orchestrator.store.database import Database
from orchestrator.store.tables import ConversationRow, InputRow, JournalRow, MessageRow, table
from states.conversation import Conversation
from states.events import DeadlineReached, Input

T = TypeVar("T")


def fallback_in(marks: list[str]) -> str | None:
    return next((mark.partition(":")[2] for mark in marks if mark.startswith("fallback:")), None)


@dataclass
class PastTurn:
    input: Input
    day: date
    happened: list[Any] = field(default_factory=list)  # events and effects, in order
    transitions: list[str] = field(default_factory=list)
    marks: list[str] = field(default_factory=list)
    replies: list[dict[str, Any]] = field(default_factory=list)
    asks: list[str] | None = None  # not stored for a timer's turn

    def all(self, kind: type[T]) -> list[T]:
        return [item for item in self.happened if isinstance(item, kind)]

    def took(self, name: str) -> bool:
        """Whether a transition had this event or guard."""
        return any(f"/{name}/" in arrow for arrow in self.transitions)

    @property
    def state(self) -> str:
        return self.transitions[-1].rpartition("/")[2]

    @property
    def fallback(self) -> str | None:
        return fallback_in(self.marks)


@dataclass(frozen=True)
class History:
    conversation: Conversation
    turns: list[PastTurn]  # those that finished
    steps: list[tuple[Any, str]]  # each event of those turns, with its transitions
    at_rest: bool  # no turn is under way, so `conversation` is as the last of them left it


def read_history(database: Database, conversation_id: str) -> History:
    conversations = table(ConversationRow)
    with database.engine.connect() as connection:

        def rows(kind: type[SQLModel]) -> list[Any]:
            source = table(kind)
            query = select(source).where(source.c.conversation_id == conversation_id)
            return list(connection.execute(query.order_by(*source.primary_key)))

        query = select(conversations).where(conversations.c.id == conversation_id)
        stored = connection.execute(query).first()
        if stored is None:
            raise LookupError(conversation_id)
        inputs = {row.number: row for row in rows(InputRow)}
        journal, messages = rows(JournalRow), rows(MessageRow)

    turns: list[PastTurn] = []
    steps = []
    by_input: dict[int, PastTurn] = {}
    for entry in journal:
        under_way = stored.turn_id is not None and entry.input == stored.last_input
        if under_way or entry.step > stored.last_step:
            break
        (event,) = codec.load_items(entry.event)
        day = datetime.fromtimestamp(entry.at, LOCAL_ZONE).date()
        if isinstance(event, DeadlineReached):
            turns.append(PastTurn(event, day))
        elif entry.input is not None and entry.input not in by_input:
            row = inputs[entry.input]
            (sent,) = codec.load_items(row.event)
            turns.append(PastTurn(sent, day, asks=json.loads(row.turn)["asks"]))
            by_input[entry.input] = turns[-1]
        steps.append((event, entry.transitions))
        turn = turns[-1]
        turn.happened += (event, *codec.load_items(entry.effects))
        turn.transitions += entry.transitions.split()
        turn.marks += entry.marks.splitlines()
    for message in messages:
        frame = json.loads(message.frame)
        if message.input in by_input and frame["author"] != "customer":
            by_input[message.input].replies.append(frame)
    return History(codec.load(Conversation, stored.data), turns, steps, stored.pending is None)
