"""What a question is about, by a linear model. A change to its features needs `make train`."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from orchestrator.catalog.words import listed, split, vocabulary
from orchestrator.packaged import read_toml
from orchestrator.understanding.rules.learned.purposes import Classifier, bag
from orchestrator.understanding.rules.learned.reader import WEIGHTS

Chances = Mapping[str, float]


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
    hints = (name for key in keys_of(" ".join(words)) for name in _hinted().get(key, ()))
    return sorted(bag(words).union(f"k {name}" for name in hints))


@cache
def _hinted() -> dict[str, list[str]]:
    topics: dict[str, list[str]] = {}
    for name, topic in TOPICS.items():
        for key in topic.keys:
            topics.setdefault(key, []).append(name)
    return topics


@cache
def _classifier() -> Classifier:
    return Classifier(WEIGHTS / "topics.crfsuite")


def topics_of(words: Sequence[str]) -> Chances:
    """The likeliest comes first."""
    return _classifier().chances(features(words))
