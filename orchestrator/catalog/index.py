"""The full-text index: what is recorded of each product, in SQLite FTS5.

Text is analysed here, so that the index holds only tokens whose first letter says where the
word was found. Products are numbered in catalogue order, which is the order of results.
"""

import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from enum import StrEnum
from functools import cache
from statistics import median_low

from orchestrator.catalog.places import bare, gazetteer, parts, spelling
from orchestrator.catalog.spelling import Speller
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
    r"|combin[ea] com|(?:antes|depois|longe) d[aeo]s?|se (?:avista|ve)|nao e)\b[^.;!,]*"
)
# "Veja o Davi" shows that sight, but "Veja os balões" is no balloon ride.
_WATCHED = re.compile(r"\b(?:veja|ver|vendo|observ[ae]\w*|admir[ae]\w*|fotograf[ae]r?)\b[^.;!,]*")
# What follows these words is not what the product is.
_AFTER_OPENING = re.compile(r"[.;:!,]|\b(?:com|inclu\w+|ver|vistas?|para|sem|nao)\b")
_FULL_STOP = re.compile(r"(?<=[\w)]{3})[.!?] ")  # not that of "Av. Paulista"
_SENTENCE = re.compile(r"[.;!)]|\((?!opcional|a parte|nao inclu\w+\))| - ")


class Field(StrEnum):
    NAME = "n"  # the name or type says it
    BROADER = "b"  # the name says "veleiro", so it is a "barco"
    SUMMARY = "s"  # the description's first sentence
    DESCRIPTION = "d"  # the rest, where much is mentioned in passing
    WITHOUT = "x"  # "sem fila"
    PLACE = "p"  # the destination is in this place
    VISITS = "v"  # the name mentions this place, as a day trip's does


def token(field: Field, key: str) -> str:
    return field + key.replace(" ", "")


def any_of(*expressions: str) -> str:
    return f"({' OR '.join(expressions)})"


def all_of(*expressions: str) -> str:
    return f"({' AND '.join(expressions)})"


def named(key: str) -> str:
    return any_of(token(Field.NAME, key), token(Field.BROADER, key))


def summarised(key: str) -> str:
    return any_of(named(key), token(Field.SUMMARY, key))


def mentioned(key: str) -> str:
    return any_of(summarised(key), token(Field.DESCRIPTION, key))


EVERYTHING = "all"
COUNTRY_UNKNOWN = "unknown"
KIND_UNSAID = "kindless"  # "London Eye" does not say what it is; "Museu do Prado" does
SEVERAL_DAYS = "several"
NOTHING = "zero"  # no product has this token


def _affirmed(folded: str) -> tuple[list[str], list[str]]:
    """The words of what a product has, and of what it says that it comes without."""
    text = _DENIED.sub("", folded)
    if _LEFT_OUT.search(text):
        text = ".".join(part for part in _SENTENCE.split(text) if not _LEFT_OUT.search(part))
    if "sem " not in text:
        return split(text), []
    return split(_WITHOUT.sub("", text)), split(" ".join(_WITHOUT.findall(text)))


class Index:
    def __init__(self, products: Sequence[Product]) -> None:
        self._products = products
        self._stems: set[str] = set()
        self.places: set[str] = set()
        self.place_names: dict[str, None] = {}
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        with self._database as database:
            database.execute(
                "CREATE VIRTUAL TABLE products USING fts5"
                "(tokens, content='', detail=none, columnsize=0, tokenize=ascii)"
            )
            database.executemany(
                "INSERT INTO products (rowid, tokens) VALUES (?, ?)", enumerate(self._documents())
            )
            database.execute("INSERT INTO products (products) VALUES ('optimize')")
        self.speller = Speller(self._stems)
        self.place_speller = Speller(self.places)
        self.place_phrases = Phrases(self.places)

    def first(self, count: int, *tiers: str) -> list[Product]:
        """The first products that match, those of an earlier tier ahead of the rest."""
        found: dict[int, None] = {}
        for tier in dict.fromkeys(tiers):
            rows = self._database.execute(
                "SELECT rowid FROM products WHERE products MATCH ? ORDER BY rowid LIMIT ?",
                (tier, count),
            )
            found |= {number: None for (number,) in rows}
            if len(found) >= count:
                break
        return [self._products[number] for number in found][:count]

    def close(self) -> None:
        self._database.close()

    def _documents(self) -> Iterator[str]:
        # Destinations, types and descriptions repeat.
        located, typed, described = cache(self._locate), cache(self._type), cache(self._describe)
        cheap = _cheaper_half(self._products)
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
                    EVERYTHING,
                    place_tokens,
                    *(token(Field.VISITS, key) for key in visits),
                    *_name_tokens(senses, subject),
                    *_tokens(self._senses(without), Field.WITHOUT),
                    token(Field.DESCRIPTION, CHEAP) if cheap(product) else "",
                    SEVERAL_DAYS if lasts_days(name) else "",
                    _opening_kind(product.description) if unsaid else "",
                    KIND_UNSAID if unsaid else "",
                    self._mentions(aside, Field.DESCRIPTION) if aside else "",
                    typed(product.type),
                    described(product.description),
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

    def _describe(self, text: str) -> str:
        sentences = _FULL_STOP.split(fold(text), maxsplit=1)
        return " ".join(map(self._mentions, sentences, (Field.SUMMARY, Field.DESCRIPTION)))

    def _mentions(self, folded: str, field: Field) -> str:
        here = _ELSEWHERE.sub("", folded)
        words, without = _affirmed(_WATCHED.sub("", here))
        watched = self._senses(split(" ".join(_WATCHED.findall(here))))
        return " ".join(
            (
                *_tokens(self._senses(words), field, field),
                *_tokens((s for s in watched if s.role is not Role.KIND), field),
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
