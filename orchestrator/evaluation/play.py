"""Playing simulated customers against the real machine, runner and rules."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, time
from tempfile import TemporaryDirectory
from typing import Any

from orchestrator.app import Parts, assemble
from orchestrator.catalog.search import LocalCatalog
from orchestrator.clock import LOCAL_ZONE, Clock, ManualClock
from orchestrator.core import Core
from orchestrator.demo import NOBODYS_NUMBER
from orchestrator.demo.agentforce import Simulator
from orchestrator.demo.hosting import hosted
from orchestrator.evaluation.customers import Customer
from orchestrator.understanding.model.completer import (
    Completer,
    WatchedCompleter,
)
from states.conversation import Channel
from states.events import CustomerWrote
from states.step import begin

MOST_ANSWERS = 20


@dataclass(slots=True)
class Played:
    customer: Customer
    reason: str | None = None
    case: dict[str, Any] = field(default_factory=dict)  # as the specialist received it
    stopped: str | None = None  # why there was no hand-off
    model_calls: list[int] = field(default_factory=list)  # in each turn
    failed_calls: int = 0
    dialogue: list[str] = field(default_factory=list)


async def play(customers: Sequence[Customer], completer: Completer | None) -> list[Played]:
    """No setting of the caller's is read, so neither a real database nor a real org is touched."""
    clock = ManualClock(Clock().now())
    model = WatchedCompleter(completer) if completer else None
    simulator = Simulator(clock)
    with TemporaryDirectory(prefix="trip-eval-") as directory:
        async with hosted(simulator.app) as url:
            environ = simulator.environ(url) | {
                "TRIP_DATABASE_URL": f"sqlite:///{directory}/eval.db",
                "TRIP_WHATSAPP_NUMBER": NOBODYS_NUMBER,
            }
            core = assemble(environ, Parts(clock, (LocalCatalog([]), None), model))
            results = []
            async with core.running():
                for number, customer in enumerate(customers):
                    noon = datetime.combine(customer.today, time(12), LOCAL_ZONE)
                    clock.advance(noon - clock.now())
                    simulator.reset()
                    results.append(await _converse(core, simulator, model, f"e{number}", customer))
    return results


async def _converse(
    core: Core, simulator: Simulator, model: WatchedCompleter | None, id: str, customer: Customer
) -> Played:
    played, opening = Played(customer), iter(customer.opening)
    conversation, last_offset = begin(id, Channel.WEBCHAT), 0
    await core.runner.create(conversation)
    while not simulator.sessions:
        turn = len(played.model_calls)
        text = next(opening, None) or customer.answer(conversation.asks)
        if not text or turn == len(customer.opening) + MOST_ANSWERS:
            asked = ", ".join(conversation.asks) or "nothing"
            why = f"still asking after {turn} turns" if text else "the customer has no answer"
            played.stopped = f"in {conversation.state}, Trip asks for {asked}; {why}"
            break
        await core.runner.submit(id, str(turn), CustomerWrote(text))
        await core.runner.settle()
        record = await core.runner.find(id)
        assert record
        conversation, last_offset = record.conversation, record.last_offset
        played.model_calls.append(model.calls if model else 0)
        if model:
            played.failed_calls += len(model.failures)
            model.calls, model.failures = 0, []
    if simulator.sessions and conversation.handoff:
        played.reason = conversation.handoff.offer.reason
        played.case = next(iter(simulator.sessions.values())).case or {}
    for frame in await core.store.messages(id, 1, last_offset):
        message = json.loads(frame.text)
        played.dialogue.append(f"{message['author']}: {message['text']}")
    return played
