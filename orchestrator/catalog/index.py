"""The index: for each token, the products that have it, numbered in catalogue order."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cache
from statistics import median_low

import numpy as np

from orchestrator.catalog.associations import associations
from orchestrator.catalog.places import bare, gazetteer, parts, spelling
from orchestrator.catalog.spelling import Speller
from orchestrator.catalog.tokens import (
    COUNTRY_UNKNOWN,
    EVERYTHING,
    KIND_UNSAID,
    SEVERAL_DAYS,
    Expression,
    Field,
    Mask,
    token,
)
from orchestrator.catalog.words import (
    CHEAP,
    Phrases,
    Role,
    Sense,
    lasts_days,
    split,
    stem,
    vocabulary,
)
from orchestrator.text import fold
from states.products import Product

# "Sem fila" denies one thing; "não inclui guia, almoço ou transfer" denies the whole list.
_WITHOUT = re.compile(r"\bsem (.*?)(?=[,.;:!()]| com | e | - |$)")
_DENIED = re.compile(
    r"\b(?:nao (?:inclui|possui|tem|oferece|ha)\w*|exceto|exclui\w*)\b[^.;!)]*"
    r"|\bnao inclu\w+ ?:[^.!)]*"
)
_LEFT_OUT = re.compile(r"\b(nao (\w+ )?inclu\w+|a parte|opciona(l|is)|por conta d\w+)\b")
# In a name, these are extras: "Jantar com vista para os balões" is no balloon ride.
_ASIDE = re.compile(r"\b(?:com|inclui|incluindo) (?:vista|transfer|tran?slado|transporte)\b.*")
# In a description, what is seen from afar or only marks the meeting point.
_ELSEWHERE = re.compile(
    r"\b(?:vistas? (?:\w+ )?(?:para|d[aeo]s?|sobre)|perto d[aeo]s?|proxim[oa]s? (?:ao?|d[aeo])s?"
    r"|em frente|ao lado|ponto de encontro|encontro (?:em|n[ao])|(?:saida|saindo|partida) d[aeo]s?"
    r"|quem gost\w+ d[ao]s?|combin[ea] com|(?:antes|depois|longe) d[aeo]s?"
    r"|se (?:avista|ve)|nao e)\b[^.;!,]*"
    r"|\b(?:baloes|helicopteros|avioes|navios|trens)\b"  # nobody rides in several
)
# "Veja o Davi" shows that sight, but "Veja os balões" is no balloon ride.
_WATCHED = re.compile(r"\b(?:veja|ver|vendo|observ[ae]\w*|admir[ae]\w*|fotograf[ae]r?)\b[^.;!,]*")
# What follows these words is not what the product is.
_AFTER_OPENING = re.compile(r"[.;:!,]|\b(?:com|inclu\w+|ver|vistas?|para|sem|nao)\b")
_COMES_WITH = re.compile(r"\b(?:com|inclui|incluindo)\b[^.;!]*|[^.;!,]* inclu(?:s|id)[oa]s?\b")
_FULL_STOP = re.compile(r"(?<=[\w)]{3})[.!?] ")  # not that of "Av. Paulista"
_SENTENCE = re.compile(r"[.;!)]|\((?!opcional|a parte|nao inclu\w+\))| - ")
_OF_PLACES = (Field.PLACE, Field.VISITS, "@")


def _kept(folded: str) -> str:
    """A text less what it says is not included."""
    text = _DENIED.sub("", folded)
    if _LEFT_OUT.search(text):
        text = ".".join(part for part in _SENTENCE.split(text) if not _LEFT_OUT.search(part))
    return text


def _affirmed(folded: str) -> tuple[list[str], list[str]]:
    """The words of what a product has, and of what it says that it comes without."""
    text = _kept(folded)
    if "sem " not in text:
        return split(text), []
    return split(_WITHOUT.sub("", text)), split(" ".join(_WITHOUT.findall(text)))


def starts_at(place: str) -> str:
    """The token of a product whose meeting point is in this place."""
    return "@" + place.replace(" ", "")


def _places_in(text: str) -> str:
    known, words = gazetteer(), split(text)
    found = (" ".join(words[at : at + known.phrases.at(words, at)]) for at in range(len(words)))
    return " ".join(starts_at(known.keys[name]) for name in found if name)


class Index:
    def __init__(self, products: Sequence[Product]) -> None:
        self._products = products
        self._stems: set[str] = set()
        self.places: set[str] = set()
        self.place_names: dict[str, None] = {}
        numbers: dict[str, list[int]] = defaultdict(list)
        for number, tokens in enumerate(self._documents()):
            for each in set(tokens.split()):
                numbers[each].append(number)
        self.size = len(products)
        self.postings = {each: np.array(found, dtype=np.int32) for each, found in numbers.items()}
        self.by_form: dict[str, list[str]] = defaultdict(list)
        self.keys = {each[1:] for each in numbers if each[0] not in _OF_PLACES}
        for key in self.keys:
            self.by_form[associations().form(key)].append(key)
        self.speller = Speller(self._stems)
        self.place_speller = Speller(self.places)
        self.nicknames = _nicknames(self.place_names)
        self.place_phrases = Phrases(self.places)

    def mask(self, expression: Expression) -> Mask:
        if expression == EVERYTHING:
            return np.ones(self.size, dtype=bool)
        kind, parts = ("any", (expression,)) if isinstance(expression, str) else expression
        if kind == "but":
            return self.mask(parts[0]) & ~self.mask(parts[1])
        mask = np.full(self.size, kind == "all")
        for part in parts:
            if kind == "all":
                mask &= self.mask(part)
            elif not isinstance(part, str) or part == EVERYTHING:
                mask |= self.mask(part)
            elif part in self.postings:
                mask[self.postings[part]] = True
        return mask

    def _documents(self) -> Iterator[str]:
        # Destinations, types and descriptions repeat.
        located, typed, described = cache(self._locate), cache(self._type), cache(self._describe)
        tagged, listing = cache(self._tags), cache(self._inclusions)
        cheap, met_at = _cheaper_half(self._products), cache(_places_in)
        for product in self._products:
            places, phrases, place_tokens = located(product.destination)
            name = fold(product.name)
            aside = "".join(_ASIDE.findall(name))
            words, without = _affirmed(name.removesuffix(aside))
            words, visits = _without_own_place(words, places, phrases)
            senses = self._senses(words)
            subject = _subject(senses)
            unsaid = subject is None or subject.role is not Role.KIND
            yield " ".join(
                (
                    place_tokens,
                    *(token(Field.VISITS, key) for key in visits),
                    met_at(product.facts.meeting_point),
                    *_name_tokens(senses, subject),
                    *_tokens(self._senses(without), Field.WITHOUT),
                    token(Field.DESCRIPTION, CHEAP) if cheap(product) else "",
                    SEVERAL_DAYS if lasts_days(name) else "",
                    _opening_kind(product.description) if unsaid else "",
                    KIND_UNSAID if unsaid else "",
                    self._mentions(aside, Field.DESCRIPTION) if aside else "",
                    typed(product.type),
                    described(product.description),
                    tagged(product.facts.tags),
                    listing(product.facts.includes, product.facts.excludes),
                    self._comes_with(name),
                    "" if product.facts.includes else self._comes_with(fold(product.description)),
                )
            )

    def _locate(self, destination: str) -> tuple[set[str], Phrases, str]:
        places = gazetteer().covering(destination)
        self.places |= places
        self.place_names |= {name: None for name in parts(destination) if len(spelling(name)) > 2}
        tokens = [token(Field.PLACE, key) for key in places]
        if places.isdisjoint(gazetteer().countries):
            tokens.append(COUNTRY_UNKNOWN)
        return places, Phrases(places), " ".join(tokens)

    def _type(self, text: str) -> str:
        words, _ = _affirmed(fold(text))
        return " ".join(_tokens(self._senses(words), Field.NAME, Field.BROADER))

    def _tags(self, text: str) -> str:
        tags = (self._senses(split(tag)) for tag in text.split(","))
        return " ".join(each for senses in tags for each in _tokens(senses, Field.TAG, Field.TAG))

    def _inclusions(self, includes: str, excludes: str) -> str:
        has, lacks = map(self._senses, _affirmed(fold(includes)))
        lacks += self._senses(split(excludes))
        tokens = (*_tokens(has, Field.LISTED), *_tokens(has, Field.INCLUDED))
        return " ".join((*tokens, *_tokens(lacks, Field.WITHOUT)))

    def _comes_with(self, folded: str) -> str:
        if "com " not in folded and "inclu" not in folded:
            return ""
        words, _ = _affirmed(".".join(_COMES_WITH.findall(_kept(_ELSEWHERE.sub("", folded)))))
        return " ".join(_tokens(self._senses(words), Field.INCLUDED))

    def _describe(self, text: str) -> str:
        sentences = _FULL_STOP.split(fold(text), maxsplit=1)
        return " ".join(map(self._mentions, sentences, (Field.SUMMARY, Field.DESCRIPTION)))

    def _mentions(self, folded: str, field: Field) -> str:
        here = _ELSEWHERE.sub("", folded)
        words, without = _affirmed(_WATCHED.sub("", here))
        watched = self._senses(split(" ".join(_WATCHED.findall(here))))
        passed = self._senses(split(" ".join(_ELSEWHERE.findall(folded)))) if here != folded else []
        return " ".join(
            (
                *_tokens(self._senses(words), field, field),
                *_tokens((s for s in watched if s.role is not Role.KIND), field),
                *_tokens((*watched, *passed), Field.SEEN),
                *_tokens(self._senses(without), Field.WITHOUT),
                SEVERAL_DAYS if lasts_days(folded) else "",
            )
        )

    def _senses(self, words: list[str]) -> list[Sense]:
        if not words:
            return []
        self._stems.update(map(stem, words))
        return list(vocabulary().senses(words))


def _tokens(senses: Iterable[Sense], field: Field, broader: Field | None = None) -> list[str]:
    tokens = []
    for sense in senses:
        tokens.append(field + sense.key)
        if broader and sense.broader:
            tokens += [broader + key for key in sense.broader]
    return tokens


def _subject(senses: Iterable[Sense]) -> Sense | None:
    """The first word that can say what a product is."""
    details = vocabulary().details
    return next((s for s in senses if s.role is not Role.SOFT and s.key not in details), None)


def _name_tokens(senses: Sequence[Sense], subject: Sense | None) -> list[str]:
    """ "Traslado aeroporto - hotel" stops at a hotel, and sells none."""
    stops = vocabulary().stops
    passed = [s for s in senses if s.key in stops and s.role is Role.KIND]
    if not passed or subject in passed:
        return _tokens(senses, Field.NAME, Field.BROADER)
    sold = (sense for sense in senses if sense not in passed)
    return _tokens(sold, Field.NAME, Field.BROADER) + _tokens(passed, Field.DESCRIPTION)


def _opening_kind(description: str) -> str:
    """A description that opens with "Passeio de barco" says what "Macuco Safari" is."""
    words = split(_AFTER_OPENING.split(fold(description[:80]), maxsplit=1)[0])
    sense = _subject(vocabulary().senses(words))
    if sense and sense.role is Role.OTHER and words[1:2] == ["de"]:  # "Saia de barco"
        sense = _subject(vocabulary().senses(words[2:]))
    if sense is None or sense.role is not Role.KIND or sense.key in vocabulary().extras:
        return ""
    return " ".join(_tokens([sense], Field.BROADER, Field.BROADER))


def _nicknames(names: Iterable[str]) -> dict[str, str]:
    """The start or end of a destination's name, where it can mean no other: "Alto Paraíso"."""
    known, owners = gazetteer(), defaultdict[str, set[str]](set)
    for name in names:
        words = spelling(name).split()
        for cut in range(1, len(words)):
            for part in (words[:cut], words[cut:]):
                if len(part[0]) > 2 < len(part[-1]) and not known.generic.issuperset(part):
                    owners[" ".join(part)].add(known.key(name))
    return {
        part: keys.pop()
        for part, keys in owners.items()
        if len(keys) == 1 and part not in known.keys
        if vocabulary().at([stem(part)], 0)[0].role is not Role.SOFT  # "em janeiro" is not Rio
    }


def _cheaper_half(products: Sequence[Product]) -> Callable[[Product], bool]:
    """Among those of the same destination and currency."""
    prices: dict[tuple[str, str], list[Decimal]] = {}
    for product in products:
        if product.price is not None:
            prices.setdefault((product.destination, product.currency), []).append(product.price)
    middle = {group: median_low(amounts) for group, amounts in prices.items()}
    return lambda p: p.price is not None and p.price <= middle[p.destination, p.currency]


def _without_own_place(
    words: list[str], own: set[str], own_phrases: Phrases
) -> tuple[list[str], list[str]]:
    """A name's words, less its destination ("Porto Seguro" sells no "seguro"), and the other
    places of the same country that it names."""
    known = gazetteer()
    kept, visits = [], []
    start = 0
    while start < len(words):
        size = max(known.phrases.at(words, start), own_phrases.at(words, start))
        phrase = words[start : start + (size or 1)]
        start += len(phrase)
        if size:
            name = " ".join(phrase)
            if name in own and name == bare(name):
                continue
            key = known.keys.get(name, name)
            near = key not in own and known.around(key) & known.countries & own
            if near and known.is_unmistakable(name):
                visits.append(key)
        kept += phrase
    return kept, visits
