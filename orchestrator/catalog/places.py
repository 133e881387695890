"""Place names: their other spellings, and what lies within what."""

import re
from collections.abc import Mapping
from functools import cache, cached_property
from itertools import chain
from typing import Any, NamedTuple

from orchestrator.catalog.spelling import Speller
from orchestrator.catalog.words import Phrases, listed, load_data, split
from orchestrator.packaged import read_text

_SEPARATOR = re.compile(r"[,;/|()>]|\s[-–—]\s|-(?=[A-Z]{2}$)")
_KIND_OF_PLACE = re.compile(
    r"^(cidade|ilhas?|regiao|centro|estado|praias?|arredores|deserto|norte|sul) d[eoa]s? "
)
_ARTICLES = frozenset(("a", "o", "as", "os", "em", "na", "no", "nas", "nos"))


def parts(destination: str) -> list[str]:
    """The places in "Paris, França" or "Gramado - RS"."""
    return [part.strip() for part in _SEPARATOR.split(destination) if split(part)]


def spelling(name: str) -> str:
    words = split(name)
    return " ".join(words[1:] if len(words) > 1 and words[0] in _ARTICLES else words)


def bare(key: str) -> str:
    """Such as "capri" for "ilha de capri"."""
    return _KIND_OF_PLACE.sub("", key)


def _plain(name: str) -> str:
    return " ".join(split(name))


class Place(NamedTuple):
    name: str  # the usual spelling
    preposition: str | None
    wide: bool  # holds many destinations, as a continent, a country or a state does
    ambiguous: bool  # the spelling that was looked up is also a word or a person's name


class Gazetteer:
    """A place's key is its usual spelling, in lower case and without accents."""

    def __init__(self, data: Mapping[str, Any]) -> None:
        within = {wide: listed(members) for wide, members in data["within"].items()}
        countries = [name for area in data["continents"] for name in within[area]]
        wide = {*data["continents"], *countries, *listed(data["wide"])}
        wide -= set(listed(data["also_cities"]))
        prepositions = {
            name: word for word, names in data["prepositions"].items() for name in listed(names)
        }
        spellings = {names[0]: names for names in map(listed, data["aliases"])}
        self._also_words = frozenset(map(_plain, listed(data["also_words"])))
        self._also_states = frozenset(map(_plain, listed(data["also_states"])))
        also_names = frozenset(map(_plain, listed(data["also_names"])))
        self.generic = frozenset(map(_plain, listed(data["generic"])))
        self.sights = frozenset(map(_plain, listed(data["sights"])))

        self.named: dict[str, Place] = {}  # by every spelling
        self.keys: dict[str, str] = {}  # likewise, for the places that the search can locate
        located = dict.fromkeys(chain(within, *within.values()))
        for name in chain(located, listed(data["borderless"])):
            written = [_plain(each) for each in spellings.get(name, [name])]
            for each in written:
                ambiguous = each in also_names or not self.is_unmistakable(each)
                self.named[each] = Place(
                    name, prepositions.get(name, "em"), name in wide, ambiguous
                )
            if name in located:
                self.keys |= dict.fromkeys(written, written[0])
        for name, others in data["searched_as"].items():
            self.keys |= dict.fromkeys(map(_plain, listed(others)), self.key(name))

        self._parents: dict[str, list[str]] = {}
        for name, members in within.items():
            parent = self.key(name)
            for key in map(self.key, members):
                if key != parent:  # Manhattan is searched as Nova York
                    self._parents.setdefault(key, []).append(parent)
        self.countries = frozenset(map(self.key, countries))
        self.phrases = Phrases(self.keys)

    @cached_property
    def towns(self) -> frozenset[str]:
        """Brazil's municipalities."""
        lines = read_text(__package__, "towns.txt").splitlines()
        return frozenset(line for line in lines if not line.startswith("#"))

    @cached_property
    def words(self) -> frozenset[str]:
        """Those in the name of any place or town, which are therefore no typos."""
        return frozenset(" ".join(chain(self.keys, self.named, self.towns)).split())

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.keys)

    @cached_property
    def word_speller(self) -> Speller:
        return Speller(word for name in self.keys for word in name.split())

    def key(self, name: str) -> str:
        return self.keys.get(plain := spelling(name), plain)

    def is_unmistakable(self, name: str) -> bool:
        """Whether the name means a place wherever it appears."""
        return len(name) > 2 and name not in self._also_words

    def around(self, key: str) -> set[str]:
        """The place and all that hold it."""
        return {key}.union(*map(self.around, self._parents.get(key, ())))

    def covering(self, destination: str) -> set[str]:
        """Every place that a catalogue's destination is in."""
        named: list[str] = []
        for part in parts(destination):
            key = self.key(part)
            if named and key in self._also_states and (len(part) == 2 or named[0] in self.keys):
                named += self.around(key) - {key}  # "Paraty, RJ" is not in the city of Rio
            else:
                named += [key] if key in self.keys else [key, self.key(bare(key))]
        # "Lisboa e Sintra" is in both; "Trinidad e Tobago" is in neither half.
        for halves in [key.split(" e ") for key in named if key not in self.keys]:
            named += [self.keys[half] for half in halves if half in self.keys]
        stated = self.countries.intersection(named)
        keys = set(named)
        for key in named:
            around = self.around(key)
            if not stated or around & stated:  # "Córdoba, Espanha" is not in Argentina
                keys |= around
        return keys


@cache
def gazetteer() -> Gazetteer:
    return Gazetteer(load_data("places.toml"))
