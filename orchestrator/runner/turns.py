"""Running one conversation's turns, in order, until none is left."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass

from orchestrator import metrics
from orchestrator.clock import Clock
from orchestrator.runner import recovery, telemetry
from orchestrator.runner.ledger import SYSTEM, CaseOf, Ledger
from orchestrator.runner.live import Arrival, Live
from orchestrator.runner.performer import Performer, SpecialistCall, line_of, report_bug
from orchestrator.store import closings
from orchestrator.store.conversations import Store
from orchestrator.store.records import Conflict, Frame, Record, Row, StoreUnavailable, Waiting
from orchestrator.wording import Wording
from states.conversation import Conversation
from states.effects import CloseSession, Effect
from states.events import DeadlineReached, Event, Interrupted
from states.handoff import Line
from states.policy import Policy, World
from states.step import step
from states.turn import Turn

log = logging.getLogger(__name__)

_Call = tuple[Effect, Event]  # an effect, and its result that is not stored yet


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

    async def take_stored(
        self, live: Live, record: Record, waiting: Waiting | None, *, give_up: bool
    ) -> bool:
        """Run the next thing that the database holds. False when there is none, or not ours.

        `give_up` ends that turn with an apology, because running it keeps hitting a bug.
        """
        if record.owner is not None:
            mine = record.owner == self.store.worker
            if not mine and await self.store.is_alive(record.owner):
                return False
            metrics.RECOVERED_TURNS.inc()
            log.warning("took up an unfinished turn", extra=telemetry.keys(record.conversation))
            ledger = Ledger(record, self.words, self.case_of, live.marked)
            if give_up:
                ledger.agenda = [Interrupted()]
            await self._run(live, ledger, again=not (mine and live.unbegun == record.version))
            return True
        ledger = self._ledger(live, record)
        if waiting:
            event = Interrupted() if give_up else waiting.event
            ledger.begin(waiting.id, event, self.clock.now().timestamp(), stored=True)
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
        call: _Call | None = None
        while ledger.agenda:
            item = ledger.agenda[0]
            if not isinstance(item, Effect):
                self._step(live, ledger, item)
            else:
                if self.performer.leaves_the_process(item):
                    await self._commit(live, ledger, arrival, call, again)
                    arrival = call = None
                if isinstance(item, CloseSession):
                    await self._close(item)
                    del ledger.agenda[0]
                else:
                    result = await self.performer.perform(item, live.id, live.visitor, again=again)
                    ledger.agenda[0] = result
                    call = call or (item, result)
            again = False
        await self._commit(live, ledger, arrival, call, again)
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
            recovery.after_a_bug(ledger, event, world.now + self.policy.idle_after)

    async def _close(self, close: CloseSession) -> None:
        if not await self.performer.close(close):
            due = self.clock.now().timestamp() + closings.FIRST_PAUSE_SECONDS
            await recovery.insist(lambda: closings.add(self.store, close, due))

    async def _commit(
        self, live: Live, ledger: Ledger, arrival: Arrival | None, call: _Call | None, again: bool
    ) -> None:
        input_id = ledger.record.turn_id or SYSTEM
        commit, record, closing = ledger.seal(self.store.worker, self.clock.now().timestamp())
        try:
            try:
                await self.store.commit(commit)
            except StoreUnavailable:
                live.unbegun = None if again else record.version
                if arrival:
                    raise
                # The ledger may hold a specialist's answer, which cannot be asked for again.
                await recovery.insist(lambda: self.store.commit(commit))
        except Conflict:
            if call and commit.journal:
                await self._keep_result(*call, commit.journal[0])
            raise
        live.unbegun = None
        if arrival:
            live.acknowledge(arrival.id, arrival.sender)
            if not arrival.stored.done():
                arrival.stored.set_result(True)
        messages = [Frame(row["frame"], row["position"]) for row in commit.messages]
        live.publish(record, messages, [(input_id, closing)] if closing else [])
        for turn in ledger.steps:
            telemetry.count_step(turn)
        ledger.steps.clear()

    async def _keep_result(self, effect: Effect, result: Event, entry: Row) -> None:
        """The new owner gets the result for itself, unless the call cannot be repeated."""
        if isinstance(effect, SpecialistCall):
            specialist = self.performer.specialists.get(line_of(effect))
            if specialist and not specialist.can_repeat:
                await recovery.keep_result(self.store, effect, result, entry)
