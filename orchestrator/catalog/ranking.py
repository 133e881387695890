"""How well each product matches what a customer describes, and whether that is well enough.

Each idea of the request speaks for the products that show it, and some speak against those that do
not. One plain match counts about 1.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, pairwise
from math import log

import numpy as np

from orchestrator.catalog.associations import Thing, associations
from orchestrator.catalog.evidence import Evidence, Match, Strengths
from orchestrator.catalog.locator import Locator
from orchestrator.catalog.meanings import Idea, meanings
from orchestrator.catalog.tokens import Mask, Scores
from orchestrator.catalog.words import Role, split, vocabulary

MOST_IDEAS = 16
_SHOWS = 0.45  # from this strength on, the product has that thing
_HINTS = 0.35
_FULLY = 0.7
_IN_THE_NAME = 0.75
_IN_TERMS = 1.3
_ENOUGH = 0.45  # to fit
_PLAINLY = 1.05  # more than one plain match
_OF_THE_RIVAL = 0.48
_NEAR_THE_BEST = 0.7
_A_STORY = 4  # ideas
_A_LONG_STORY = 6  # words
# What lacking an idea costs: in a short name such as "museu de cera", and in a story.
_MAIN_THING = 2.0, 2.0
_OTHER_THING = 1.2, 0.9
_SORT_OF_PLACE = 1.2, 0.8
_UNKNOWN_WORD = 0.8, 0.3
_BROAD_KIND = 0.75, 0.35
_EVERYDAY_WORD = 0.3, 0.1
_PHRASE = 0.3
_IN_PASSING = 0.6  # outside the words that name the product
_LEFT_OVER = 0.2  # in what may be small talk
_EXCUSED = np.float32(0.7)  # of the cost, for a product at which the idea hints


def _comes_along(idea: Idea) -> bool:
    """In "ingresso pro jogo" and "guia nas igrejas", the other word is what is asked for."""
    return idea.key in vocabulary().implied or idea.key == "guia"


def _is_specific(idea: Idea) -> bool:
    """A kind of outing or a sight, which a shop may lack."""
    known = idea.role is Role.KIND or associations().is_a_thing(idea.key)
    return idea.decisive and known and idea.key not in meanings().broad


def _has_other_senses(idea: Idea) -> bool:
    """A thing that the vocabulary does not class: "dia de preguiça" asks for no animal."""
    return _is_specific(idea) and idea.key not in vocabulary().keys


def _is_telling(idea: Idea) -> bool:
    return bool(idea.meant) or idea.role in (Role.KIND, Role.OTHER)


def _says(idea: Idea) -> float:
    """How much the idea tells one outing from another, in any shop."""
    if idea.role in (Role.FILLER, Role.SOFT):
        return 0.55 if idea.meant else 0.35
    if idea.is_phrase or _is_specific(idea):
        return 1
    said_of_many = 1 + 0.08 * log(1 + len(idea.said_of))
    return (0.55 if meanings().is_scenery(idea.key) else 0.9) / said_of_many


class Ranking:
    """`terms` is the product that was asked for, and `words` the whole request."""

    def __init__(self, evidence: Evidence, locator: Locator, terms: str, words: str) -> None:
        self._size = evidence.size
        own, whole = (locator.mended(locator.without_places(split(t))) for t in (terms, words))
        self._terms = {idea.key: idea for idea in meanings().ideas(own, idle_too=True)}
        ideas = dict(self._terms)
        rest = meanings().ideas(whole, idle_too=True), meanings().scattered(whole or own)
        for idea in chain(*rest):
            ideas.setdefault(idea.key, idea)
        ranked = sorted(ideas.values(), key=lambda idea: idea.role is Role.FILLER)
        if not any(map(_is_telling, ranked)):  # idle words only help beside others
            ranked = [idea for idea in ranked if idea.role is not Role.FILLER]
        self._matches = evidence.matches(ranked[:MOST_IDEAS])

        said = [i for i in self._terms.values() if i.role is not Role.FILLER and not i.is_phrase]
        self._tells_a_story = len(said) >= _A_STORY or len(own) >= _A_LONG_STORY
        self._proper_names = {
            name.key
            for kind, name in pairwise(said)
            if kind.key in vocabulary().labels or (kind.role is Role.KIND and len(said) == 2)
        }
        scores = self._zeros()
        for idea, _, strengths in self._matches:
            share = np.count_nonzero(strengths >= _SHOWS) / max(self._size, 1)
            rarity = 1 + min(-log(share), 3) / 3 if share else 2
            weight = rarity * _says(idea) * (_IN_TERMS if idea.key in self._terms else 1)
            scores += weight * strengths
        self.scores: Scores = scores.astype(np.float64)

    @property
    def describes(self) -> bool:
        """Whether the words say anything about a product."""
        return any(_is_telling(match.idea) for match in self._matches)

    @property
    def only_describes(self) -> bool:
        """As "especial no mar" does: no product can lack it."""
        own = [idea for idea in self._terms.values() if idea.role is not Role.FILLER]
        return bool(own) and all(meanings().is_scenery(i.key) or i.role is Role.SOFT for i in own)

    @property
    def all_hinted(self) -> Mask:
        """The products of which every word is at least a hint."""
        found = np.full(self._size, bool(self._matches))
        for match in self._matches:
            found &= match.strengths > 0
        return found

    def fits(self, among: Mask, *, strongly: bool = False) -> Mask:
        """The best of the products for which enough more speaks than against."""
        matches = self._matches
        asked = [match for match in matches if match.idea.key in self._terms]
        along = [match.idea for match in asked if _comes_along(match.idea)]
        things = [match for match in asked if match.idea.decisive and match.idea not in along]
        if along and things:
            # A tour that only passes a sight sells no ticket to it.
            sells = self._any([match for match in asked if match.idea in along], _SHOWS)
            among = among & (sells | self._any(things, _IN_THE_NAME))
            matches = [match for match in matches if match.idea not in along]
        main = next((match.idea for match in things if _is_specific(match.idea)), None)
        support, against = self._zeros(), self._zeros()
        for match in matches:
            idea = match.idea
            support += _says(idea) / _FULLY * np.minimum(match.strengths, _FULLY)
            cost = self._cost(idea, is_main=idea is main)
            if strongly and _is_telling(idea):
                cost = max(cost, _LEFT_OVER)
            if cost:
                # "Moto de quatro rodas" asks for no "moto".
                wholes = [m for m in matches if m.idea.is_phrase and idea.forms <= m.idea.forms]
                lacks = ~self._any([match, *wholes], _SHOWS)
                against += lacks * (1 - _EXCUSED * (match.strengths > _HINTS)) * cost
        enough = support - against >= (_PLAINLY if strongly else _ENOUGH)
        return self._best(among & enough & (support >= _OF_THE_RIVAL * self._rival()))

    def _cost(self, idea: Idea, is_main: bool) -> float:
        if idea.key not in self._terms:
            return _IN_PASSING * _is_specific(idea)
        if not idea.decisive:
            return _PHRASE * idea.is_phrase
        if idea.key in meanings().broad:
            costs = _BROAD_KIND
        elif idea.key in vocabulary().labels or _has_other_senses(idea):
            costs = _SORT_OF_PLACE
        elif _is_specific(idea):
            costs = _MAIN_THING if is_main else _OTHER_THING
        elif meanings().knows(idea.key):
            costs = _EVERYDAY_WORD
        else:
            costs = _OTHER_THING if idea.key in self._proper_names else _UNKNOWN_WORD
        return costs[self._tells_a_story]

    def _rival(self) -> float:
        """The support of the thing that the words describe best, whether the shop has it or not."""
        support: dict[Thing, float] = defaultdict(float)
        for idea, _, _ in self._matches:
            says = _says(idea)
            for thing in idea.said_of:
                support[thing] += says
        return max(support.values(), default=0)

    def _best(self, among: Mask) -> Mask:
        best: Mask = among & (
            self.scores >= _NEAR_THE_BEST * self.scores.max(initial=0, where=among)
        )
        return best

    def _any(self, matches: Sequence[Match], least: float) -> Mask:
        found = np.zeros(self._size, dtype=bool)
        for match in matches:
            found |= match.shown >= least
        return found

    def _zeros(self) -> Strengths:
        return np.zeros(self._size, dtype=np.float32)
