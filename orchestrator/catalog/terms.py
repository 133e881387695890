"""What the customer's words for a product require of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import dropwhile

from orchestrator.catalog.index import Index
from orchestrator.catalog.locator import MOST_WORDS, Locator
from orchestrator.catalog.meanings import meanings
from orchestrator.catalog.places import gazetteer
from orchestrator.catalog.tokens import (
    EVERYTHING,
    KIND_UNSAID,
    NOTHING,
    SEVERAL_DAYS,
    Expression,
    Field,
    Scores,
    all_of,
    any_of,
    but_not,
    mentioned,
    named,
    summarised,
    token,
)
from orchestrator.catalog.words import Role, Sense, lasts_days, split, stem, vocabulary

_WITH = frozenset(("com", "con", "with", "incluindo", "inclua"))
_WITHOUT = frozenset(("sem", "sin", "without", "nao", "exceto", "nem"))
_OF = frozenset(("de", "do", "da", "dos", "das", "del", "of"))
_AT = frozenset(("em", "no", "na", "para", "pra", "pro", "pelo", "ao", "en", "in"))
_VERY = frozenset(("bem", "muito", "super", "mais", "bastante", "meio", "tao", "mega"))
_OUTINGS = frozenset(("passeio", "tour", "experiencia", "atividade", "programa", "coisa", "algo"))
_PRAISE = re.compile(r"...(?:ante|ente|oso|ud[oa]|avel|ivel|issim[oa]|errim[oa]|dora?)$")


@dataclass
class Wish:
    """One thing that the customer wants, as index expressions."""

    required: list[Expression] = field(default_factory=list)
    described: list[Expression] = field(default_factory=list)  # the same, trusting the description
    anchors: list[Expression] = field(default_factory=list)  # the name must match one of these
    literal: list[Expression] = field(default_factory=list)  # the terms, with no widening
    preferred: list[Expression] = field(default_factory=list)
    refused: list[Expression] = field(default_factory=list)
    firm: list[Expression] = field(default_factory=list)  # required of a loose match too
    sight: list[Expression] = field(default_factory=list)  # the words of a sight's name
    subject: Sense | None = None  # the term that says what the product is
    implied: Sense | None = None
    has_label: bool = False

    def by_name(self) -> Expression:
        fits = self._all_of(*self.required)
        return all_of(fits, any_of(*self.anchors)) if self.literal else fits

    def allowed(self) -> Expression:
        """What the request does not rule out, however loosely its words are matched."""
        return self._all_of(*self.firm)

    def bonus(self, index: Index) -> Scores:
        """For a product that uses the customer's own word, and for one that has a preference."""
        own = index.mask(all_of(*self.literal))
        return 0.2 * own + 0.1 * index.mask(any_of(*self.preferred))

    def by_description(self, at_sight: bool) -> Expression:
        """A description can vouch for a sight, or for a detail, but not for a kind alone."""
        trusted = at_sight or self.sight or (self.subject is None and not self.has_label)
        return self._all_of(*self.described) if trusted else NOTHING

    def _all_of(self, *expressions: Expression) -> Expression:
        fits = all_of(EVERYTHING, *expressions)
        return but_not(fits, any_of(*self.refused))

    def demand(self, expression: Expression, described: Expression | None = None) -> None:
        self.required.append(expression)
        self.described.append(described or expression)

    def require(self, sense: Sense, is_detail: bool, place: str | None) -> None:
        """ "Vinho do Porto" is also any wine in that `place`."""
        strictly = any_of(named(sense.key), place or NOTHING)
        if is_detail:
            self.demand(any_of(mentioned(sense.key), strictly))
        elif sense.key in vocabulary().extras:
            self.demand(strictly)
        else:
            self.demand(strictly, any_of(summarised(sense.key), strictly))
        if others := vocabulary().needs.get(sense.key):
            self.firm.append(any_of(mentioned(sense.key), *(token(Field.NAME, k) for k in others)))
        if not is_detail:
            self.subject = self.subject or sense
        if sense.role is Role.OTHER and not place:
            self.sight.append(named(sense.key))
        self._note(sense, strictly)

    def label(self, sense: Sense) -> None:
        """ "Estádio" in "estádio Camp Nou": the name may leave it out, but not contradict it."""
        self.has_label = True
        self.demand(any_of(mentioned(sense.key), KIND_UNSAID))
        self._note(sense, named(sense.key))

    def settle(self) -> None:
        """A product that names the sight need not say "ingresso"; one that only passes it must."""
        if self.implied and self.required:
            self.preferred.append(mentioned(self.implied.key))
            self.described.append(named(self.implied.key))
        elif self.implied:  # "ingressos em Paris"
            self.require(self.implied, is_detail=True, place=None)

    def _note(self, sense: Sense, anchor: Expression) -> None:
        self.anchors.append(anchor)
        self.literal.append(token(Field.NAME, sense.key))
        self.preferred += map(mentioned, sense.broader)  # makes a better alternative

    def refuse(self, sense: Sense) -> None:
        self.preferred.append(token(Field.WITHOUT, sense.key))
        if sense.role is not Role.SOFT:
            self.refused.append(named(sense.key))


def read_terms(terms: str, locator: Locator, placed: bool) -> tuple[list[Wish], list[Expression]]:
    """A wish for each side of an "ou" and, unless already `placed`, the places in the terms."""
    typed = split(terms)
    if len(typed) > MOST_WORDS:
        return [Wish(required=[NOTHING], described=[NOTHING])], []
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
                wish.demand(any_of(locator.place(key), *visits))
                wish.firm.append(any_of(wish.required[-1], mentioned(sense.key)))
                wish.anchors += visits
            else:
                places.append(locator.place(key))
        elif word == "ou" and (wish.required or wish.implied):
            wishes.append(Wish())
            mood = ""
        elif word in _WITH or word in _WITHOUT:
            mood = word
        elif sense.role is Role.FILLER or (mood in _WITHOUT and sense.key in meanings().chatter):
            pass  # "sem precisar esquiar"
        elif mood in _WITHOUT:
            wish.refuse(sense)
            mood = ""
        elif _is_soft(sense, words[:start], wish.subject if not mood else None):
            wish.preferred.append(mentioned(sense.key))
            if wish.subject and lasts_days(" ".join(words[start : start + 2])):
                wish.demand(SEVERAL_DAYS)
                wish.firm.append(SEVERAL_DAYS)
        elif sense.key in vocabulary().implied:
            wish.implied = sense
        elif _is_setting(sense, words[start + size :], wish.subject):
            wish.preferred.append(mentioned(sense.key))
        elif not mood and _is_label(sense, words[start + size :], wish.subject):
            wish.label(sense)
        else:
            place = token(Field.PLACE, key) if place_size == size else None
            detail = _is_detail(sense, words[:start], wish.subject) or bool(mood and wish.required)
            wish.require(sense, detail, place)
        start += size
    for wish in wishes:
        wish.settle()
    return [wish for wish in wishes if wish.required] or wishes, places


def _next_role(words: Sequence[str]) -> Role:
    return next((sense.role for sense in vocabulary().senses(words[:1])), Role.FILLER)


def _is_soft(sense: Sense, before: Sequence[str], subject: Sense | None) -> bool:
    if sense.role is Role.SOFT or (subject and sense.key in vocabulary().stops):
        return True
    if sense.role is not Role.OTHER or not before or sense.key in vocabulary().speller:
        return False
    # An adjective that no list holds: "bem raiz", "passeio eletrizante". Not "Lagoa Formosa".
    before = before[:-1] if before[-1] == "e" and len(before) > 1 else before
    last = vocabulary().at([stem(before[-1])], 0)[0]
    follows_noun = last.role in (Role.KIND, Role.SOFT) or last.key in _OUTINGS
    return before[-1] in _VERY or (
        follows_noun and last.key not in vocabulary().labels and bool(_PRAISE.search(sense.key))
    )


def _name_follows(rest: Sequence[str]) -> bool:
    """As in "parque Güell" and "show do Rei Leão". "Show no Maracanã" is something else."""
    name = list(dropwhile(lambda word: word in _OF or word in ("o", "a", "the"), rest))
    senses = vocabulary().senses(name) if _next_role(name) is not Role.FILLER else ()
    return next((s.role for s in senses if s.role is not Role.SOFT), None) is Role.OTHER


def _is_setting(sense: Sense, rest: Sequence[str], subject: Sense | None) -> bool:
    """The "rio" of "rio Sena", or the "parque" of "bicicleta no parque Ibirapuera"."""
    known = vocabulary()
    is_listed = sense.key in known.settings or (subject is not None and sense.key in known.labels)
    return is_listed and _name_follows(rest)


def _is_label(sense: Sense, rest: Sequence[str], subject: Sense | None) -> bool:
    """Whether the word only says what a named sight is."""
    is_listed = sense.key in vocabulary().labels
    if subject:
        return is_listed and subject.role is Role.OTHER
    before_of = not _OF.isdisjoint(rest[:1])
    return (is_listed or (before_of and sense.role is Role.OTHER)) and _name_follows(rest)


def _is_detail(sense: Sense, before: Sequence[str], subject: Sense | None) -> bool:
    if sense.key in vocabulary().details:
        return True
    return subject is not None and (sense.role is Role.OTHER or before[-1] in _OF)


def _is_place(words: Sequence[str], start: int, size: int, sense: Sense) -> bool:
    """Tell "barco no Rio" from "no Rio da Prata", and "em Bonito" from "passeio bonito"."""
    name = " ".join(words[start : start + size])
    if gazetteer().is_unmistakable(name) and (size > 1 or not meanings().knows(name)):
        return size > 1 or sense.role is Role.OTHER
    if len(name) <= 2 and meanings().knows(name):  # "em pé" is not in Pernambuco
        return False
    introduced = words[start - 1] in _AT - {"pelo"} if start else len(words) == size
    rest = words[start + size :]
    ends_here = _next_role(rest) in (Role.FILLER, Role.SOFT)
    return introduced and ends_here and not (rest and rest[0] in _OF and _name_follows(rest))
