"""What the runner reads from the store and writes to it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from states.conversation import Conversation
from states.effects import Effect
from states.events import Event

Row = dict[str, Any]


class StoreUnavailable(Exception):
    """The disk is full or the database is down. The write may or may not have happened."""


class Conflict(Exception):
    """Someone else changed or erased the conversation, or the input is already stored."""


class QueueFull(Exception):
    """Too many inputs are waiting in this conversation."""


@dataclass
class Record:
    """A conversation's row, decoded."""

    conversation: Conversation
    version: int = 0
    last_input: int = 0
    last_offset: int = 0
    last_step: int = 0
    turn_id: str | None = None
    owner: int | None = None
    pending: tuple[Event | Effect, ...] = ()
    resume_hash: str | None = None

    def copy(self) -> "Record":
        return Record(**vars(self))

    @property
    def finished_inputs(self) -> int:
        return self.last_input - (self.turn_id is not None)


@dataclass(slots=True)
class Commit:
    """The rows of one transaction. It holds only if the row is still at `version - 1`."""

    conversation: Row = field(default_factory=dict)
    inputs: list[Row] = field(default_factory=list)
    turns: list[Row] = field(default_factory=list)
    messages: list[Row] = field(default_factory=list)
    journal: list[Row] = field(default_factory=list)
    marks: list[Row] = field(default_factory=list)
    leads: list[Row] = field(default_factory=list)


class Frame(NamedTuple):
    """A frame for the client, as JSON."""

    text: str
    offset: int | None = None  # a message's


class Waiting(NamedTuple):
    """A stored input whose turn has not begun."""

    id: str
    event: Event


class Snapshot(NamedTuple):
    record: Record
    messages: list[Frame]  # since the record that the caller already had
    turns: list[tuple[str, Frame]]  # likewise, with their inputs' ids
    waiting: Waiting | None


class Receipt(NamedTuple):
    number: int
    turn: str | None  # set when the input is a repeat of a finished one
