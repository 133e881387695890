"""A second vote, on the whole message, for a customer who is looking around.

The reader of parts sees a story as small talk. Read whole, the same story is often a request or a
complaint. A change to the features needs `make train`.
"""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from pycrfsuite import Tagger

from orchestrator.catalog.meanings import root
from orchestrator.catalog.words import stem
from orchestrator.understanding.parts import LIKELY, QUESTIONS, REQUESTS, SURE, Act, Part
from orchestrator.understanding.rules.counting import PEOPLE

# A message has the first of these purposes that any of its parts has. The first act stands for it.
PURPOSES = {
    "person": (Act.PERSON,),
    "problem": (Act.AFTER_SALES,),
    "request": (*REQUESTS, Act.NARROW, Act.LIFT),
    "question": (Act.QUESTION, *(act for act in QUESTIONS if act is not Act.QUESTION)),
}
_NEGLIGIBLE = 0.01


def purpose_of(acts: Iterable[Act]) -> str:
    done = set(acts)
    return next((name for name, its in PURPOSES.items() if not done.isdisjoint(its)), "other")


def bag(words: Sequence[str]) -> set[str]:
    """The features of a whole message."""
    said = ["0" if word[0].isdigit() else word for word in words if word[0].isalnum()]
    row = ["|", *(root(stem(word)) for word in said), "|"]
    return {
        "bias",
        *(f"w {word}" for word in said),
        *(f"r {each}" for each in row),
        *(f"p {PEOPLE[word]}" for word in said if word in PEOPLE),
        *(f"2 {first} {second}" for first, second in pairwise(row)),
        *(f"3 {first} {third}" for first, third in zip(row, row[2:], strict=False)),
        *(f"g {f'<{word}>'[at : at + 4]}" for word in said for at in range(len(word) - 1)),
    }


def purpose_features(words: Sequence[str], *, has_cards: bool) -> list[str]:
    shape = (f"q {'?' in words}", f"c {has_cards}", f"n {min(len(words) // 3, 5)}")
    return sorted(bag(words).union(shape))


class Classifier:
    def __init__(self, path: Path) -> None:
        self._tagger = Tagger()
        self._tagger.open(str(path))
        self._labels: list[str] = self._tagger.labels()
        self._in_use = threading.Lock()  # a tagger holds the sequence that it was last given

    def chances(self, features: Sequence[str]) -> dict[str, float]:
        """The likeliest label comes first."""
        with self._in_use:
            self._tagger.set([features])
            chances = [(self._tagger.marginal(label, 0), label) for label in self._labels]
        chances.sort(reverse=True)
        return {label: chance for chance, label in chances if chance >= _NEGLIGIBLE}


def reconsidered(parts: list[Part], votes: dict[str, float]) -> list[Part]:
    """One part, if the two votes together give the message a purpose that no part has."""
    own = {name: max(part.chance(*acts) for part in parts) for name, acts in PURPOSES.items()}
    own["other"] = 1 - max(own.values())
    best = max(own, key=lambda name: own[name] + 1.2 * votes.get(name, 0))
    first = next((name for name in PURPOSES if own[name] >= LIKELY), "other")
    if best in (first, "other", "person") or (own[best] >= LIKELY and votes.get(first, 0) > 0.1):
        return parts
    if first == "request" and own[first] >= SURE and best == "question":
        return parts  # "e mergulho?" only looks like a question
    acts = PURPOSES[best]
    act = max(
        acts, key=lambda each: sum(part.chance(each) for part in parts) + 0.05 * (each is acts[0])
    )
    marks = tuple(marked for part in parts for marked in part.marks)
    return [replace(parts[0], end=parts[-1].end, act=act, chances={act: 0.79}, marks=marks)]
