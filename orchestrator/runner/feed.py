"""One reader's stream of a conversation's frames: what is stored, then what happens."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable

from orchestrator.store.records import Frame

MOST_UNREAD = 1000
_HISTORY_PAGE = 200

ReadHistory = Callable[[int, int], Awaitable[list[Frame]]]


class Feed:
    """Iteration ends when the feed is closed. The reader then resumes by offset."""

    __slots__ = ("_closed", "_history", "_missed", "_sent", "_unread", "_wake")

    def __init__(self, history: ReadHistory, missed: range) -> None:
        self._history = history
        self._missed = missed
        self._unread: list[Frame] = []
        self._sent: dict[str, int] = {}
        self._wake: asyncio.Future[None] | None = None
        self._closed = False

    def push(self, *frames: Frame) -> None:
        if len(self._unread) >= MOST_UNREAD:
            self._closed = True
        elif not self._closed:
            self._unread += frames
        self._rouse()

    def expect_turn(self, input_id: str) -> None:
        """Note that this reader sent the input, so that each repeat gets its own `turn`."""
        if not self._closed:
            self._sent[input_id] = min(self._sent.get(input_id, 0) + 1, MOST_UNREAD)

    def push_turn(self, input_id: str, turn: Frame) -> None:
        self.push(*[turn] * self._sent.pop(input_id, 1))

    def close(self) -> None:
        self._closed = True
        self._rouse()

    async def __aiter__(self) -> AsyncIterator[list[Frame]]:
        for first in self._missed[::_HISTORY_PAGE]:
            yield await self._history(first, min(first + _HISTORY_PAGE, self._missed.stop) - 1)
        while self._unread or not self._closed:
            if self._unread:
                frames, self._unread = self._unread, []
                yield frames
            else:
                self._wake = asyncio.get_running_loop().create_future()
                await self._wake

    def _rouse(self) -> None:
        if self._wake and not self._wake.done():
            self._wake.set_result(None)
