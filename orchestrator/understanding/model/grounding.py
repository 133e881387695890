"""Which of a model's proposed values are taken.

That a quotation is in the message proves little: a lazy model quotes any words for any slot. So
each value also needs evidence, found by code, that those words are meant for that slot.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from orchestrator.understanding.model.answer import Proposal
from orchestrator.understanding.model.spans import Quotable, Span, Word, folded
from orchestrator.understanding.model.vocabulary import EVIDENCE, any_of
from states.reading import Reading
from states.slots import Ask, Rejection, Slots, Source, Why

_SLOTS = EVIDENCE["slots"]
_CUES = {slot: any_of(needs["cues"]) for slot, needs in _SLOTS.items()}
_NEGATION = any_of(EVIDENCE["negations"])
_DOUBT = any_of(EVIDENCE["doubts"])
_ORDINARY = any_of(EVIDENCE["ordinary"])
_SMALL = any_of(EVIDENCE["small_words"])

_PARTY = ("adults", "children", "party_size")
# Slots that are only right together, under the name by which they are asked and rejected.
_GROUP = dict.fromkeys(_PARTY, "travellers") | {"period": "start_date"}
# What a slot's validator may fill beside the slot itself.
_ALSO_FILLS = dict.fromkeys(_PARTY, _PARTY) | {"destination": ("destination_preposition",)}


@dataclass(slots=True)
class Grounded:
    values: dict[str, Any] = field(default_factory=dict)
    rejected: list[Rejection] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Grounding:
    message: Quotable
    reading: Reading  # the rules'
    asks: Sequence[Ask]
    known: Slots  # what may not be overwritten
    validate: Callable[[str, str], Reading]  # the rules' validators, on one slot and span

    def check(self, proposals: Sequence[Proposal]) -> Grounded:
        quoted = {
            (proposal.slot, self.message.find(proposal.span)): proposal.means
            for proposal in proposals
            if proposal.slot in _SLOTS and proposal.span.strip()
        }
        # A model that has just made something up is not believed on weak evidence.
        invents = any(span is None for _, span in quoted)
        read = [*self.reading.values.known(), *(each.slot for each in self.reading.rejected)]
        settled = {_group(slot) for slot in read}
        grounded = Grounded()
        for (slot, span), means in quoted.items():
            outcome: dict[str, Any] | Why
            if span is None:
                outcome = Why.NOT_IN_MESSAGE
            elif _group(slot) in settled:
                continue
            elif any(_competes(slot, span, *other) for other in quoted if other != (slot, span)):
                outcome = Why.AMBIGUOUS
            else:
                outcome = self._value(slot, span, means, invents)
            if isinstance(outcome, Why):
                grounded.rejected.append(Rejection(slot, outcome, Source.MODEL))
            else:
                _add(grounded.values, outcome)
        return grounded

    def _value(self, slot: str, span: Span, means: str, invents: bool) -> dict[str, Any] | Why:
        kind, asked = _SLOTS[slot]["kind"], _group(slot) in self.asks
        taken = {_group(name) for name in self.known.known()} - {"extra_destinations"}
        if (_group(slot) in taken and not asked) or not span.has_unread:
            return Why.AMBIGUOUS
        if _NEGATION.search(folded(span.before if kind == "choice" else span.clause)):
            return Why.AMBIGUOUS
        trusted = asked and not invents
        if kind == "free":
            evident = self._names_something(slot, span, trusted)
        else:
            evident = bool(_CUES[slot].search(folded(span.clause))) or (
                trusted and self._only_answer(slot, kind, span)
            )
        if not evident:
            return Why.AMBIGUOUS
        reading = self.validate(slot, span.text)
        if reading.rejected:
            return reading.rejected[0].why
        values = reading.values.only((slot, *_ALSO_FILLS.get(slot, ()))).known()
        if not values:
            return Why.INVALID
        if kind == "choice" and not self._states(slot, span, means, values[slot]):
            return Why.AMBIGUOUS
        if kind in ("parsed", "count") and self._was_read(slot, span, reading):
            return Why.AMBIGUOUS
        return values

    def _names_something(self, slot: str, span: Span, trusted: bool) -> bool:
        """Whether the span is a whole name that no rule has read, introduced as this slot's."""
        words = [word for word in span.words if not _SMALL.fullmatch(word.folded)]
        if not words or not all(word.unread and not _is_ordinary(word) for word in words):
            return False
        if any(word.clause != words[0].clause for word in words):
            return False
        if _continues(span.after):
            return False
        lead = [word for word in span.before if not _SMALL.fullmatch(word.folded)]
        if lead and _CUES[slot].fullmatch(lead[-1].folded):
            return True
        return trusted and not _continues(span.before[::-1]) and "?" not in self.message.text

    def _only_answer(self, slot: str, kind: str, span: Span) -> bool:
        """Whether, with no cue, the span can only be the answer to Trip's question."""
        if kind == "choice":
            return len(self.asks) == 1
        # "Vamos ficar 7 noites" counts something else.
        return kind != "count" or not _continues(span.after)

    def _states(self, slot: str, span: Span, means: str, value: Any) -> bool:
        """Whether the model, the span and the span's whole clause all give the same choice."""
        clause = " ".join(word.text for word in span.clause)
        if "?" in self.message.text or _DOUBT.search(folded(span.clause)):
            return False
        chosen = {True: "yes", False: "no"}.get(value, value)
        return bool(means == chosen and getattr(self.validate(slot, clause).values, slot) == value)

    def _was_read(self, slot: str, span: Span, reading: Reading) -> bool:
        """Whether the value comes from words that the rules took for something else."""
        rest = " ".join(word.text for word in span.words if not word.unread)
        return bool(rest) and self.validate(slot, rest).values == reading.values


def _group(slot: str) -> str:
    return _GROUP.get(slot, slot)


def _competes(slot: str, span: Span, other_slot: str, other: Span | None) -> bool:
    """Two slots from the same words, or two values for one slot."""
    if other is None:
        return False
    return span.overlaps(other) or (slot == other_slot != "extra_destinations")


def _is_ordinary(word: Word) -> bool:
    """Capitals in mid-sentence mark a name: "Boa Vista", "Orlando"."""
    named = word.text.istitle() and not word.opens_sentence
    return not named and bool(_ORDINARY.fullmatch(word.folded))


def _continues(neighbours: Sequence[Word]) -> bool:
    """Whether the nearest word beside a span may be more of the same name."""
    nearest = next((word for word in neighbours if not _SMALL.fullmatch(word.folded)), None)
    return nearest is not None and nearest.unread and not _is_ordinary(nearest)


def _add(values: dict[str, Any], new: dict[str, Any]) -> None:
    for name, value in new.items():
        values[name] = values.get(name, ()) + value if isinstance(value, tuple) else value
