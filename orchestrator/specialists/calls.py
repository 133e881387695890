"""What every specialist's client needs: one HTTP exchange, its failures, and a cached token."""

import asyncio
import functools
import json
import re
from collections.abc import Callable, Coroutine
from datetime import datetime
from typing import Any, Generic, TypeVar

import httpx

from orchestrator.clock import Clock
from orchestrator.http import NEVER_SENT, Client, ReplyTooLarge
from orchestrator.specialists import SpecialistError
from states.handoff import ErrorCode

T = TypeVar("T")

LARGEST_REPLY = 1 << 20
RETRY_PAUSES = (0.5, 1.0, 2.0)

# A session's messages share one address, and httpx parses addresses slowly.
parsed_url = functools.lru_cache(4096)(httpx.URL)

_CODES = {
    401: ErrorCode.NOT_AUTHORISED,
    403: ErrorCode.NOT_AUTHORISED,
    404: ErrorCode.SESSION_GONE,
    408: ErrorCode.TIMEOUT,
    429: ErrorCode.OVERLOADED,
}


async def send(
    http: Client, request: httpx.Request, seconds: float, most: int = LARGEST_REPLY
) -> tuple[int, bytes]:
    """The reply's status and body. Of the failures, only `UNREACHABLE` surely never left."""
    try:
        async with asyncio.timeout(seconds):
            return await http.exchange(request, most)
    except NEVER_SENT as error:
        raise SpecialistError(ErrorCode.UNREACHABLE, str(error)) from error
    except (TimeoutError, httpx.TimeoutException) as error:
        raise SpecialistError(ErrorCode.TIMEOUT, f"no reply in {seconds:g} s") from error
    except (ReplyTooLarge, httpx.DecodingError) as error:
        raise SpecialistError(ErrorCode.BAD_REPLY, str(error)) from error
    except httpx.HTTPError as error:
        raise SpecialistError(ErrorCode.UNCONFIRMED, type(error).__name__) from error


def code_of(status: int) -> ErrorCode:
    """What an HTTP status that is not a success means."""
    return _CODES.get(status, ErrorCode.SERVER_ERROR if status >= 500 else ErrorCode.REJECTED)


def code_of_token_refusal(status: int) -> ErrorCode:
    """However a token request fails, the call that needed the token has not left."""
    return ErrorCode.UNREACHABLE if status >= 500 or status == 429 else ErrorCode.NOT_AUTHORISED


def parse(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        raise SpecialistError(ErrorCode.BAD_REPLY, "not JSON") from None


def access_token(reply: Any) -> str:
    value = reply.get("access_token") if isinstance(reply, dict) else None
    if not (isinstance(value, str) and re.fullmatch(r"[!-~]+", value)):
        raise SpecialistError(ErrorCode.BAD_REPLY, "no access_token")
    return value


class Cached(Generic[T]):
    """A value that `fetch` returns with the time at which it goes stale."""

    def __init__(
        self, fetch: Callable[[], Coroutine[Any, Any, tuple[T, datetime]]], clock: Clock
    ) -> None:
        self._fetch = fetch
        self._clock = clock
        self._held: tuple[T, datetime] | None = None
        self._refresh: asyncio.Task[T] | None = None

    async def get(self) -> T:
        if self._held and self._clock.now() < self._held[1]:
            return self._held[0]
        # Callers share one refresh and its failure; a lock would have each wait out a timeout.
        if self._refresh is None or self._refresh.done():
            self._refresh = asyncio.create_task(self._renew())
        return await asyncio.shield(self._refresh)

    def discard(self, value: T) -> None:
        """Forget a refused value, unless another call has already replaced it."""
        if self._held and self._held[0] is value:
            self._held = None

    async def aclose(self) -> None:
        if self._refresh:
            self._refresh.cancel()
            await asyncio.gather(self._refresh, return_exceptions=True)

    async def _renew(self) -> T:
        self._held = await self._fetch()
        return self._held[0]
