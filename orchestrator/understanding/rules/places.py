"""The places that Trip knows by name: the catalogue's, and well-known ones."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from orchestrator.text import fold
from orchestrator.understanding.rules.message import Message, Span
from orchestrator.understanding.rules.vocabulary import FIRST_NAMES, ORDINARY, table

_MOST_WORDS = 6
_DATA = table("places")


class Place(NamedTuple):
    name: str
    preposition: str | None = None
    country: bool = False
    ambiguous: bool = False


def key(name: str) -> str:
    return " ".join(re.findall(r"[^\W\d]+(?:['’][^\W\d]+)?|\d+", fold(name)))


def _well_known() -> Iterator[tuple[str, Place]]:
    ambiguous = set(_DATA["ambiguous"].split())
    for section in ("countries", "places"):
        for preposition, entries in _DATA[section].items():
            for entry in entries.split(","):
                names = entry.strip().split("=")
                for spelling in map(key, names):
                    country = section == "countries"
                    yield spelling, Place(names[0], preposition, country, spelling in ambiguous)


_WELL_KNOWN = dict(_well_known())
_SIGHTS = re.compile(
    rf"\b(?:{'|'.join(key(name) for name in _DATA['sights']['names'].split(','))})\b"
)


def names_a_sight(words: str, *, whole: bool = False) -> bool:
    return (_SIGHTS.fullmatch if whole else _SIGHTS.search)(words) is not None


class Places:
    def __init__(self, catalogue: Collection[str]) -> None:
        spellings = {key(name): name for name in catalogue}
        # Another name for a place leads to the catalogue's name for it.
        listed = {
            place.name: spellings[spelling]
            for spelling, place in _WELL_KNOWN.items()
            if spelling in spellings
        }
        self._places = {
            spelling: place._replace(
                name=spellings.get(spelling) or listed.get(place.name, place.name)
            )
            for spelling, place in _WELL_KNOWN.items()
        }
        for spelling, name in spellings.items():
            if spelling and spelling not in self._places:
                everyday = ORDINARY.issuperset(spelling.split()) or spelling in FIRST_NAMES
                self._places[spelling] = Place(name, ambiguous=everyday)
        self._first_words = {spelling.partition(" ")[0] for spelling in self._places}
        self._alike: dict[tuple[str, int], list[str]] = defaultdict(list)
        for spelling in self._places:
            self._alike[spelling[0], len(spelling)].append(spelling)

    def exactly(self, message: Message, span: Span) -> Place | None:
        return self._places.get(" ".join(message.plain[span.start : span.end]))

    def mentioned(self, message: Message) -> Iterator[tuple[Span, Place]]:
        """Each known name among the free words, taking the longest at each point."""
        after = 0
        for start, word in enumerate(message.plain):
            if start < after or word.partition(" ")[0] not in self._first_words:
                continue
            for end in range(min(len(message.plain), start + _MOST_WORDS), start, -1):
                place = self.exactly(message, Span(start, end))
                if place and all(map(message.is_free, range(start, end))):
                    yield Span(start, end), place
                    after = end
                    break

    def mistyped(self, spelling: str) -> Place | None:
        """The one place that is a slip of the finger away. Short names are too alike to tell."""
        if len(spelling) < 6 or spelling in self._places:
            return None
        sizes = range(len(spelling) - 1, len(spelling) + 2)
        choices = [name for size in sizes for name in self._alike.get((spelling[0], size), ())]
        near = process.extract(spelling, choices, scorer=OSA.distance, score_cutoff=1, limit=2)
        found = {self._places[name] for name, _, _ in near}
        return found.pop() if len(found) == 1 else None
