"""What a question is about, by a linear model. A change to its features needs `make train`."""

import threading
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from pycrfsuite import Tagger

from orchestrator.catalog.meanings import root
from orchestrator.catalog.words import listed, split, stem, vocabulary
from orchestrator.packaged import read_toml
from orchestrator.understanding.rules.counting import PEOPLE
from orchestrator.understanding.rules.learned.reader import WEIGHTS

Chances = Mapping[str, float]
_NEGLIGIBLE = 0.01


class Topic(NamedTuple):
    """One entry of topics.toml, which explains the fields."""

    facts: tuple[str, ...]
    keys: frozenset[str]
    near: tuple[str, ...]
    per_product: bool


def keys_of(text: str) -> list[str]:
    return [sense.key for sense in vocabulary().senses(split(text))]


TOPICS = {
    name: Topic(
        tuple(listed(entry.get("facts", ""))),
        frozenset(keys[-1] for keys in map(keys_of, listed(entry.get("words", ""))) if keys),
        tuple(listed(entry.get("near", ""))),
        entry.get("per_product", False),
    )
    for name, entry in read_toml(__package__, "topics.toml").items()
}


def features(words: Sequence[str]) -> list[str]:
    """`words` are a message's, so respelt and with numbers in digits."""
    said = ["0" if word[0].isdigit() else word for word in words if word[0].isalnum()]
    roots = [root(stem(word)) for word in said]
    row = ["|", *roots, "|"]
    found = {
        "bias",
        *(f"w {word}" for word in said),
        *(f"r {each}" for each in roots),
        *(f"p {PEOPLE[word]}" for word in said if word in PEOPLE),
        *(f"2 {first} {second}" for first, second in pairwise(row)),
        *(f"3 {first} {third}" for first, third in zip(row, row[2:], strict=False)),
        *(f"g {f'<{word}>'[at : at + 4]}" for word in said for at in range(len(word) - 1)),
        *(f"k {name}" for key in keys_of(" ".join(said)) for name in _hinted().get(key, ())),
    }
    return sorted(found)


@cache
def _hinted() -> dict[str, list[str]]:
    topics: dict[str, list[str]] = {}
    for name, topic in TOPICS.items():
        for key in topic.keys:
            topics.setdefault(key, []).append(name)
    return topics


class Classifier:
    def __init__(self, folder: Path) -> None:
        self._tagger = Tagger()
        self._tagger.open(str(folder / "topics.crfsuite"))
        self._labels: list[str] = self._tagger.labels()
        self._in_use = threading.Lock()  # a tagger holds the sequence that it was last given

    def chances(self, words: Sequence[str]) -> Chances:
        """The likeliest topic comes first."""
        found = features(words)
        with self._in_use:
            self._tagger.set([found])
            chances = [(self._tagger.marginal(label, 0), label) for label in self._labels]
        chances.sort(reverse=True)
        return {label: chance for chance, label in chances if chance >= _NEGLIGIBLE}


@cache
def classifier() -> Classifier:
    return Classifier(WEIGHTS)
