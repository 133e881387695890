"""What a turn does after a bug, and with a result that it may no longer store."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import datetime
from typing import TypeVar

from orchestrator.runner.ledger import SYSTEM, Ledger
from orchestrator.runner.performer import SpecialistCall
from orchestrator.store import closings
from orchestrator.store.conversations import Store
from orchestrator.store.records import Row, StoreUnavailable
from orchestrator.store.salvage import UNREADABLE
from states import effects as fx
from states import events as ev
from states.handoff import CloseReason, ErrorCode, Session

log = logging.getLogger(__name__)

T = TypeVar("T")

OUTAGE_PAUSE_SECONDS = 0.5


async def insist(call: Callable[[], Awaitable[T]]) -> T:
    """Wait an outage out."""
    while True:
        try:
            return await call()
        except StoreUnavailable:
            await asyncio.sleep(OUTAGE_PAUSE_SECONDS)


def _close_of(key: str, opened: ev.SessionOpened) -> fx.CloseSession:
    return fx.CloseSession(Session(key, opened.session_id, opened.line), CloseReason.ERROR)


def after_a_bug(ledger: Ledger, event: ev.Event, next_timer: datetime) -> None:
    """Put in an event's place what lets the machine tell the customer."""
    conversation = ledger.record.conversation
    handoff = conversation.handoff
    if isinstance(event, ev.SessionOpened) and handoff:
        ledger.agenda[:0] = [ev.SpecialistFailed(ErrorCode.INTERNAL), _close_of(handoff.key, event)]
    elif not isinstance(event, ev.Interrupted):
        ledger.agenda.insert(0, ev.Interrupted())
    if isinstance(event, ev.DeadlineReached) and handoff and handoff.deadline:
        # Left alone, the timer would fire for ever, and the relay would never close.
        handoff = replace(handoff, deadline=None if handoff.result else next_timer)
        ledger.record.conversation = replace(conversation, state=UNREADABLE, handoff=handoff)


async def keep_result(store: Store, call: SpecialistCall, result: ev.Event, entry: Row) -> None:
    """Another worker took this one for dead, and ended its turn without the specialist's result."""
    if await insist(lambda: store.has_step(entry)):
        return  # the conflict was with our own commit, whose confirmation was lost
    id, now = entry["conversation_id"], entry["at"]
    key = call.envelope.key if isinstance(call, fx.OpenSession) else call.session.key
    log.warning("lost a turn to another worker", extra={"conversation": id, "external_key": key})
    match result:
        case ev.SessionOpened():
            await insist(lambda: closings.add(store, _close_of(key, result), now))
        case ev.SpecialistAnswered(answer) if answer.texts or answer.status:
            late, input_id = ev.SpecialistWrote(key, answer), f"{SYSTEM}late:{entry['step']}"
            await insist(lambda: store.enqueue(id, input_id, late, now, None))
