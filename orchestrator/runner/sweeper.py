"""Finding the work that no input will bring up."""

import asyncio
from contextlib import suppress

from orchestrator.runner.performer import Performer
from orchestrator.store import closings
from orchestrator.store.conversations import Store
from orchestrator.store.records import StoreUnavailable
from states.effects import CloseSession

MOST_SWEPT = 500  # of each kind, in one sweep
_LONGEST_REST = 64  # sweeps


class Sweeper:
    def __init__(self, store: Store, performer: Performer) -> None:
        self._store = store
        self._performer = performer
        self._sightings: dict[tuple[str, int], int] = {}  # by id and version
        self.tasks: set[asyncio.Task[None]] = set()

    async def neglected(self, now: float) -> list[str]:
        """One that does not move is tried ever less often, and takes no other's place."""
        found = await self._store.neglected(now, MOST_SWEPT + len(self._sightings))
        self._sightings = {each: self._sightings.get(each, 0) + 1 for each in found}
        return [
            id
            for (id, _), times in self._sightings.items()
            if times.bit_count() == 1 or times % _LONGEST_REST == 0
        ]

    async def retry_closes(self, now: float) -> None:
        for close in await closings.take_due(self._store, now):
            task = asyncio.create_task(self._close(close))
            self.tasks.add(task)
            task.add_done_callback(self.tasks.discard)

    async def _close(self, close: CloseSession) -> None:
        if await self._performer.close(close):
            with suppress(StoreUnavailable):  # it is closed again later, which is harmless
                await closings.remove(self._store, close)
