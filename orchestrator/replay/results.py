"""What a replay saw."""

from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, NamedTuple

from states.handoff import Lead
from states.slots import Slots

Message = dict[str, Any]  # a `message` frame


class Call(NamedTuple):
    name: str  # as `expect.calls` spells it
    request: Any = None  # in full, for an HTTP call
    text: str = ""  # what it told the specialist


@dataclass
class Seen:
    """What one step did."""

    state: str = ""
    asks: tuple[str, ...] = ()
    messages: list[Message] = field(default_factory=list)
    error: str | None = None
    slots: Slots = field(default_factory=Slots)
    calls: list[Call] = field(default_factory=list)
    transitions: list[str] = field(default_factory=list)
    fallback: str | None = None
    case: dict[str, Any] | None = None
    lead: Lead | None = None

    @property
    def path(self) -> list[str]:
        ends = (arrow.split("/")[end] for arrow in self.transitions for end in (0, -1))
        return [state for state, _ in groupby(ends)] or [self.state]

    @property
    def replies(self) -> list[Message]:
        return [message for message in self.messages if message["author"] != "customer"]


@dataclass(frozen=True)
class PlayedStep:
    line: int
    label: str
    seen: Seen


@dataclass(frozen=True)
class Problem:
    line: int
    message: str
    expected: str | None = None
    actual: str | None = None


@dataclass
class Result:
    path: Path
    title: str = ""
    # "partial": a running server could not do or show everything; the rest agreed.
    verdict: Literal["passed", "failed", "invalid", "partial"] = "passed"
    steps: list[PlayedStep] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)  # all of the first step that diverges
    left_out: list[Problem] = field(default_factory=list)
    seconds: float = 0

    @property
    def ok(self) -> bool:
        return not self.problems

    @property
    def transitions(self) -> set[str]:
        return {arrow for step in self.steps for arrow in step.seen.transitions}
