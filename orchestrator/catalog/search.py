"""Deciding which products fit a query. docs/search.md states the rule."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np

from orchestrator.catalog.evidence import Evidence
from orchestrator.catalog.index import Index
from orchestrator.catalog.locator import MOST_WORDS, Locator
from orchestrator.catalog.ranking import Ranking
from orchestrator.catalog.sieve import Sieve, Sifted
from orchestrator.catalog.terms import read_terms
from orchestrator.catalog.tokens import EVERYTHING, Expression, Mask, Scores, all_of, any_of
from orchestrator.catalog.words import split
from states.products import Matches, Product, Query

_MOST_TURNS = 3  # places or things that take turns on a page


class _Found(NamedTuple):
    fits: Mask
    scores: Scores
    around: Mask  # where the alternatives are
    by_name: bool = False  # a sight or a product was named, not only a kind


class LocalCatalog:
    remote = False

    def __init__(self, products: Iterable[Product]) -> None:
        self._products = tuple(products)
        self._numbers = {product.id: at for at, product in enumerate(self._products)}
        self._index = Index(self._products)
        self._locator = Locator(self._index)
        # One search may look in several places with the same words.
        self._rank = lru_cache(maxsize=1)(partial(Ranking, Evidence(self._index), self._locator))
        self._sieve = Sieve(self._products, self._index)

    @property
    def destinations(self) -> Collection[str]:
        return self._index.place_names.keys()

    async def search(self, query: Query) -> Matches:
        found, elsewhere = self._find(query), False
        if not found.fits.any() and query.destinations:
            second = next((each for each in self._elsewhere(query) if each.fits.any()), None)
            found, elsewhere = second or found, second is not None
        if not found.fits.any():
            suitable = self._sieve.suiting_the_travellers(found.around, query.conditions)
            return Matches(alternatives=self._top(suitable, found.scores, query.limit))
        others = [self._find(replace(query, terms=t, words="", picked=None)) for t in query.also]
        turns = [found, *others[: _MOST_TURNS - 1]]
        if not others and 1 < len(query.destinations) <= _MOST_TURNS and not elsewhere:
            places = (self._locator.where([place]) or EVERYTHING for place in query.destinations)
            turns = [found._replace(fits=found.fits & self._index.mask(p)) for p in places]
        return replace(self._page(turns, query), elsewhere=elsewhere)

    def places_in(self, words: Sequence[str]) -> tuple[str, ...]:
        return self._locator.places_in(words)

    def narrowed(self, query: Query) -> Matches:
        """A page of all these products, less those that the conditions rule out."""
        everything = self._index.mask(EVERYTHING)
        return self._page([_Found(everything, np.zeros(len(everything)), everything)], query)

    async def resembling(self, words: str, count: int, places: Sequence[str]) -> Sequence[Product]:
        scores = self._rank("", words).scores
        places = self._locator.places_in(split(words)) or places
        there = self._index.mask(self._locator.where(places) or EVERYTHING)
        return self._top(self._index.mask(EVERYTHING), scores + there / 2, count)

    async def in_full(self, products: Sequence[Product]) -> Sequence[Product]:
        numbers = (self._numbers.get(product.id) for product in products)
        return [self._products[number] for number in numbers if number is not None]

    async def aclose(self) -> None:
        """There is nothing to let go of."""

    def _elsewhere(self, query: Query) -> Iterator[_Found]:
        """Where else to look, when nothing fits in the request's place."""
        index, locator, places = self._index, self._locator, query.destinations
        unplaced = replace(query, destinations=())
        if query.terms or query.picked:
            anywhere = self._find(unplaced)
            near = anywhere.fits & index.mask(locator.country(places))
            if anywhere.by_name:
                yield anywhere._replace(fits=anywhere.fits if query.place_assumed else near)
            elif query.place_assumed and near.sum() == 1:
                yield anywhere._replace(fits=near)
        if query.picked is not None:
            return
        if index.mask(nearby := locator.nearby(places, loosely=bool(query.terms))).any():
            words = (word for word in split(query.words) if word not in split(" ".join(places)))
            yield self._find(replace(unplaced, words=" ".join(words)), nearby)
        if (named := locator.in_passing(places, query.words)) is not None:
            found = self._find(replace(unplaced, conditions=()))
            fits = found.fits
            if named and fits.any():  # a real place must have to do with the product
                plainly = self._find(Query(words=query.words, only_if_plain=True)).fits
                fits = fits & plainly & self._rank("", " ".join(named)).all_hinted
            yield found._replace(fits=fits)

    def _find(self, query: Query, within: Expression | None = None) -> _Found:
        index, locator, terms = self._index, self._locator, query.terms or ""
        where = within or locator.where(query.destinations)
        wishes, named = read_terms(terms, locator, placed=where is not None)
        where = any_of(*named) if named else where
        there = index.mask(where or EVERYTHING)
        ranking = self._rank(terms, query.words)
        scores = ranking.scores + sum(wish.bonus(index) for wish in wishes)
        sights = [all_of(*wish.sight) for wish in wishes if wish.sight]
        if query.picked is not None:
            return self._picked(query.picked, there if where else ~there, scores)
        if ranking.only_describes or not any(wish.required for wish in wishes):
            described = ranking.fits(there & ranking.describes, strongly=query.only_if_plain)
            if (
                where or query.conditions or not (terms or query.words)
            ) and not query.only_if_plain:
                # "Algo romântico em Roma" is all of Rome, the best first.
                return _Found(there, scores + 100 * described, there)
            return _Found(described, scores, described)

        fits = there & index.mask(any_of(*(wish.by_name() for wish in wishes)))
        by_name = bool(sights) and bool(fits.any())
        if not fits.any():
            at_sight = locator.are_sights(query.destinations)
            fits = there & index.mask(any_of(*(wish.by_description(at_sight) for wish in wishes)))
        if len(split(terms)) <= MOST_WORDS:
            allowed = there & index.mask(any_of(*(wish.allowed() for wish in wishes)))
            meant = ranking.fits(allowed)
            # The rest of the request may point at a product that the marked words miss.
            outdone = ranking.scores.max(initial=0, where=fits) + 0.5
            fits = fits | meant & (ranking.scores > outdone) if fits.any() else meant
        # With no place, the sight stands for one: "jantar na Torre Eiffel".
        return _Found(fits, scores, there if where else index.mask(any_of(*sights)), by_name)

    def _picked(self, ids: Sequence[str], around: Mask, scores: Scores) -> _Found:
        numbers = [self._numbers[each] for each in ids if each in self._numbers]
        fits = np.zeros(len(scores), dtype=bool)
        fits[numbers], scores[numbers] = True, np.arange(len(numbers), 0, -1) + 100
        return _Found(fits & around if around.any() else fits, scores, around, by_name=True)

    def _page(self, turns: Sequence[_Found], query: Query) -> Matches:
        fits = np.logical_or.reduce([turn.fits for turn in turns])
        sifted, end = self._sieve.sift(fits, query.conditions), query.offset + query.limit
        ranked = self._ranked(turns, sifted, end + 1)
        compared = Matches(currency=sifted.currency, other_currencies=sifted.other_currencies)
        if sifted.unmet:
            return replace(compared, alternatives=ranked[: query.limit], unmet=sifted.unmet)
        return replace(compared, fits=ranked[query.offset : end], more=len(ranked) > end)

    def _ranked(self, turns: Sequence[_Found], sifted: Sifted, count: int) -> tuple[Product, ...]:
        if sifted.order is not None:
            return self._top(sifted.left, sifted.order, count)
        lists = [self._top(turn.fits & sifted.left, turn.scores, count) for turn in turns]
        merged = {product.id: product for product in chain(*zip_longest(*lists)) if product}
        return tuple(merged.values())[:count]

    def _top(self, among: Mask, scores: Scores, count: int) -> tuple[Product, ...]:
        """Ties keep the catalogue's order."""
        numbers = np.flatnonzero(among)
        own = scores[numbers]
        if len(numbers) > count:
            last = np.partition(own, -count)[-count]
            kept = np.concatenate((np.flatnonzero(own > last), np.flatnonzero(own == last)[:count]))
            numbers, own = numbers[kept], own[kept]
        return tuple(self._products[at] for at in numbers[np.argsort(-own, kind="stable")][:count])
