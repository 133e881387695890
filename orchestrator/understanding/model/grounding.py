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
from orchestrator.understanding.rules.numbers import NUMBER_WORDS
from orchestrator.understanding.rules.vocabulary import ORDINARY, THINGS
from states.reading import Reading
from states.slots import Ask, Rejection, Slots, Source, Why

_SLOTS = EVIDENCE["slots"]
_CUES = {slot: any_of(needs["cues"]) for slot, needs in _SLOTS.items()}
_NEGATION = any_of(EVIDENCE["negations"])
_DOUBT = any_of(EVIDENCE["doubts"])
_EVERYDAY = ORDINARY - THINGS
_VERB = any_of(EVIDENCE["verb_endings"])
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
        grounded, counted = Grounded(), set[Word]()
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
                _add(grounded.values, slot, outcome)
                counted.update(span.words if span else ())
        party = [slot for slot in _PARTY if slot in grounded.values]
        # Half a party is a wrong party: "2 marmanjos e 3 pirralhos" without the children.
        if party and any(w.unread and _is_number(w) for w in set(self.message.words) - counted):
            for slot in party:
                del grounded.values[slot]
            grounded.rejected.append(Rejection("travellers", Why.AMBIGUOUS, Source.MODEL))
        return grounded

    def _value(self, slot: str, span: Span, means: str, invents: bool) -> dict[str, Any] | Why:
        kind, asked = _SLOTS[slot]["kind"], _group(slot) in self.asks
        taken = {_group(name) for name in self.known.known()} - {"extra_destinations"}
        if (_group(slot) in taken and not asked) or not span.has_unread:
            return Why.AMBIGUOUS
        if _NEGATION.search(folded(span.before if kind == "choice" else span.clause)):
            return Why.AMBIGUOUS
        if kind == "free":
            evident = _names_something(slot, span, expected=asked and not invents)
        else:
            # Trip's question is no evidence here: the rules knew it, and still left these words.
            evident = bool(_CUES[slot].search(folded(span.clause)))
            evident = evident and (kind != "count" or _counts_people(slot, span))
        if not evident:
            return Why.AMBIGUOUS
        reading = self.validate(slot, span.text)
        if reading.rejected:
            return reading.rejected[0].why
        values = reading.values.only((slot, *_ALSO_FILLS.get(slot, ()))).known()
        if not values:
            return Why.INVALID
        if kind == "choice" and not self._states(span, means, values.get(slot)):
            return Why.AMBIGUOUS
        if kind in ("parsed", "choice") and self._in_clause(slot, span) != values.get(slot):
            return Why.AMBIGUOUS
        if kind in ("parsed", "count") and self._was_read(slot, span, reading):
            return Why.AMBIGUOUS
        return values

    def _states(self, span: Span, means: str, value: Any) -> bool:
        """Whether the model and the validators give the same choice, and the customer is sure."""
        if "?" in self.message.text or _DOUBT.search(folded(span.clause)):
            return False
        return bool(means == {True: "yes", False: "no"}.get(value, value))

    def _in_clause(self, slot: str, span: Span) -> Any:
        """The whole clause's value: a piece of it may say otherwise, as "9" of "9 de maio" does."""
        return getattr(self.validate(slot, self.message.typed(span.clause)).values, slot)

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


def _names_something(slot: str, span: Span, *, expected: bool) -> bool:
    """Whether the span is a whole name that no rule has read, and is given as this slot's."""
    words, lead = _content(span.words), _content(span.before)
    if not words or words[0].clause != words[-1].clause or _continues(span.after):
        return False
    if not all(word.unread and not _is_ordinary(word) for word in words):
        return False
    if lead and _CUES[slot].fullmatch(lead[-1].folded):
        return True
    # With no cue, only a capitalised answer to Trip's question, set apart from other new words.
    titled = all(word.text.istitle() for word in words) and not words[-1].opens_sentence
    beside = (*lead[-1:], *_content(span.after)[:1])
    return expected and titled and not any(word.unread for word in beside)


def _counts_people(slot: str, span: Span) -> bool:
    """False for "vamos ficar 7 madrugadas", whichever part of it is quoted."""
    return all(
        _is_number(word) or _CUES[slot].fullmatch(word.folded)
        for word in (*_content(span.words), *_content(span.after)[:1])
        if word.unread
    )


def _is_number(word: Word) -> bool:
    return word.folded.isdecimal() or word.folded in NUMBER_WORDS


def _content(words: Sequence[Word]) -> list[Word]:
    return [word for word in words if not _SMALL.fullmatch(word.folded)]


def _is_ordinary(word: Word) -> bool:
    """Capitals in mid-sentence mark a name: "Boa Vista", "Orlando"."""
    named = word.text.istitle() and not word.opens_sentence
    return not named and (word.folded in _EVERYDAY or bool(_VERB.fullmatch(word.folded)))


def _continues(neighbours: Sequence[Word]) -> bool:
    """Whether the nearest word beside a span may be more of the same name."""
    return any(word.unread and not _is_ordinary(word) for word in _content(neighbours)[:1])


def _add(values: dict[str, Any], slot: str, new: dict[str, Any]) -> None:
    for name, value in new.items():
        if isinstance(value, tuple):
            values[name] = values.get(name, ()) + value
        elif name == slot or name not in values:
            values[name] = value
