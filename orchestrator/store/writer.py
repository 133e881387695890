"""One thread and one connection for all turns, so that many commits share one disk flush."""

import asyncio
import queue
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

from sqlalchemy import Connection, Engine, exc

from orchestrator.store.records import Commit, Conflict, StoreUnavailable

Query = Callable[[Connection], Any]


class _Job(NamedTuple):
    work: Commit | Query
    future: asyncio.Future[Any]


_Outcome = tuple[_Job, Any, BaseException | None]


class Writer:
    """Jobs of one batch finish in the order that they ran: commits first, then queries."""

    def __init__(self, engine: Engine, write: Callable[[Connection, list[Commit]], None]) -> None:
        self._engine = engine
        self._write = write
        self._loop = asyncio.get_running_loop()
        self._gathering: list[_Job] = []
        self._busy = False
        self._batches: queue.SimpleQueue[list[_Job] | None] = queue.SimpleQueue()
        self._connection: Connection | None = None
        self._thread = threading.Thread(target=self._serve, name="trip-writer", daemon=True)
        self._thread.start()

    def submit(self, work: Commit | Query) -> asyncio.Future[Any]:
        future = self._loop.create_future()
        self._gathering.append(_Job(work, future))
        if not self._busy:
            self._busy = True
            self._loop.call_soon(self._dispatch)
        return future

    async def close(self) -> None:
        self._batches.put(None)
        await asyncio.to_thread(self._thread.join)

    def _dispatch(self) -> None:
        self._busy = bool(self._gathering)
        if self._gathering:
            self._batches.put(self._gathering)
            self._gathering = []

    def _deliver(self, outcomes: list[_Outcome]) -> None:
        for job, result, error in outcomes:
            if job.future.cancelled():
                continue
            if error:
                job.future.set_exception(error)
            else:
                job.future.set_result(result)
        self._loop.call_soon(self._dispatch)

    def _serve(self) -> None:
        while batch := self._batches.get():
            batch.sort(key=lambda job: not isinstance(job.work, Commit))
            self._loop.call_soon_threadsafe(self._deliver, self._attempt(batch))
        self._disconnect()

    def _attempt(self, batch: list[_Job]) -> list[_Outcome]:
        try:
            return self._transact(batch)
        except (exc.OperationalError, exc.InterfaceError) as error:
            self._disconnect()
            cause = str(error.orig).partition("\n")[0]
            return [(job, None, StoreUnavailable(cause)) for job in batch]
        except Exception as error:
            if len(batch) > 1:
                # Find the job at fault, so that it fails alone.
                half = len(batch) // 2
                return self._attempt(batch[:half]) + self._attempt(batch[half:])
            return [
                (batch[0], None, Conflict() if isinstance(error, exc.IntegrityError) else error)
            ]

    def _transact(self, batch: list[_Job]) -> list[_Outcome]:
        connection = self._connection = self._connection or self._engine.connect()
        with connection.begin():
            if commits := [job.work for job in batch if isinstance(job.work, Commit)]:
                self._write(connection, commits)
            return [
                (job, None if isinstance(job.work, Commit) else job.work(connection), None)
                for job in batch
            ]

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.invalidate()
            self._connection.close()
            self._connection = None
