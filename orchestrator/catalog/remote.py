"""The site's own search and look-up API. docs/catalog.md gives the contract."""

import asyncio
import json
from collections.abc import Mapping
from dataclasses import asdict
from decimal import Decimal
from typing import Any

import httpx

from orchestrator.catalog import SiteUnavailable
from orchestrator.catalog.products import parse_product
from orchestrator.catalog.tables import identifier
from orchestrator.http import Client
from states.handoff import Match, Presence
from states.products import Matches, Product, Query

MOST_REPLY_BYTES = 1_000_000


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

    async def search(self, query: Query) -> Matches:
        reply = await self._post(asdict(query))
        fits = _products(reply.get("fits"), "fits")
        if fits:
            more = reply.get("more") is True or len(fits) > query.limit
            return Matches(fits[: query.limit], more=more)
        alternatives = _products(reply.get("alternatives") or [], "alternatives")
        return Matches(alternatives=alternatives[: query.limit])


def _products(rows: Any, field: str) -> tuple[Product, ...]:
    if not (isinstance(rows, list) and all(isinstance(row, dict) for row in rows)):
        raise SiteUnavailable(f"{field} is not a list of products")
    try:
        return tuple(parse_product(row) for row in rows)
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
