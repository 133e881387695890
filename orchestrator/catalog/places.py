"""Place names: their other spellings, and what lies within what."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from orchestrator.catalog.spelling import Speller
from orchestrator.catalog.words import Phrases, listed, load_data, split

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


class Gazetteer:
    """A place's key is its usual spelling, in lower case and without accents."""

    def __init__(self, data: Mapping[str, Any]) -> None:
        self.keys: dict[str, str] = {}  # by every spelling
        for line in data["aliases"]:
            names = [spelling(name) for name in listed(line)]
            self.keys |= dict.fromkeys(names, names[0])
        self._parents: dict[str, list[str]] = {}
        for wide, members in data["within"].items():
            parent = self._add(wide)
            for member in listed(members):
                self._parents.setdefault(self._add(member), []).append(parent)
        self.countries = frozenset(
            self._add(name) for area in data["continents"] for name in listed(data["within"][area])
        )
        self._also_words = frozenset(map(spelling, listed(data["also_words"])))
        self._also_states = frozenset(map(spelling, listed(data["also_states"])))
        self.phrases = Phrases(self.keys)
        self.speller = Speller(self.keys)
        self.word_speller = Speller(word for name in self.keys for word in name.split())

    def _add(self, name: str) -> str:
        return self.keys.setdefault(spelling(name), spelling(name))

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
