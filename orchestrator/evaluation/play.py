"""Playing simulated customers against the real machine, runner and rules."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, time
from itertools import product
from typing import Any

from orchestrator.app import Parts
from orchestrator.catalog.search import LocalCatalog
from orchestrator.clock import LOCAL_ZONE, Clock, ManualClock
from orchestrator.core import Core
from orchestrator.demo.agentforce import Simulator
from orchestrator.evaluation.actor import Actor
from orchestrator.evaluation.confirming import View
from orchestrator.evaluation.customers import Customer
from orchestrator.evaluation.stage import staged
from orchestrator.evaluation.ways import Way
from orchestrator.recap import noted
from orchestrator.shopping.shop import Shop
from orchestrator.understanding.model.completer import (
    Completer,
    WatchedCompleter,
)
from states.conversation import Channel, Conversation
from states.events import CustomerWrote
from states.slots import Ask
from states.step import begin


@dataclass(slots=True)
class Played:
    customer: Customer
    way: Way = Way.COOPERATIVE
    reason: str | None = None
    case: dict[str, Any] = field(default_factory=dict)  # as the specialist received it
    stopped: str | None = None  # why there was no hand-off
    model_calls: list[int] = field(default_factory=list)  # in each turn
    failed_calls: int = 0
    disturbed: bool = False
    repeats: int = 0
    confirmations: int = 0
    dialogue: list[str] = field(default_factory=list)


async def play(
    customers: Sequence[Customer],
    completer: Completer | None,
    ways: Sequence[Way] = (Way.COOPERATIVE,),
) -> list[Played]:
    clock = ManualClock(Clock().now())
    model = WatchedCompleter(completer) if completer else None
    results = [Played(customer, way) for customer, way in product(customers, ways)]
    async with staged(Parts(clock, (Shop(LocalCatalog([])), None), model), {}) as (core, simulator):
        for number, played in enumerate(results):
            noon = datetime.combine(played.customer.today, time(12), LOCAL_ZONE)
            clock.advance(noon - clock.now())
            simulator.reset()
            await _converse(core, simulator, model, f"e{number}", played)
    return results


def _view(conversation: Conversation) -> View:
    listed = noted(conversation) if Ask.CONFIRM in conversation.asks else []
    labels = {item["slot"]: item["label"] for item in listed}
    return View(conversation.asks, conversation.slots, labels)


async def _converse(
    core: Core, simulator: Simulator, model: WatchedCompleter | None, id: str, played: Played
) -> None:
    actor = Actor(played.customer, played.way)
    await core.runner.create(begin(id, Channel.WEBCHAT))
    # While it is watched, the runner does not load the conversation again for each turn.
    async with core.runner.watch(id) as (record, _):
        while not simulator.sessions:
            turn, conversation = len(played.model_calls), record.conversation
            text = actor.reply(_view(conversation))
            if text is None:
                asked = ", ".join(conversation.asks) or "nothing"
                tired = f"still asking after {turn} turns"
                why = tired if actor.is_tired else "the customer has no answer"
                played.stopped = f"in {conversation.state}, Trip asks for {asked}; {why}"
                break
            await core.runner.submit(id, str(turn), CustomerWrote(text))
            await core.runner.settle()
            record = core.runner.current(id) or record
            played.confirmations += Ask.CONFIRM in record.conversation.asks
            played.model_calls.append(model.calls if model else 0)
            if model:
                played.failed_calls += len(model.failures)
                model.calls, model.failures = 0, []
    played.repeats, played.disturbed = actor.repeats, actor.disturbed
    if simulator.sessions and (handoff := record.conversation.handoff):
        played.reason = handoff.offer.reason
        played.case = next(iter(simulator.sessions.values())).case or {}
    for frame in await core.store.messages(id, 1, record.last_offset):
        message = json.loads(frame.text)
        played.dialogue.append(f"{message['author']}: {message['text']}")
