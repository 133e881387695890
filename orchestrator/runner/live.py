"""A conversation that this worker has in memory, because it is running or someone is reading."""

import asyncio
from dataclasses import dataclass, field

from orchestrator.runner.feed import Feed
from orchestrator.runner.frames import frame
from orchestrator.runner.ledger import CUSTOMER
from orchestrator.runner.visitor import Visitor
from orchestrator.store.records import Frame, Record, Snapshot
from states.events import Input


@dataclass(slots=True)
class Arrival:
    """An input that is not on disk yet."""

    id: str
    event: Input
    sender: Feed | None
    stored: asyncio.Future[bool]  # False: it could not go first, and must be queued


@dataclass(slots=True)
class Live:
    id: str
    record: Record | None = None  # as committed; the feeds have had all its frames
    stale: bool = False  # the database may hold more than the record says
    task: asyncio.Task[None] | None = None
    holders: int = 0  # callers that need it kept, besides the task
    feeds: list[Feed] = field(default_factory=list)
    visitor: Visitor = field(default_factory=Visitor)
    marked: set[str] = field(default_factory=set)  # marks known to be stored
    unbegun: int | None = None  # an unconfirmed commit's version; its effect was not begun

    def acknowledge(self, input_id: str, sender: Feed | None, turn: str | None = None) -> None:
        """Say that an input is on disk. A repeat of a finished one gets its `turn` at once."""
        if not input_id.startswith(CUSTOMER):
            return
        ack = frame("ack", id=input_id[2:])
        for feed in [sender] if sender else self.feeds:
            if turn:
                feed.push(ack, Frame(turn))
            else:
                feed.push(ack)
                feed.expect_turn(input_id)

    def publish(
        self, record: Record, messages: list[Frame], turns: list[tuple[str, Frame]]
    ) -> None:
        self.record = record
        for feed in self.feeds:
            feed.push(*messages)
            for input_id, turn in turns:
                feed.push_turn(input_id, turn)

    def close_feeds(self) -> None:
        for feed in self.feeds:
            feed.close()

    def catch_up(self, snapshot: Snapshot) -> None:
        """Publish what was committed without this worker's knowing."""
        known, record = self.record, snapshot.record
        if known is None:
            self.record = record
        elif record.version > known.version:
            messages = [m for m in snapshot.messages if (m.offset or 0) > known.last_offset]
            count = record.finished_inputs - known.finished_inputs
            turns = snapshot.turns[-count:] if count else []
            if not turns and record.conversation.state != known.conversation.state:
                state, asks = record.conversation.state, record.conversation.asks
                messages.append(frame("status", state=state, asks=asks))
            self.publish(record, messages, turns)
