"""One thread and one connection for all turns, so that many commits share one disk flush."""

import asyncio
import logging
import os
import queue
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from sqlalchemy import Connection, exc

from orchestrator import metrics
from orchestrator.store.database import Database, cause_of, is_outage
from orchestrator.store.records import Commit, Conflict, StoreUnavailable

log = logging.getLogger(__name__)

Query = Callable[[Connection], Any]

# A PostgreSQL that leaves one batch unanswered for between one and two of these is hung up on.
STUCK_SECONDS = 10.0
# So that a frozen worker's row locks do not stop the others for long.
_SESSION_LIMITS = "SET statement_timeout = '10s'; SET idle_in_transaction_session_timeout = '10s'"
_DEADLOCK = "40P01"


class _Job(NamedTuple):
    work: Commit | Query
    future: asyncio.Future[Any]


_Outcome = tuple[_Job, Any, BaseException | None]


class Writer:
    """Jobs of one batch finish in the order that they ran: commits first, then queries."""

    def __init__(
        self, database: Database, write: Callable[[Connection, list[Commit]], None]
    ) -> None:
        self._database = database
        self._write = write
        self._loop = asyncio.get_running_loop()
        self._gathering: list[_Job] = []
        self._busy = False
        self._batches: queue.SimpleQueue[list[_Job] | None] = queue.SimpleQueue()
        self._connection: Connection | None = None
        self._socket: socket.socket | None = None  # a second handle on PostgreSQL's connection
        self._running: list[_Job] | None = None
        self._failing = False
        self._closed = False
        self._watch(None)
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
        self._closed = True
        self._batches.put(None)
        await asyncio.to_thread(self._thread.join)
        self._watchdog.cancel()

    def _watch(self, was_running: list[_Job] | None) -> None:
        """TCP's own timeouts miss a silent server behind a proxy that still answers."""
        if was_running and was_running is self._running and (line := self._socket):
            with suppress(OSError):
                line.shutdown(socket.SHUT_RDWR)
        self._watchdog = self._loop.call_later(STUCK_SECONDS, self._watch, self._running)

    def _dispatch(self) -> None:
        batch, self._gathering = self._gathering, []
        self._busy = bool(batch)
        if batch and self._closed:
            self._deliver([(job, None, StoreUnavailable("the store is closed")) for job in batch])
        elif batch:
            self._batches.put(batch)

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
            self._running = batch
            outcomes = self._attempt(batch)
            self._running = None
            self._loop.call_soon_threadsafe(self._deliver, outcomes)
        self._disconnect()

    def _attempt(self, batch: list[_Job]) -> list[_Outcome]:
        try:
            return self._transact(batch)
        except Exception as error:
            if is_outage(error):
                self._note_outage(cause_of(error))
                return [(job, None, StoreUnavailable(cause_of(error))) for job in batch]
            if len(batch) > 1:
                # Find the job at fault, so that it fails alone.
                half = len(batch) // 2
                return self._attempt(batch[:half]) + self._attempt(batch[half:])
            if getattr(getattr(error, "orig", None), "sqlstate", None) == _DEADLOCK:
                return self._attempt(batch)
            return [
                (batch[0], None, Conflict() if isinstance(error, exc.IntegrityError) else error)
            ]

    def _transact(self, batch: list[_Job]) -> list[_Outcome]:
        connection = self._connection or self._connect()
        with connection.begin():
            if commits := [job.work for job in batch if isinstance(job.work, Commit)]:
                self._write(connection, commits)
            outcomes: list[_Outcome] = [
                (job, None if isinstance(job.work, Commit) else job.work(connection), None)
                for job in batch
            ]
        if self._failing and commits:
            self._failing = False
            log.info("the database takes writes again")
        return outcomes

    def _note_outage(self, cause: str) -> None:
        self._disconnect()
        metrics.DATABASE_FAILURES.inc()
        if not self._failing:
            self._failing = True
            log.error("the database is unavailable", extra={"cause": cause})

    def _connect(self) -> Connection:
        connection = self._connection = self._database.engine.connect()
        if self._database.is_postgres:
            self._socket = socket.socket(fileno=os.dup(connection.connection.fileno()))
            with connection.begin():
                connection.exec_driver_sql(_SESSION_LIMITS)
        return connection

    def _disconnect(self) -> None:
        if self._socket:
            self._socket.close()
        if self._connection:
            self._connection.invalidate()
            self._connection.close()
        self._connection = self._socket = None
