"""Reading Portuguese text as a sequence of known phrases and plain words."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, lru_cache
from typing import Any

from orchestrator.catalog.spelling import Speller
from orchestrator.packaged import read_toml
from orchestrator.text import fold

CHEAP = "barato"
_SEVERAL_DAYS = re.compile(
    r"\b(?:(?:[2-9]|[12]\d|dois|duas|tres|quatro|cinco|seis|sete|oito|nove|dez|quinze|varios) ?"
    r"(?:dias|noites|diarias|days|nights|noches)|(?:1|uma|2|duas) semanas?)\b"
    r"(?! (?:antes|uteis|de antecedencia|por semana))"
)
_WORD = re.compile(r"[^\W_]+")
_PLAIN_LETTERS = str.maketrans({"ł": "l", "ø": "o", "ı": "i", "đ": "d", "ß": "ss", "œ": "oe"})
_ENDINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(oes|aes)$", "ao"),
        (r"(?<=..[aeou])is$", "l"),
        (r"ns$", "m"),
        (r"(?<=[aeiou][rsz])es$", ""),
        (r"(?<=..[^s])s$", ""),
        (r"(?<=[aeiou][rsz])e$", ""),  # so that "base" meets "bases"
        (r"(?<=...(?:ic|iv|ad|rn|an|os))a$", "o"),  # feminine adjectives
    )
]


class Role(Enum):
    FILLER = auto()  # says nothing about the product
    SOFT = auto()  # orders results, never decides them
    KIND = auto()  # an activity or a sort of venue that the vocabulary knows
    OTHER = auto()  # a sight's name, or any word that the vocabulary does not class


@dataclass(frozen=True, slots=True)
class Sense:
    key: str  # shared by synonyms
    role: Role
    broader: tuple[str, ...] = ()


def load_data(name: str) -> dict[str, Any]:
    return read_toml(__package__, name)


def split(text: str) -> list[str]:
    """Lower-case words without accents. Nothing else survives, so no text is query syntax."""
    folded = fold(text)
    return _WORD.findall(folded if folded.isascii() else folded.translate(_PLAIN_LETTERS))


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """Drop number and gender only. Snowball would also merge porto with porta."""
    for ending, replacement in _ENDINGS:
        word = ending.sub(replacement, word)
    return word


def lasts_days(folded: str) -> bool:
    return _SEVERAL_DAYS.search(folded) is not None


def listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


class Phrases:
    """Finds the longest known phrase at a position."""

    def __init__(self, keys: Collection[str]) -> None:
        self._keys = keys
        self._longest: dict[tuple[str, ...], int] = {}  # by the first two words
        for key in keys:
            if len(words := key.split()) > 1:
                pair = tuple(words[:2])
                self._longest[pair] = max(len(words), self._longest.get(pair, 0))

    def at(self, words: Sequence[str], start: int) -> int:
        """How many words the phrase has; 0 when none starts here."""
        if longest := self._longest.get(tuple(words[start : start + 2])):
            for size in range(min(longest, len(words) - start), 1, -1):
                if " ".join(words[start : start + size]) in self._keys:
                    return size
        return int(words[start] in self._keys)


@lru_cache(maxsize=100_000)
def _unlisted(word: str) -> Sense:
    return Sense(word, Role.SOFT if word[0].isdigit() or len(word) < 2 else Role.OTHER)


class Vocabulary:
    def __init__(self, data: Mapping[str, Any]) -> None:
        def key(phrase: str) -> str:
            return " ".join(map(stem, split(phrase)))

        self._senses: dict[str, Sense] = {}
        for role, name in ((Role.OTHER, "real"), (Role.SOFT, "soft"), (Role.FILLER, "filler")):
            for phrase in map(key, listed(data[name])):
                self._senses[phrase] = Sense(phrase.replace(" ", ""), role)
        lines = *listed(data["kinds"]), *data["synonyms"]  # the later line names the key
        groups = [[key(phrase) for phrase in listed(line)] for line in lines]
        head = {phrase: group[0].replace(" ", "") for group in groups for phrase in group}
        broader: dict[str, list[str]] = {}
        for wide, members in data["includes"].items():
            for phrase in (key(wide), *map(key, listed(members))):
                head.setdefault(phrase, phrase.replace(" ", ""))
                if phrase != key(wide):
                    broader.setdefault(head[phrase], []).append(head[key(wide)])

        def keys(name: str) -> frozenset[str]:
            phrases = map(key, listed(data[name]))
            return frozenset(head.get(phrase, phrase.replace(" ", "")) for phrase in phrases)

        def table(name: str) -> dict[str, list[str]]:
            return {
                head.get(key(asked), key(asked)): [head.get(key(p), key(p)) for p in listed(others)]
                for asked, others in data[name].items()
            }

        self.details, self.extras, self.stops = keys("details"), keys("extras"), keys("stops")
        self.labels, self.settings, sights = keys("labels"), keys("settings"), keys("sights")
        self.implied = keys("implied")
        self.counts_as, self.needs = table("counts_as"), table("needs")
        roles = dict.fromkeys(sights, Role.OTHER) | dict.fromkeys(keys("soft"), Role.SOFT)
        for phrase, name in head.items():
            role = roles.get(name, Role.KIND)
            self._senses[phrase] = Sense(name, role, tuple(broader.get(name, ())))
        for phrase in map(key, listed(data["cheap"])):
            self._senses[phrase] = Sense(CHEAP, Role.SOFT)
        self.keys = frozenset(sense.key for sense in self._senses.values())
        self.verbs = {p: name for p, name in head.items() if re.fullmatch(r"\w+[aei]r", p)}
        self._phrases = Phrases(self._senses)
        self.speller = Speller(word for phrase in self._senses for word in phrase.split())

    def at(self, stems: Sequence[str], start: int) -> tuple[Sense, int]:
        """The sense that starts here, and how many words it takes."""
        size = self._phrases.at(stems, start)
        if size > 1:
            return self._senses[" ".join(stems[start : start + size])], size
        return self._senses[stems[start]] if size else _unlisted(stems[start]), 1

    def senses(self, words: Sequence[str]) -> Iterator[Sense]:
        """All but the fillers."""
        stems = list(map(stem, words))
        position = 0
        while position < len(stems):
            sense, size = self.at(stems, position)
            position += size
            if sense.role is not Role.FILLER:
                yield sense


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary(load_data("vocabulary.toml"))
