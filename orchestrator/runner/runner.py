"""What channels call: start a conversation, hand it an input, read its frames."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial

from orchestrator.card_numbers import without_card_numbers
from orchestrator.runner.feed import Feed
from orchestrator.runner.ledger import CUSTOMER, SYSTEM
from orchestrator.runner.live import Arrival, Live
from orchestrator.runner.performer import report_bug
from orchestrator.runner.recovery import OUTAGE_PAUSE_SECONDS
from orchestrator.runner.sweeper import Sweeper
from orchestrator.runner.turns import Turns
from orchestrator.runner.visitor import Visitor
from orchestrator.store.records import Conflict, Record, Snapshot, StoreUnavailable
from states.conversation import Conversation
from states.events import CustomerInput, Input

MOST_WAITING = 20
_BUGS_BEFORE_GIVING_UP = 2
_MOST_CONFLICTS = 10  # in a row; whoever keeps winning goes on, or else a sweep comes back


class UnknownConversation(Exception):
    """It never existed, or it was erased."""


class ShuttingDown(Exception):
    """This worker takes no more input."""


class Runner:
    """A turn belongs to the runner, not to the socket that began it.

    Any call may raise `StoreUnavailable`.
    """

    def __init__(self, turns: Turns) -> None:
        self._turns = turns
        self._store = turns.store
        self._clock = turns.clock
        self._live: dict[str, Live] = {}
        self._sweeper = Sweeper(turns.store, turns.performer)
        self.accepting = False

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Leaving this cuts turns short, as a crash would: call `drain` first."""
        async with self._store.opened(self._on_change):
            self.accepting = True
            try:
                yield
            finally:
                self.accepting = False
                for task in self._tasks():
                    task.cancel()
                await self.settle()
                for live in self._live.values():
                    live.close_feeds()

    async def create(self, conversation: Conversation, resume_hash: str | None = None) -> None:
        """Store a new conversation. Nothing changes if its id is taken."""
        record = Record(conversation, resume_hash=resume_hash)
        await self._store.create(record, self._clock.now().timestamp())

    async def find(self, conversation_id: str) -> Record | None:
        snapshot = await self._store.load(conversation_id, None)
        return snapshot.record if snapshot else None

    def current(self, conversation_id: str) -> Record | None:
        """As this worker last saw it, while someone watches it."""
        live = self._live.get(conversation_id)
        return live.record if live else None

    @asynccontextmanager
    async def watch(
        self, conversation_id: str, after: int | None = None
    ) -> AsyncIterator[tuple[Record, Feed]]:
        """The conversation now, and a feed of its messages past `after` and of all that follows."""
        with self._held(conversation_id) as live:
            snapshot = await self._refresh(live)
            if snapshot is None or live.record is None:
                raise UnknownConversation
            if live.task is None and (snapshot.waiting or snapshot.record.owner is not None):
                self._wake(live)
            end = live.record.last_offset + 1
            missed = range(end if after is None else max(after, 0) + 1, end)
            feed = Feed(partial(self._store.messages, conversation_id), missed)
            live.feeds.append(feed)
            if not self.accepting and live.task is None:
                feed.close()
            try:
                yield live.record, feed
            finally:
                live.feeds.remove(feed)

    async def submit(
        self,
        conversation_id: str,
        input_id: str,
        event: Input,
        *,
        sender: Feed | None = None,
        visitor: Visitor | None = None,
    ) -> str | None:
        """Return once the input is on disk; its turn goes on by itself.

        A customer's input gets `ack` on `sender`, or without one on every feed of this worker.
        A repeated id changes nothing, and if its turn is over, that `turn` frame is returned.
        Raises `QueueFull`, `UnknownConversation`, `ShuttingDown`.
        """
        if not self.accepting:
            raise ShuttingDown
        by_customer = isinstance(event, CustomerInput)
        input_id = (CUSTOMER if by_customer else SYSTEM) + input_id
        event = without_card_numbers(event)
        with self._held(conversation_id) as live:
            live.visitor = visitor or live.visitor
            if live.task is None and live.record and live.record.owner is None:
                stored = asyncio.get_running_loop().create_future()
                self._start(live, Arrival(input_id, event, sender, stored))
                if await stored:
                    return None
            now, most_waiting = self._clock.now().timestamp(), MOST_WAITING if by_customer else None
            receipt = await self._store.enqueue(live.id, input_id, event, now, most_waiting)
            if receipt is None:
                raise UnknownConversation
            # A turn that another worker finished must not overtake its messages.
            told = live.record is None or receipt.number <= live.record.finished_inputs
            live.acknowledge(input_id, sender, receipt.turn if told else None)
            self._wake(live)
            return receipt.turn

    async def sweep(self) -> None:
        """Take up dead workers' turns, inputs that nobody began, timers, and failed closes."""
        if not self.accepting:
            return
        now = self._clock.now().timestamp()
        for id in await self._sweeper.neglected(now):
            with self._held(id) as live:
                self._wake(live)
        await self._sweeper.retry_closes(now)

    async def settle(self) -> None:
        """Wait until no turn is running on this worker."""
        while tasks := self._tasks():
            await asyncio.wait(tasks)

    async def drain(self) -> None:
        """Refuse input, finish the turns in flight, and let each reader go once its turn has."""
        self.accepting = False
        for live in self._live.values():
            if live.task is None:
                live.close_feeds()
        await self.settle()

    def _tasks(self) -> list[asyncio.Task[None]]:
        tasks = (*(live.task for live in self._live.values()), *self._sweeper.tasks)
        return [task for task in tasks if task and not task.done()]

    @contextmanager
    def _held(self, conversation_id: str) -> Iterator[Live]:
        live = self._live.get(conversation_id)
        if live is None:
            live = self._live[conversation_id] = Live(conversation_id)
        live.holders += 1
        try:
            yield live
        finally:
            live.holders -= 1
            self._release(live)

    def _release(self, live: Live) -> None:
        if not live.holders and live.task is None:
            del self._live[live.id]

    def _on_change(self, conversation_id: str | None) -> None:
        for id in list(self._live) if conversation_id is None else [conversation_id]:
            if live := self._live.get(id):
                self._wake(live)

    def _wake(self, live: Live) -> None:
        live.stale = True
        if live.task is None and self.accepting:
            self._start(live, None)

    def _start(self, live: Live, arrival: Arrival | None) -> None:
        live.task = asyncio.create_task(self._work(live, arrival))

    async def _refresh(self, live: Live) -> Snapshot | None:
        known = live.record
        snapshot = await self._store.load(live.id, known)
        if known is None and live.record:
            # Another reader came first, and this snapshot lacks what happened since its own.
            snapshot = await self._store.load(live.id, live.record)
        if snapshot:
            live.catch_up(snapshot)
        else:
            live.close_feeds()
        return snapshot

    async def _work(self, live: Live, arrival: Arrival | None) -> None:
        try:
            if arrival:
                await self._take_arrival(live, arrival)
            if live.stale:
                await self._take_stored(live)
        finally:
            live.task = None
            if not self.accepting:
                live.close_feeds()
            self._release(live)

    async def _take_arrival(self, live: Live, arrival: Arrival) -> None:
        try:
            await self._turns.take_arrival(live, arrival)
        except Exception as error:
            if not isinstance(error, Conflict | StoreUnavailable):
                report_bug(live.id)
            live.marked.clear()
            live.stale = True
        finally:
            if not arrival.stored.done():
                arrival.stored.set_result(False)

    async def _take_stored(self, live: Live) -> None:
        bugs = conflicts = 0
        while live.stale and self.accepting:
            live.stale = False
            try:
                snapshot = await self._refresh(live)
                more = snapshot is not None and await self._turns.take_stored(
                    live, snapshot.record, snapshot.waiting, give_up=bugs == _BUGS_BEFORE_GIVING_UP
                )
                bugs = conflicts = 0
            except StoreUnavailable:
                more = True
                await asyncio.sleep(OUTAGE_PAUSE_SECONDS)
            except Conflict:
                live.marked.clear()
                conflicts += 1
                more = conflicts < _MOST_CONFLICTS
            except Exception:
                report_bug(live.id)
                live.marked.clear()
                bugs += 1
                more = bugs <= _BUGS_BEFORE_GIVING_UP
            live.stale |= more
