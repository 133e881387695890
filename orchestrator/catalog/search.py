"""Deciding which products fit a query. docs/catalog.md states the rule."""

from collections.abc import Collection, Iterable

from orchestrator.catalog.index import EVERYTHING, NOTHING, Index, all_of, any_of
from orchestrator.catalog.locator import Locator
from orchestrator.catalog.terms import read_terms
from states.products import Matches, Product, Query


class LocalCatalog:
    remote = False

    def __init__(self, products: Iterable[Product]) -> None:
        self._index = Index(tuple(products))
        self._locator = Locator(self._index)

    @property
    def destinations(self) -> Collection[str]:
        return self._index.place_names.keys()

    async def search(self, query: Query) -> Matches:
        where = self._locator.where(query.destinations)
        wishes, named = read_terms(query.terms or "", self._locator, placed=where is not None)
        if named:
            where = any_of(*named)
        elif where is None and query.terms is not None and not wishes[0].required:
            return Matches()  # generic words alone find nothing

        ranked = zip(*(wish.tiers() for wish in wishes), strict=True)
        tiers = [all_of(where or EVERYTHING, any_of(*tier)) for tier in ranked]
        end = query.offset + query.limit
        fits = self._index.first(end + 1, *tiers)
        if not fits:
            at_sight = self._locator.are_sights(query.destinations)
            described = any_of(*(wish.by_description(at_sight) for wish in wishes))
            fits = self._index.first(end + 1, all_of(where or EVERYTHING, described))
        if fits:
            return Matches(tuple(fits[query.offset : end]), more=len(fits) > end)
        # With no place, the sight stands for one: "jantar na Torre Eiffel".
        where = where or any_of(NOTHING, *(all_of(*wish.sight) for wish in wishes if wish.sight))
        related = any_of(NOTHING, *(word for wish in wishes for word in wish.related))
        alternatives = self._index.first(query.limit, all_of(where, related), where)
        return Matches(alternatives=tuple(alternatives))

    async def aclose(self) -> None:
        self._index.close()
