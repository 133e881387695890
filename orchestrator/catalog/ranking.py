"""How well each product matches what a customer describes, and whether that is well enough."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log

import numpy as np

from orchestrator.catalog.index import Index
from orchestrator.catalog.locator import Locator
from orchestrator.catalog.meanings import Idea, is_inflected, meanings, root
from orchestrator.catalog.tokens import Field, Mask, Scores, token
from orchestrator.catalog.words import Role, split, vocabulary

MOST_IDEAS = 12
# How much a word says about a product, by where it stands. The weakest come first.
_STRENGTHS = (
    (Field.SEEN, 0.3),
    (Field.LISTED, 0.5),
    (Field.DESCRIPTION, 0.55),
    (Field.SUMMARY, 0.7),
    (Field.TAG, 0.8),
    (Field.BROADER, 0.9),
    (Field.NAME, 1.0),
)
_RELATED = 0.8  # "pisar" for "pisa"
_EVOKED = 0.75  # "peixinhos" for "snorkel"
_SHOWS = 0.45  # from this strength on, the product has that thing
_PLAINLY = 0.6
_IN_THE_NAME = 0.75
_SHORT_NAME = 2
_A_STORY = 5  # words
_SOFT = 0.35
_IN_TERMS = 1.4
_NEAR_THE_BEST = 0.7


@dataclass(frozen=True, eq=False)
class Match:
    idea: Idea
    strengths: Scores
    weight: float
    in_terms: bool


def _comes_along(idea: Idea) -> bool:
    """In "ingresso pro jogo" and "guia nas igrejas", the other word is what is asked for."""
    return idea.key in vocabulary().implied or idea.key == "guia"


class Ranking:
    """`terms` is the product that was asked for, and `words` the whole request."""

    def __init__(self, index: Index, locator: Locator, terms: str, words: str) -> None:
        self._index = index
        own = meanings().ideas(locator.mended(locator.without_places(split(terms))))
        rest = meanings().ideas(locator.mended(locator.without_places(split(words))))
        ideas = list(dict.fromkeys((*own, *rest)))[:MOST_IDEAS]
        self._matches = [self._match(idea, idea in own) for idea in ideas]
        # "Ver como fazem o vidro" has words that no product needs to hold.
        opens_with_it = any(idea.decisive for idea in meanings().ideas(split(terms)[:1]))
        self._tells_a_story = len(split(terms)) >= _A_STORY and not opens_with_it
        self.scores: Scores = np.zeros(index.size)
        for match in self._matches:
            self.scores += match.weight * match.strengths

    @property
    def describes(self) -> bool:
        """Whether the words say anything about a product."""
        return any(match.idea.evokes or match.idea.role is not Role.SOFT for match in self._matches)

    @property
    def only_describes(self) -> bool:
        """As "especial no mar" does: no product can lack it."""
        own = [match.idea for match in self._matches if match.in_terms]
        return bool(own) and all(meanings().is_scenery(i.key) or i.role is Role.SOFT for i in own)

    def fits(self, among: Mask, *, strongly: bool = False) -> Mask:
        """The best of the products that have the main thing.

        Of a short name, such as "museu de cera", every word is the main thing. In a description it
        is the first known kind, and two other matches can make up for that.
        """
        telling = [m for m in self._matches if m.idea.role is not Role.SOFT or m.idea.evokes]
        along = [match for match in telling if match.in_terms and _comes_along(match.idea)]
        if along and any(m.in_terms and m.idea.decisive and m not in along for m in telling):
            telling = [match for match in telling if match not in along]
            # A tour that only passes a sight sells no ticket to it.
            among = among & (self._count(along) + self._count(telling, _IN_THE_NAME) >= 1)
        supported = (self._count(telling, _PLAINLY) >= 1) | (self._count(self._matches) >= 2)
        enough = self._has_the_main_thing(telling, strongly)
        head = next((match for match in self._matches[:1] if match in telling), None)
        if head and head.in_terms and head.idea.role is Role.KIND and not self._tells_a_story:
            # Nothing makes up for "jantar" in "jantar no Louvre".
            enough &= head.strengths >= _SHOWS
        return self.best(among & enough & supported)

    def _has_the_main_thing(self, telling: Sequence[Match], strongly: bool) -> Mask:
        decisive = [match for match in telling if match.idea.decisive]
        named = [match for match in decisive if match.in_terms]
        shown, has = self._count(telling), self._count(named)
        kinds = [match for match in named or decisive if match.idea.role is Role.KIND]
        if 0 < len(named) <= _SHORT_NAME and (kinds or not self._tells_a_story):
            enough: Mask = (has == len(named)) | (has >= 1) & (shown > has) | (shown >= 3)
            # A proper name is enough, whatever it is called: "a estátua do Redentor".
            if self._tells_a_story or all(m.idea.key in vocabulary().labels for m in kinds):
                proper = [match for match in named[1:] if match.idea.role is Role.OTHER]
                enough |= self._count(proper, _PLAINLY) >= 1
            return enough
        if kinds:
            return (kinds[0].strengths >= _SHOWS) & (shown > strongly) | (shown >= 2 + strongly)
        in_a_name = self._count(telling, 1.0) >= 1
        return (shown >= 2) | in_a_name | (self._count(telling, _PLAINLY) >= 1 + strongly)

    def best(self, among: Mask) -> Mask:
        best: Mask = among & (
            self.scores >= _NEAR_THE_BEST * self.scores.max(initial=0, where=among)
        )
        return best

    def _count(self, matches: Sequence[Match], least: float = _SHOWS) -> Scores:
        count: Scores = np.zeros(self._index.size)
        for match in matches:
            count += match.strengths >= least
        return count

    def _match(self, idea: Idea, in_terms: bool) -> Match:
        index = self._index
        related = index.by_root.get(root(idea.key), ()) if is_inflected(idea.key) else ()
        keys = [(key, _EVOKED) for key in idea.evokes] + [(key, _RELATED) for key in related]
        # An extra such as "transfer" is mentioned by products that are something else.
        fields = _STRENGTHS[-2:] if idea.key in vocabulary().extras else _STRENGTHS
        found = [(strength, token(field, idea.key)) for field, strength in fields]
        found += [(s * share, token(field, key)) for key, share in keys for field, s in fields]
        strengths: Scores = np.zeros(index.size)
        for strength, each in sorted(found):
            if (numbers := index.postings.get(each)) is not None:
                strengths[numbers] = strength
        share = np.count_nonzero(strengths >= _SHOWS) / max(index.size, 1)
        rarity = 1 + min(-log(share), 3) / 3 if share else 2
        weight = rarity * (_SOFT if idea.role is Role.SOFT else 1) * (_IN_TERMS if in_terms else 1)
        return Match(idea, strengths, weight, in_terms)
