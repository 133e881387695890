"""The full-text index: what is recorded of each product, in SQLite FTS5.

Text is analysed here, so that the index holds only tokens whose first letter says where the
word was found. Products are numbered in catalogue order, which is the order of results.
"""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import cache

from orchestrator.catalog.places import gazetteer, parts, spelling
from orchestrator.catalog.spelling import Speller
from orchestrator.catalog.words import Phrases, split, stem, vocabulary
from orchestrator.text import fold
from states.products import Product

# "Sem fila" denies one thing; "não inclui guia, almoço ou transfer" denies the whole list.
_WITHOUT = re.compile(r"\bsem (.*?)(?=[,.;:!()]| com | e | - |$)")
_DENIED = re.compile(
    r"\b(?:nao (?:inclui|possui|tem|oferece|ha)\w*|exceto|exclui\w*)\b[^.;!)]*"
    r"|\bnao inclu\w+ ?:[^.!)]*"
)
_LEFT_OUT = re.compile(r"\b(nao (\w+ )?inclu\w+|a parte|opciona(l|is)|por conta d\w+)\b")
_SENTENCE = re.compile(r"[.;!()]| - ")


class Field(StrEnum):
    NAME = "n"  # the name or type says it
    BROADER = "b"  # the name says "veleiro", so it is a "barco"
    DESCRIPTION = "d"
    WITHOUT = "x"  # "sem fila"
    PLACE = "p"  # the destination is in this place
    VISITS = "v"  # the name mentions this place, as a day trip's does


def token(field: Field, key: str) -> str:
    return field + key.replace(" ", "")


def any_of(*expressions: str) -> str:
    return f"({' OR '.join(expressions)})"


def all_of(*expressions: str) -> str:
    return f"({' AND '.join(expressions)})"


EVERYTHING = "all"
NOTHING = "zero"  # no product has this token


def _affirmed(text: str) -> tuple[list[str], list[str]]:
    """The words of what a product has, and of what it says that it comes without."""
    text = _DENIED.sub("", fold(text))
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
        self.place_phrases = Phrases(dict.fromkeys(self.places))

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
        located, describe = cache(self._locate), cache(self._describe)
        for product in self._products:
            places, place_tokens = located(product.destination)
            words, without = _affirmed(product.name)
            words, visits = _without_own_place(words, places)
            yield " ".join(
                (
                    EVERYTHING,
                    place_tokens,
                    *(token(Field.VISITS, key) for key in visits),
                    *self._tokens(words, Field.NAME, Field.BROADER),
                    *self._tokens(without, Field.WITHOUT),
                    describe(product.type, Field.NAME, Field.BROADER),
                    describe(product.description, Field.DESCRIPTION, Field.DESCRIPTION),
                )
            )

    def _locate(self, destination: str) -> tuple[set[str], str]:
        places = gazetteer().covering(destination)
        self.places |= places
        self.place_names |= {name: None for name in parts(destination) if len(spelling(name)) > 2}
        return places, " ".join(token(Field.PLACE, key) for key in places)

    def _describe(self, text: str, field: Field, broader: Field) -> str:
        words, without = _affirmed(text)
        return " ".join(
            (*self._tokens(words, field, broader), *self._tokens(without, Field.WITHOUT))
        )

    def _tokens(self, words: list[str], field: Field, broader: Field | None = None) -> list[str]:
        self._stems.update(map(stem, words))
        tokens = []
        for sense in vocabulary().senses(words):
            tokens.append(field + sense.key)
            if broader and sense.broader:
                tokens += [broader + key for key in sense.broader]
        return tokens


def _without_own_place(words: list[str], own: set[str]) -> tuple[list[str], list[str]]:
    """A name's words, less its destination ("Porto Seguro" sells no "seguro"), and the other
    places of the same country that it names."""
    known = gazetteer()
    kept, visits = [], []
    position = 0
    while position < len(words):
        size = known.phrases.at(words, position)
        phrase = words[position : position + (size or 1)]
        position += len(phrase)
        if size and (name := " ".join(phrase)) not in known.also_words:
            key = known.keys[name]
            if key in own:
                continue
            if known.around(key) & known.countries & own:
                visits.append(key)
        kept += phrase
    return kept, visits
