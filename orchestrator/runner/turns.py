"""Running one conversation's turns, in order, until none is left."""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass

from orchestrator.clock import Clock
from orchestrator.runner import telemetry
from orchestrator.runner.ledger import SYSTEM, CaseOf, Ledger
from orchestrator.runner.live import Arrival, Live
from orchestrator.runner.performer import Performer, report_bug
from orchestrator.store.conversations import Store
from orchestrator.store.records import Frame, Record, StoreUnavailable, Waiting
from orchestrator.wording import Wording
from states.conversation import Conversation
from states.effects import Effect
from states.events import DeadlineReached, Event, Interrupted
from states.handoff import Line
from states.policy import Policy, World
from states.step import step
from states.turn import Turn

log = logging.getLogger(__name__)

OUTAGE_PAUSE_SECONDS = 0.5


@dataclass(frozen=True)
class Turns:
    store: Store
    performer: Performer
    words: Wording
    case_of: CaseOf
    policy: Policy
    clock: Clock
    step: Callable[[Conversation, Event, World], Turn] = step

    async def take_arrival(self, live: Live, arrival: Arrival) -> None:
        """Run a new input at once, storing it with its first step: one disk flush, not two."""
        assert live.record
        ledger = self._ledger(live, live.record)
        ledger.begin(arrival.id, arrival.event, self.clock.now().timestamp(), stored=False)
        await self._run(live, ledger, arrival=arrival)

    async def take_stored(self, live: Live, record: Record, waiting: Waiting | None) -> bool:
        """Run the next thing that the database holds. False when there is none, or not ours."""
        if record.owner is not None:
            if record.owner != self.store.worker and await self.store.is_alive(record.owner):
                return False
            ledger = Ledger(record, self.words, self.case_of, live.marked)
            await self._run(live, ledger, again=True)
            return True
        ledger = self._ledger(live, record)
        if waiting:
            ledger.begin(waiting.id, waiting.event, self.clock.now().timestamp(), stored=True)
        if not ledger.agenda:
            return False
        await self._run(live, ledger)
        return True

    def _ledger(self, live: Live, record: Record) -> Ledger:
        """A new turn's ledger. A timer that has run out fires before the input."""
        ledger = Ledger(record, self.words, self.case_of, live.marked)
        handoff = record.conversation.handoff
        if handoff and handoff.deadline and handoff.deadline <= self.clock.now():
            ledger.agenda.append(DeadlineReached())
        return ledger

    async def _run(
        self, live: Live, ledger: Ledger, *, arrival: Arrival | None = None, again: bool = False
    ) -> None:
        started, source = time.perf_counter(), ledger.record.conversation.state
        while ledger.agenda:
            item = ledger.agenda[0]
            if not isinstance(item, Effect):
                self._step(live, ledger, item)
                continue
            if self.performer.leaves_the_process(item):
                await self._commit(live, ledger, arrival)
                arrival = None
            result = await self.performer.perform(item, live.id, live.visitor, again=again)
            ledger.agenda[:1] = [result] if result else []
            again = False
        await self._commit(live, ledger, arrival)
        telemetry.count_turn(source, ledger.record.conversation, time.perf_counter() - started)

    def _step(self, live: Live, ledger: Ledger, event: Event) -> None:
        del ledger.agenda[0]
        specialist = self.performer.specialists.get(Line.FIRST)
        world = World(
            self.clock.now(),
            self.policy,
            breaker_open=specialist is not None and not specialist.available,
            rate_limited=not live.visitor.may_hand_off(),
        )
        try:
            ledger.add(event, self.step(ledger.record.conversation, event, world))
        except Exception:
            report_bug(live.id)
            if not isinstance(event, Interrupted):
                ledger.agenda.insert(0, Interrupted())

    async def _commit(self, live: Live, ledger: Ledger, arrival: Arrival | None) -> None:
        input_id = ledger.record.turn_id or SYSTEM
        commit, record, closing = ledger.seal(self.store.worker, self.clock.now().timestamp())
        while True:
            try:
                await self.store.commit(commit)
                break
            except StoreUnavailable as error:
                if arrival:
                    raise
                # The ledger may hold a specialist's answer, which cannot be asked for again.
                log.error("cannot commit", extra={"conversation": live.id, "cause": str(error)})
                await asyncio.sleep(OUTAGE_PAUSE_SECONDS)
        if arrival:
            live.acknowledge(arrival.id, arrival.sender)
            if not arrival.stored.done():
                arrival.stored.set_result(True)
        messages = [Frame(row["frame"], row["position"]) for row in commit.messages]
        live.publish(record, messages, [(input_id, closing)] if closing else [])
        for turn in ledger.steps:
            telemetry.count_step(turn)
        ledger.steps.clear()
