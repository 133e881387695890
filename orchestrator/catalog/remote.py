"""The site's own search and look-up API. docs/catalog.md gives the contract."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from typing import Any

import httpx

from orchestrator.catalog import SiteUnavailable
from orchestrator.catalog.meanings import meanings
from orchestrator.catalog.products import parse_product
from orchestrator.catalog.search import LocalCatalog
from orchestrator.catalog.tables import identifier
from orchestrator.catalog.words import split, vocabulary
from orchestrator.http import Client
from states.handoff import Match, Presence
from states.products import MOST_REMEMBERED, Matches, Product, Query

MOST_REPLY_BYTES = 1_000_000
MOST_NARROWED = 100
_MOST_KEPT = 5_000
_SENT = ("terms", "destinations", "offset", "limit")


class _Endpoint:
    remote = True

    def __init__(self, url: str, token: str | None, timeout: float) -> None:
        self._url = url
        self._timeout = timeout
        # Uncompressed, so that the cap on the reply's size also caps memory.
        self._headers = {"Accept": "application/json", "Accept-Encoding": "identity"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"
        self._client = Client()

    async def _post(self, body: Mapping[str, Any]) -> dict[str, Any]:
        request = self._client.build_request("POST", self._url, json=body, headers=self._headers)
        try:
            async with asyncio.timeout(self._timeout):
                status, content = await self._client.exchange(request, MOST_REPLY_BYTES)
            if status != 200:
                raise SiteUnavailable(f"HTTP {status}")
            reply = json.loads(content, parse_float=Decimal)
        except (httpx.HTTPError, TimeoutError, ValueError, RecursionError) as error:
            raise SiteUnavailable(type(error).__name__) from error
        if not isinstance(reply, dict):
            raise SiteUnavailable("the reply is not a JSON object")
        return reply

    async def aclose(self) -> None:
        await self._client.aclose()


class RemoteCatalog(_Endpoint):
    destinations: tuple[str, ...] = ()

    def __init__(self, url: str, token: str | None, timeout: float) -> None:
        super().__init__(url, token, timeout)
        self._latest: dict[str, Product] = {}  # what the site last said of each, oldest first

    async def search(self, query: Query) -> Matches:
        """The site says what fits. Trip applies the conditions, to the site's first products."""
        if not query.conditions:
            found, _ = await self._ask(query)
            return replace(found, more=found.more and bool(found.fits))
        fits: dict[str, Product] = {}
        offset = 0
        while offset < MOST_NARROWED:  # the site may keep its pages short
            found, rows = await self._ask(replace(query, offset=offset, limit=MOST_NARROWED))
            new = {product.id: product for product in found.fits if product.id not in fits}
            fits, offset = fits | new, offset + rows
            if not found.more or (found.fits and not new):  # or it ignores the offset
                break
        if not fits:
            return Matches(alternatives=found.alternatives[: query.limit])
        return LocalCatalog(fits.values()).narrowed(query)

    def places_in(self, words: Sequence[str]) -> tuple[str, ...]:
        return ()

    async def resembling(self, words: str, count: int, places: Sequence[str]) -> Sequence[Product]:
        """The site is asked only for words that could name a product."""
        ideas = {idea.key for idea in meanings().ideas(split(words)) if idea.decisive}
        terms = [
            word for word in split(words) if ideas & {s.key for s in vocabulary().senses([word])}
        ]
        found = await self.search(Query(" ".join(terms), limit=count)) if terms else Matches()
        return found.fits or found.alternatives

    async def in_full(self, products: Sequence[Product]) -> Sequence[Product]:
        """Less those that the site no longer has."""
        return list(filter(None, await asyncio.gather(*map(self._in_full, products))))

    async def _in_full(self, product: Product) -> Product | None:
        """One that another worker showed, perhaps at a newer price, is searched for by name."""
        kept = self._latest.get(product.id)
        if kept and kept.in_brief() == product.in_brief():
            return kept
        query = Query(product.name, (product.destination,), limit=MOST_REMEMBERED)
        found = await self.search(query)
        return next((p for p in found.fits + found.alternatives if p.id == product.id), None)

    async def _ask(self, query: Query) -> tuple[Matches, int]:
        """Also how many rows the page had, on sale or not."""
        reply = await self._post({name: getattr(query, name) for name in _SENT})
        fits = _products(reply.get("fits"), "fits")
        alternatives = () if fits else _products(reply.get("alternatives") or [], "alternatives")
        for product in (*fits, *alternatives):
            self._latest.pop(product.id, None)
            self._latest[product.id] = product
        for oldest in list(islice(self._latest, max(0, len(self._latest) - _MOST_KEPT))):
            del self._latest[oldest]
        rows = len(reply["fits"])
        more = bool(rows) and (reply.get("more") is True or len(fits) > query.limit)
        return Matches(fits[: query.limit], alternatives[: query.limit], more), rows


def _products(rows: Any, field: str) -> tuple[Product, ...]:
    if not (isinstance(rows, list) and all(isinstance(row, dict) for row in rows)):
        raise SiteUnavailable(f"{field} is not a list of products")
    try:
        return tuple(filter(None, map(parse_product, rows)))
    except ValueError as error:
        # Dropping the product could turn an outage into "nothing fits".
        raise SiteUnavailable(f"in {field}, {error}") from None


class RemoteAccounts(_Endpoint):
    async def by_email(self, email: str) -> Match:
        return await self._look_up({"email": email})

    async def by_cnpj(self, cnpj: str) -> Match:
        return await self._look_up({"cnpj": cnpj})

    async def _look_up(self, body: Mapping[str, str]) -> Match:
        reply = await self._post(body)
        found, account = reply.get("found"), reply.get("id")
        if not isinstance(found, bool):
            raise SiteUnavailable("found is not true or false")
        if not found:
            return Match(Presence.NEW)
        try:
            return Match(Presence.EXISTING, None if account is None else identifier(account))
        except ValueError as error:
            raise SiteUnavailable(str(error)) from None
