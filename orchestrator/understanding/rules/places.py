"""The places that Trip knows by name: the gazetteer's and the catalogue's."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from orchestrator.catalog.places import Place, gazetteer
from orchestrator.catalog.words import split
from orchestrator.understanding.rules.message import Span
from orchestrator.understanding.rules.names import capitalised
from orchestrator.understanding.rules.spelling import KNOWN
from orchestrator.understanding.rules.vocabulary import FIRST_NAMES

MOST_WORDS = 7


def key(name: str) -> str:
    return " ".join(split(name))


class Names:
    """Finds names in a row of words. `kinds` says of each: "place", "town" or "sight"."""

    def __init__(self, kinds: Mapping[str, str]) -> None:
        self.kinds = kinds
        split_up = (name.split() for name in kinds)
        self._beginnings = {" ".join(words[:n]) for words in split_up for n in range(1, len(words))}

    def find(self, words: Sequence[str]) -> Iterator[tuple[Span, str]]:
        """The longest name at each point, with its kind."""
        start = 0
        while start < len(words):
            found, name = None, ""
            for end in range(start + 1, min(len(words), start + MOST_WORDS) + 1):
                name = f"{name} {words[end - 1]}".lstrip().replace("'", " ")
                if name in self.kinds:
                    found = Span(start, end), self.kinds[name]
                if name not in self._beginnings:
                    break
            if found:
                yield found
            start = found[0].end if found else start + 1


@cache
def _gazetteers_names() -> Names:
    known = gazetteer()
    towns, sights = dict.fromkeys(known.towns, "town"), dict.fromkeys(known.sights, "sight")
    return Names(towns | sights | dict.fromkeys(known.named, "place"))


def listed_names(words: Sequence[str]) -> Iterator[tuple[Span, str]]:
    return _gazetteers_names().find(words)


def listed_places(words: Sequence[str]) -> Iterator[Span]:
    """Neither sights nor small towns, whose names are often everyday words."""
    return (span for span, kind in listed_names(words) if kind == "place")


class Places:
    """`catalogue` holds the shop's destinations, whose spelling wins over any other."""

    def __init__(self, catalogue: Collection[str]) -> None:
        known = gazetteer().named
        spellings = {key(name): name for name in catalogue if key(name)}
        renamed = {known[each].name: name for each, name in spellings.items() if each in known}
        self._named = {
            each: place._replace(name=spellings.get(each) or renamed.get(place.name, place.name))
            for each, place in known.items()
        }
        for each, name in spellings.items():
            everyday = KNOWN.issuperset(each.split()) or each in FIRST_NAMES
            self._named.setdefault(each, Place(name, None, wide=False, ambiguous=everyday))
        self.names = Names({**_gazetteers_names().kinds, **dict.fromkeys(spellings, "place")})
        self._alike: dict[tuple[str, int], list[str]] = defaultdict(list)
        for each in self._named:
            self._alike[each[0], len(each)].append(each)

    def named(self, typed: str) -> Place | None:
        """The place of that very name. "Poá" is a town, although "POA" is Porto Alegre."""
        spelling = key(typed)
        place = self._named.get(spelling)
        if spelling in gazetteer().towns and not (place and key(place.name) == spelling):
            if place and (typed.isascii() and (len(spelling) <= 3 or " " in spelling)):
                return place._replace(ambiguous=True)
            everyday = KNOWN.issuperset(spelling.split()) or spelling in FIRST_NAMES
            return Place(capitalised(typed), None, wide=False, ambiguous=everyday)
        return place

    def mistyped(self, typed: str) -> Place | None:
        """The one place that is a slip of the finger away. Short names are too alike to tell."""
        spelling = key(typed)
        if len(spelling) < 5 or gazetteer().words.issuperset(spelling.split()):
            return None
        sizes = range(len(spelling) - 1, len(spelling) + 2)
        choices = [name for size in sizes for name in self._alike.get((spelling[0], size), ())]
        near = process.extract(spelling, choices, scorer=OSA.distance, score_cutoff=1)
        found = {self._named[name] for name, _, _ in near}
        return found.pop() if len(found) == 1 else None
