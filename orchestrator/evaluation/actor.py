"""One customer, played one way: what they send next."""

from collections import deque
from collections.abc import Collection
from dataclasses import dataclass, replace
from random import Random

from orchestrator.evaluation.confirming import AGENCY, IDENTITY, REQUIRED, View, objection
from orchestrator.evaluation.customers import Correction, Customer
from orchestrator.evaluation.interruptions import Interruptions
from orchestrator.evaluation.mistakes import invent_correction
from orchestrator.evaluation.plain import first_answer, plainly
from orchestrator.evaluation.ways import Way
from states.slots import Ask

MOST_ANSWERS = 20
_TRIP = (Ask.DESTINATION, Ask.START_DATE, Ask.TRAVELLERS, Ask.FLIGHTS_BOUGHT, Ask.LODGING_BOOKED)


@dataclass(frozen=True, slots=True)
class _Message:
    text: str
    repeats: bool = False
    disturbs: bool = False


def _joined(parts: Collection[_Message]) -> list[_Message]:
    """One message, or none if there are no parts."""
    text = ", ".join(part.text for part in parts)
    repeats, disturbs = any(p.repeats for p in parts), any(p.disturbs for p in parts)
    return [_Message(text, repeats, disturbs)] if parts else []


class Actor:
    def __init__(self, customer: Customer, way: Way) -> None:
        self._customer, self._way = customer, way
        self._random = Random(f"{customer.id}:{way}")
        self._interruptions = Interruptions(customer, way, self._random)
        self._correction: Correction | None = None
        self._outbox = deque(map(_Message, customer.opening))  # sent whatever Trip replies
        self._put_off: tuple[Ask, ...] = ()  # by the last aside or stall
        self._heard: set[Ask] = set()  # answered or put off
        self._answered: set[Ask] = set() if Ask.REQUEST in customer.says else {Ask.REQUEST}
        self._answers = 0
        self.repeats = 0
        self.disturbed = False

    @property
    def is_tired(self) -> bool:
        return self._answers == MOST_ANSWERS

    def reply(self, view: View) -> str | None:
        """None when the customer has nothing to say to that, or has had enough."""
        if not self._outbox and not self.is_tired:
            self._outbox.extend(self._respond(view))
        if not self._outbox:
            return None
        message = self._outbox.popleft()
        self.repeats += message.repeats
        self.disturbed |= message.disturbs
        return message.text

    def _respond(self, view: View) -> list[_Message]:
        if self._way is Way.CORRECTIONS and not self._answers:
            own = self._customer.correction
            self._correction = own or invent_correction(self._customer, view.slots, self._random)
        asks, self._put_off = view.asks or self._put_off, ()
        if Ask.HAS_ACCOUNT in asks:
            asks = (Ask.HAS_ACCOUNT,)
        self._heard.update(asks)
        is_new = Ask.CONFIRM not in asks and self._answered.isdisjoint(asks)
        if is_new and (texts := self._interruptions.before(asks)):
            self._put_off = asks
            return [_Message(text, disturbs=True) for text in texts]
        messages = self._confirm(view) if Ask.CONFIRM in asks else self._answer(asks, view)
        self._answers += bool(messages)
        return messages

    def _confirm(self, view: View) -> list[_Message]:
        if text := objection(self._customer, view, self._heard):
            # A value that was only put off is now said for the first time.
            repeats = objection(self._customer, view, self._answered) is not None
            self._answered.update(self._heard.intersection(REQUIRED))
            return [_Message(text, repeats)]
        return [_Message(first_answer(self._customer, Ask.CONFIRM) or "sim")]

    def _answer(self, asks: tuple[Ask, ...], view: View) -> list[_Message]:
        parts: dict[Ask, _Message] = {}
        for ask in asks:
            again = ask in self._answered
            if text := (plainly if again else first_answer)(self._customer, ask):
                parts[ask] = _Message(text, repeats=again)
        self._answered.update(asks)
        if self._way is Way.SPLIT:
            return self._split(parts)
        if self._correction and self._correction.ask in parts:
            correction, self._correction = self._correction, None
            return self._correct(correction, parts, view)
        return _joined(parts.values())

    def _split(self, parts: dict[Ask, _Message]) -> list[_Message]:
        """What is said again stays in one message, so that it is one repeat."""
        messages = _joined([part for part in parts.values() if part.repeats])
        for ask, part in parts.items():
            if not part.repeats:
                messages += map(_Message, self._customer.pieces.get(ask, [part.text]))
        return [replace(message, disturbs=len(messages) > 1) for message in messages]

    def _correct(self, fix: Correction, parts: dict[Ask, _Message], view: View) -> list[_Message]:
        first, then = _Message(fix.first, disturbs=True), _Message(fix.then)
        if not self._would_open_the_handoff(fix.ask, view):
            return [*_joined((parts | {fix.ask: first}).values()), then]
        rest = _joined([part for ask, part in parts.items() if ask is not fix.ask])
        return [first, then, *rest] if rest else _joined([first, then])

    def _would_open_the_handoff(self, mistaken: Ask, view: View) -> bool:
        needed: list[Ask] = [*IDENTITY]
        is_agency = self._customer.expect.value_of(Ask.ACCOUNT_TYPE) == "B2B"
        # A mistaken account type is the opposite of the true one.
        if is_agency != (mistaken is Ask.ACCOUNT_TYPE):
            needed += AGENCY
        if not self._customer.wants_a_person:
            needed += _TRIP
        return all(ask in self._answered or view.slots.answers(ask) for ask in needed)
