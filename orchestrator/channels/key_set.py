"""The site's public keys (JWKS), kept fresh as it rotates them."""

import asyncio
import logging
import math
from typing import Any

import httpx
import jwt

from orchestrator import http
from orchestrator.channels.limits import parse_json
from orchestrator.clock import Clock

log = logging.getLogger(__name__)

FRESH_SECONDS = 600  # how long a withdrawn key may still be accepted
KEPT_SECONDS = 24 * 3600  # the same, while the site does not answer
PAUSE_SECONDS = 10  # between fetches for keys that we do not have
FETCH_SECONDS = 5
MOST_BYTES = 1 << 20

# A key that names no algorithm may be used with those of its own family.
_ALGORITHMS = {
    "RSA": ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512"),
    "EC": ("ES256", "ES384", "ES512"),
    "OKP": ("EdDSA",),
}
_KNOWN = tuple(name for family in _ALGORITHMS.values() for name in family)


class KeysUnavailable(Exception):
    pass


class KeySet:
    def __init__(self, url: str, clock: Clock) -> None:
        self._url = url
        self._clock = clock
        self._keys: list[jwt.PyJWK] = []
        self._fetched_at = -math.inf
        self._next_try = -math.inf
        self._failing = False
        self._fetching = asyncio.Lock()

    async def matching(self, key_id: object, algorithm: object) -> list[jwt.PyJWK]:
        """The keys that could have signed a token with this header. Raises `KeysUnavailable`."""
        if algorithm not in _KNOWN:
            return []
        keys = self._cached(key_id, algorithm)
        stale = self._now() - self._fetched_at >= FRESH_SECONDS
        if not keys or (stale and not self._fetching.locked()):
            await self._refresh()
            keys = self._cached(key_id, algorithm)
        if not keys and self._failing:
            raise KeysUnavailable
        return keys

    def _cached(self, key_id: object, algorithm: object) -> list[jwt.PyJWK]:
        if self._now() - self._fetched_at >= KEPT_SECONDS:
            return []
        return [
            key
            for key in self._keys
            if key.algorithm_name == algorithm and key_id in (None, key.key_id)
        ]

    async def _refresh(self) -> None:
        under_way = self._fetching.locked()
        async with self._fetching:
            if under_way or self._now() < self._next_try:
                return
            first = self._fetched_at == -math.inf
            try:
                self._keys = await self._fetch()
            except (httpx.HTTPError, TimeoutError, ValueError) as error:
                self._failing = True
                log.error("cannot fetch TRIP_JWKS_URL", extra={"cause": repr(error)})
            else:
                self._failing, self._fetched_at = False, self._now()
            # Loading the set does not use up the fetch that a rotation is allowed.
            if self._failing or not first:
                self._next_try = self._now() + PAUSE_SECONDS

    async def _fetch(self) -> list[jwt.PyJWK]:
        async with asyncio.timeout(FETCH_SECONDS), http.Client() as client:
            request = client.build_request("GET", self._url)
            status, body = await client.exchange(request, MOST_BYTES)
        if status != 200:
            raise ValueError(f"status {status}")
        match parse_json(body):
            case {"keys": [*entries]}:
                return [key for entry in entries for key in _signing_keys(entry)]
        raise ValueError("not a key set")

    def _now(self) -> float:
        return self._clock.now().timestamp()


def _signing_keys(entry: Any) -> list[jwt.PyJWK]:
    """One for each algorithm that the entry allows. Shared secrets and odd entries give none."""
    try:
        if entry.get("use", "sig") != "sig" or "d" in entry:
            return []
        family = _ALGORITHMS[entry["kty"]]
        return [jwt.PyJWK(entry, name) for name in family if entry.get("alg", name) == name]
    except (jwt.PyJWTError, AttributeError, KeyError, TypeError, ValueError):
        return []
