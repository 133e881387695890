"""Reading a message with no model: the learned reader proposes, and the parsers give the values."""

from collections.abc import Collection, Sequence
from datetime import date

from orchestrator.understanding.parts import SURE, Act, Mark, Marked, Part
from orchestrator.understanding.resolver import resolve
from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.intake import message_of, tidy
from orchestrator.understanding.rules.learned.reader import learned_reader
from orchestrator.understanding.rules.message import Message
from orchestrator.understanding.rules.pieces import join_pieces
from orchestrator.understanding.rules.places import Places
from orchestrator.understanding.rules.spelling import KNOWN
from orchestrator.understanding.rules.values import doubt_the_last_answer, read_values
from orchestrator.understanding.rules.vocabulary import PARTICLES
from states.effects import Understand
from states.reading import Intent, Reading
from states.slots import SLOTS, Ask, Rejection, Slots, Why, slots_asked_by

_MARKS = {
    Ask.NAME: Mark.NAME,
    Ask.COMPANY: Mark.COMPANY,
    Ask.DESTINATION: Mark.PLACE,
    Ask.START_DATE: Mark.DATE,
    Ask.TRAVELLERS: Mark.PARTY,
}
_FREE_TEXT = ("name", "company", "product", "special_needs", "budget")
_COUNTS = ("adults", "children", "party_size")
# The words that make a bare value say what it is.
_FRAMES = {
    "adults": "{} adultos",
    "children": "{} crianças",
    "party_size": "{} pessoas",
    "booking_id": "reserva {}",
    "outbound_date": "transfer {}",
    "outbound_time": "transfer {}",
    "return_date": "transfer, volta {}",
    "return_time": "quero um transfer com volta {}",
    "small_bags": "transfer, {} malas pequenas",
    "large_bags": "transfer, {} malas grandes",
}


class Rules:
    """Reads Portuguese with no model. `destinations` are the catalogue's place names."""

    def __init__(self, destinations: Collection[str] = ()) -> None:
        self._learned = learned_reader()
        self.know_places(destinations)

    def know_places(self, destinations: Collection[str]) -> None:
        self._places = Places(destinations)

    async def understand(self, request: Understand, today: date) -> Reading:
        return self.read(request, today)

    def read(self, request: Understand, today: date) -> Reading:
        return resolve(self.propose(request, today))

    def propose(self, request: Understand, today: date) -> Draft:
        """The local reader's parts and values."""
        draft = self._draft(request, today)
        join_pieces(draft, lambda joined: self._draft(joined, today))
        draft = self._insisted_on(draft) or draft
        doubt_the_last_answer(draft)
        return draft

    def validate(
        self, message: Message, parts: Sequence[Part], request: Understand, today: date
    ) -> Draft:
        """The values in any reader's parts."""
        draft = Draft(message.afresh(), parts, request, today)
        read_values(draft, self._places)
        return draft

    def is_plain(self, draft: Draft) -> bool:
        """Whether each part is a set short answer, or only values that a parser has checked."""
        message, request = draft.message, draft.request
        if draft.unsure or draft.corrects or not draft.values.keys().isdisjoint(_FREE_TEXT):
            return False
        unread = set(message.unread())
        for part in draft.parts:
            words = set(message.words[part.start : part.end])
            checked = (
                part.act is Act.INFORM and part.chance(Act.INFORM) >= SURE and bool(draft.values)
            )
            checked = checked and unread.isdisjoint(range(part.start, part.end))
            exact = self._learned.exact_act(message, request, part.start, part.end) is part.act
            if not (exact or (checked and words.isdisjoint(("nao", "?")))):
                return False
        return True

    def read_span(self, slot: str, span: str, today: date) -> Reading:
        """Validate words that are said to hold `slot`: a slot's name, or "travellers"."""
        ask = SLOTS[slot].ask if slot in SLOTS else Ask(slot)
        frame = _FRAMES.get(slot, "{}") if slot not in _COUNTS or span.isdecimal() else "{}"
        request = Understand(frame.format(span), (ask,) if ask else ())
        draft, kept = self._draft(request, today), slots_asked_by((ask,)) if ask else (slot,)
        found = draft.values.keys() & kept or draft.rejected
        plain = ask is not Ask.NAME or KNOWN.isdisjoint(set(draft.message.words) - PARTICLES)
        if (
            ask in _MARKS
            and plain
            and not (found or self._learned.is_exact(draft.message, request))
        ):
            draft = self._as_marked(draft, _MARKS[ask])
        values = Slots(**draft.values).only(kept)
        if slot == "extra_destinations":
            values = Slots(extra_destinations=values.places)
        rejected = [fault for fault in draft.rejected if fault.slot in (slot, ask)]
        if not values.known() and not rejected:
            rejected = [Rejection(slot, Why.INVALID)]
        return Reading(Intent.INFORM, values, rejected=tuple(rejected))

    def _draft(self, request: Understand, today: date) -> Draft:
        message = message_of(tidy(request.text), request.asks)
        return self.validate(message, self._learned.parts(message, request), request, today)

    def _as_marked(self, draft: Draft, mark: Mark) -> Draft:
        message = draft.message
        start, end = message.trim(0, len(message.words), ())
        marks = (Marked(mark, start, end, chance=0.5),) if end > start else ()
        whole = Part(0, len(message.words), Act.INFORM, {Act.INFORM: 1.0}, marks)
        return self.validate(message, [whole], draft.request, draft.today)

    def _insisted_on(self, draft: Draft) -> Draft | None:
        """The same words twice, for the one name or place that is due, are that name or place."""
        request = draft.request
        asks = [ask for ask in request.asks if ask in (Ask.NAME, Ask.COMPANY, Ask.DESTINATION)]
        earlier = (each.text.lower() for each in request.recent[-1:] if each.asks == request.asks)
        if len(asks) != 1 or draft.values or request.text.lower() not in earlier:
            return None
        if any(part.chance(part.act) >= 0.95 for part in draft.parts if part.act is not Act.INFORM):
            return None
        return self._as_marked(draft, _MARKS[asks[0]])
