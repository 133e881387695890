"""How strongly each product shows each of a request's ideas."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import reduce
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from orchestrator.catalog.associations import Name, Thing, family, is_inflected
from orchestrator.catalog.index import Index
from orchestrator.catalog.meanings import Idea, meanings
from orchestrator.catalog.tokens import Field, token
from orchestrator.catalog.words import vocabulary

Strengths: TypeAlias = NDArray[np.float32]  # from 0 to 1, for each product

# How much a word says about a product, by where it stands. The weakest come first.
_FIELDS = (
    (Field.SEEN, 0.3),
    (Field.LISTED, 0.5),
    (Field.DESCRIPTION, 0.6),
    (Field.SUMMARY, 0.7),
    (Field.TAG, 0.8),
    (Field.BROADER, 0.9),
    (Field.NAME, 1.0),
)
# How much of that is left, when the product has not the word but one that stands for it.
_MEANT = 0.8  # "snorkel" for "peixinhos"; "morro" for "montanha"
_SIGN = 0.7  # "jubarte" for "baleia"
_HINT = 0.55  # "balão" for "cesto"
_FAINT = 0.4  # "prancha" for "surfe"
_MOST_THINGS = 24
_MOST_KEPT = 2_000


class Match(NamedTuple):
    idea: Idea
    shown: Strengths
    strengths: Strengths  # or only hinted at


class Evidence:
    def __init__(self, index: Index) -> None:
        self._index, self.size = index, index.size
        self._holders: dict[Thing, tuple[NDArray[np.intp], Strengths]] = {}

    def matches(self, ideas: Sequence[Idea]) -> list[Match]:
        # A word such as "água" is said of very many things. Keep those that most words point at.
        votes: dict[Thing, float] = defaultdict(float)
        for idea in ideas:
            for thing in idea.said_of:
                votes[thing] += 1 + 1 / len(idea.said_of)
        ranked = sorted(votes, key=votes.__getitem__, reverse=True)
        sold = (thing for thing in ranked if any(map(self._occurs, thing)))
        things = list(islice(sold, _MOST_THINGS))
        return [self._match(idea, things) for idea in ideas]

    def _match(self, idea: Idea, things: Collection[Thing]) -> Match:
        shown, hinted = self._literal(idea.key), np.zeros(self.size, dtype=np.float32)
        self._raise(shown, idea.meant, _MEANT)
        self._raise(shown, meanings().signs(idea.key, sure=True), _SIGN)
        self._raise(hinted, meanings().signs(idea.key, sure=False), _FAINT)
        freely = is_inflected(idea.key) or meanings().is_scenery(idea.key)
        for key in () if idea.is_phrase else self._index.by_form.get(idea.form, ()):
            if key != idea.key and (freely or family(key) != family(idea.key)):
                self._raise(shown, ((key,),), _MEANT)
            elif key != idea.key and is_inflected(key):  # a "vila de pescadores" sells no "pesca"
                self._raise(hinted, ((key,),), _HINT)
        for thing in filter(idea.said_of.__contains__, things):
            is_it = idea.said_of[thing]
            self._raise(shown if is_it else hinted, thing, _MEANT if is_it else _HINT)
        return Match(idea, shown, np.maximum(shown, hinted, out=hinted))

    def _raise(self, strengths: Strengths, thing: Thing, share: float) -> None:
        if not (held := tuple(filter(self._occurs, thing))):
            return
        if held not in self._holders:
            if len(self._holders) >= _MOST_KEPT:
                self._holders.clear()
            own = reduce(np.maximum, (reduce(np.minimum, map(self._literal, n)) for n in held))
            numbers = np.flatnonzero(own > 0)
            self._holders[held] = numbers, own[numbers]
        numbers, own = self._holders[held]
        strengths[numbers] = np.maximum(strengths[numbers], share * own)

    def _literal(self, key: str) -> Strengths:
        strengths = np.zeros(self.size, dtype=np.float32)
        # An extra such as "transfer" is mentioned by products that are something else.
        for field, strength in _FIELDS[-2:] if key in vocabulary().extras else _FIELDS:
            if (numbers := self._index.postings.get(token(field, key))) is not None:
                strengths[numbers] = strength
        return strengths

    def _occurs(self, name: Name) -> bool:
        return self._index.keys.issuperset(name)
