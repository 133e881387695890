"""How much anyone may send at once. Rates are in `rates`."""

import json
from typing import Any

from starlette.requests import Request

MOST_TEXT_CHARACTERS = 4000
MOST_FRAME_BYTES = 64 * 1024  # holds the longest text even if every character is an escaped emoji
MOST_NESTING = 32
HELLO_SECONDS = 10  # also to finish sending a body
STALL_SECONDS = 30  # for a client to take what we send


class TooLarge(Exception):
    """The body is over its limit. The rest of it was not read."""


class TooDeep(ValueError):
    """The JSON nests more than `MOST_NESTING` arrays and objects."""


async def read_body(request: Request, most: int = MOST_FRAME_BYTES) -> bytes:
    """Raises `TooLarge`, or Starlette's `ClientDisconnect`."""
    if int(request.headers.get("content-length", 0)) > most:
        raise TooLarge
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most:
            raise TooLarge
    return bytes(body)


def parse_json(raw: str | bytes) -> Any:
    """Raises `ValueError`, of which `TooDeep` is one. Strings may still be unfit to store."""
    text = raw if isinstance(raw, str) else raw.decode("utf-8-sig")
    try:
        value = json.loads(text)
    except RecursionError:
        raise TooDeep from None
    if text.count("{") + text.count("[") > MOST_NESTING and _nests_too_deep(value):
        raise TooDeep
    return value


def _nests_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MOST_NESTING):
        level = [
            child
            for item in level
            if isinstance(item, dict | list)
            for child in (item.values() if isinstance(item, dict) else item)
        ]
    return any(isinstance(item, dict | list) for item in level)
