"""A reading in the making: one reader's parts, and the values that have been found in them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from orchestrator.understanding.parts import (
    AMENDMENTS,
    LIKELY,
    SURE,
    TELLING,
    Act,
    Mark,
    Marked,
    Part,
)
from orchestrator.understanding.rules.message import Message
from states.effects import Understand
from states.slots import SLOTS, Ask, Rejection, Slots, Why

IDENTITY_ASKS = frozenset({Ask.NAME, Ask.EMAIL, Ask.PHONE, Ask.COMPANY, Ask.CNPJ})
OPEN_ASKS = frozenset({Ask.REQUEST, Ask.PRODUCTS, Ask.ACCEPT_OFFER})


class Candidate(NamedTuple):
    value: Any  # or the reason why it is none
    start: int
    end: int
    sure: bool


@dataclass(slots=True)
class Draft:
    message: Message
    parts: Sequence[Part]
    request: Understand
    today: date
    values: dict[str, Any] = field(default_factory=dict)
    unsure: set[str] = field(default_factory=set)
    rejected: list[Rejection] = field(default_factory=list)
    disowned: list[Ask] = field(default_factory=list)
    dropped_places: list[str] = field(default_factory=list)
    joined: list[Ask] = field(default_factory=list)  # answered by several messages together
    corrects: bool = field(init=False)
    due: frozenset[Ask] = field(init=False)
    asks: frozenset[Ask] = field(init=False)  # due, or asked just before

    def __post_init__(self) -> None:
        self.corrects = self.chance(*AMENDMENTS) >= LIKELY
        self.due = frozenset(self.request.asks)
        just_asked = (ask for exchange in self.request.recent[-1:] for ask in exchange.asks)
        self.asks = self.due.union(set(just_asked) - OPEN_ASKS)

    @property
    def known(self) -> Slots:
        return self.request.known

    @property
    def browsing(self) -> bool:
        """No field was asked for, so the message may be any request."""
        return self.due <= OPEN_ASKS

    @property
    def marks(self) -> list[Marked]:
        return [marked for part in self.parts for marked in part.marks]

    def chance(self, *acts: Act) -> float:
        """That some part does any of these."""
        return max((part.chance(*acts) for part in self.parts), default=0.0)

    def part_at(self, at: int) -> Part | None:
        return next((part for part in self.parts if part.start <= at < part.end), None)

    def tells(self, at: int) -> float:
        """The chance that a word is in a part that gives values."""
        part = self.part_at(at)
        return (
            part.chance(*TELLING, Act.PERSON, Act.ADD, Act.MORE, Act.NARROW, Act.BOOK)
            if part
            else 0.0
        )

    def marked(self, *marks: Mark) -> list[Marked]:
        """The stretches with these marks that nothing has taken."""
        return [m for m in self.marks if m.mark in marks and self.message.is_free(m.start)]

    def chance_of(self, mark: Mark, start: int, end: int) -> float:
        """That some of these words have the mark."""
        found = (each for each in self.marks if each.mark is mark)
        return max((m.chance for m in found if m.start < end and start < m.end), default=0.0)

    def is_sure(self, marked: Marked) -> bool:
        return min(marked.chance, self.tells(marked.start)) >= SURE

    def give(self, slot: str, value: object, *, sure: bool = True) -> None:
        """Keep a value, or the reason why there is none."""
        if isinstance(value, Why):
            self.rejected.append(Rejection(slot, value))
        elif value is not None:
            self.values[slot] = value
            if sure:
                self.unsure.discard(slot)
            else:
                self.unsure.add(slot)

    def settle(self, slot: str, candidates: Sequence[Candidate]) -> Candidate | None:
        """Give the one value that stands among all that a message names for a slot.

        In "não é X, é Y" two things tell which is taken back: the reader's `old` mark, and that
        Trip already holds it. The value is sure only if nothing points to another.
        """
        known = getattr(self.known, slot)
        new = [each for each in candidates if each.value != known]
        standing = [c for c in candidates if not self.chance_of(Mark.OLD, c.start, c.end)]
        if not new and not standing:
            if candidates and (ask := SLOTS[slot].ask):
                self.disowned.append(ask)
            return None
        agreed = [each for each in new if each in standing]
        choices = agreed or standing or new
        first, last = candidates[0], candidates[-1]
        amends = first.end <= last.start and self.message.within(
            first.end, last.start, "dates.amending"
        )
        if self.corrects or amends:
            choices = agreed or new or standing
            chosen = choices[-1]
        else:
            chosen = next((c for c in choices if not isinstance(c.value, Why)), choices[0])
        rivals = {each.value for each in candidates} - {chosen.value}
        sure = chosen.sure and chosen in standing and rivals <= {known if self.corrects else None}
        self.give(slot, chosen.value, sure=sure)
        return chosen
