"""What the customer's words for a product require of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from orchestrator.catalog.index import (
    EVERYTHING,
    NOTHING,
    Field,
    all_of,
    any_of,
    mentioned,
    named,
    token,
)
from orchestrator.catalog.locator import MOST_WORDS, Locator
from orchestrator.catalog.places import gazetteer
from orchestrator.catalog.words import Role, Sense, split, stem, vocabulary

_WITH = frozenset(("com", "incluindo", "inclua"))
_WITHOUT = frozenset(("sem", "nao", "exceto", "nem"))
_OF = frozenset(("de", "do", "da", "dos", "das"))
_AT = frozenset(("em", "no", "na", "para", "pra", "pro", "pelo", "ao"))


@dataclass
class Wish:
    """One thing that the customer wants, as index expressions."""

    required: list[str] = field(default_factory=list)
    anchors: list[str] = field(default_factory=list)  # the name must match one of these
    literal: list[str] = field(default_factory=list)  # the terms, with no widening
    preferred: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    related: list[str] = field(default_factory=list)  # makes a better alternative
    has_subject: bool = False  # a term has said what the product is

    def tiers(self) -> tuple[str, ...]:
        """What fits, from the best fit to the loosest."""
        fits = all_of(EVERYTHING, *self.required)
        if self.literal:
            fits = all_of(fits, any_of(*self.anchors))
        if self.refused:
            fits = f"({fits} NOT {any_of(*self.refused)})"
        literal = all_of(fits, *self.literal)
        liked = any_of(NOTHING, *self.preferred)
        return all_of(literal, liked), literal, all_of(fits, liked), fits

    def require(self, sense: Sense, as_extra: bool, before_of: bool, or_else: str) -> None:
        """A description can confirm a detail, but never what the product is."""
        detail = (
            sense.key in vocabulary().details
            or (as_extra and bool(self.required))
            or ((self.has_subject or before_of) and sense.role is Role.OTHER)
        )
        self.has_subject |= not detail
        self.required.append(any_of((mentioned if detail else named)(sense.key), or_else))
        self.anchors.append(any_of(named(sense.key), or_else))
        self.literal.append(token(Field.NAME, sense.key))
        self.related += map(mentioned, (sense.key, *sense.broader))

    def refuse(self, sense: Sense) -> None:
        self.preferred.append(token(Field.WITHOUT, sense.key))
        if sense.role is not Role.SOFT:
            self.refused.append(named(sense.key))


def read_terms(terms: str, locator: Locator, placed: bool) -> tuple[list[Wish], list[str]]:
    """A wish for each side of an "ou" and, unless already `placed`, the places in the terms."""
    typed = split(terms)
    if len(typed) > MOST_WORDS:
        return [Wish(required=[NOTHING])], []
    words = locator.mended(typed)
    stems = [stem(word) for word in words]
    wishes, places = [Wish()], []
    mood = ""  # the "com" or "sem" in force
    start = 0
    while start < len(words):
        wish, word = wishes[-1], words[start]
        sense, size = vocabulary().at(stems, start)
        place_size = locator.place_at(words, start)
        key = gazetteer().key(" ".join(words[start : start + place_size]))
        if place_size >= size and _is_place(words, start, place_size, sense):
            size = place_size
            if placed:  # a second place is where the product goes: "transfer para Búzios"
                visits = token(Field.VISITS, key), locator.landmark(words[start : start + size])
                wish.required.append(any_of(locator.place(key), *visits))
                wish.anchors += visits
            else:
                places.append(locator.place(key))
        elif word == "ou" and wish.required:
            wishes.append(Wish())
            mood = ""
        elif word in _WITH or word in _WITHOUT:
            mood = word
        elif sense.role is Role.FILLER:
            pass
        elif mood in _WITHOUT:
            wish.refuse(sense)
            mood = ""
        elif _is_soft(sense, words[start + size :], wish.has_subject and not mood):
            wish.preferred.append(mentioned(sense.key))
        else:
            # "Vinho do Porto" is also any wine in Porto.
            or_else = token(Field.PLACE, key) if place_size == size else NOTHING
            before_of = not _OF.isdisjoint(words[start + size : start + size + 1])  # "casa de fado"
            wish.require(sense, mood in _WITH, before_of, or_else)
        start += size
    return [wish for wish in wishes if wish.required] or wishes, places


def _next_role(words: Sequence[str]) -> Role:
    return next((sense.role for sense in vocabulary().senses(words[:1])), Role.FILLER)


def _is_soft(sense: Sense, rest: Sequence[str], after_subject: bool) -> bool:
    return (
        sense.role is Role.SOFT
        or (sense.key in vocabulary().labels and _next_role(rest) is Role.OTHER)
        or (sense.key in vocabulary().stops and after_subject)
    )


def _is_place(words: Sequence[str], start: int, size: int, sense: Sense) -> bool:
    """Tell "barco no Rio" from "barco no rio Sena", and "em Bonito" from "passeio bonito"."""
    if gazetteer().is_unmistakable(" ".join(words[start : start + size])):
        return size > 1 or sense.role is Role.OTHER
    introduced = words[start - 1] in _AT if start else len(words) == size
    return introduced and _next_role(words[start + size :]) in (Role.FILLER, Role.SOFT)
