"""One message of a calling agent, as one turn of the persisted machine."""

import asyncio
import hashlib
import json
from contextlib import suppress

from pydantic_core import from_json

from orchestrator.channels.a2a.answers import Answer, stored_answer
from orchestrator.channels.a2a.context import read_caller
from orchestrator.channels.a2a.wire import Incoming
from orchestrator.core import Core
from orchestrator.runner.feed import Feed
from orchestrator.runner.runner import ShuttingDown, UnknownConversation
from states.conversation import Channel
from states.events import CustomerWrote
from states.step import begin

MOST_TURN_SECONDS = 60


def digest(*names: str) -> str:
    return hashlib.sha256(json.dumps(names).encode()).hexdigest()[:32]


def conversation_id(subject: str, context_id: str) -> str:
    """Two callers that choose the same context id get separate conversations."""
    return f"a2a-{digest(subject, context_id)}"


class Conversations:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._rules = core.performer.shop.rules

    async def answer(self, id: str, incoming: Incoming) -> Answer:
        """Raises `TimeoutError`, or whatever the runner does. The turn goes on all the same."""
        async with asyncio.timeout(MOST_TURN_SECONDS):
            if incoming.context_id:
                with suppress(UnknownConversation):
                    return await self._turn(id, incoming)
            # No resume secret, so nothing in the webchat can open it.
            await self._core.runner.create(begin(id, Channel.A2A))
            return await self._turn(id, incoming)

    async def _turn(self, id: str, incoming: Incoming) -> Answer:
        core = self._core
        async with core.runner.watch(id) as (record, feed):
            caller = read_caller(
                incoming.sources,
                incoming.variables,
                record.conversation,
                self._rules,
                core.clock.today(),
            )
            event = CustomerWrote(incoming.text, caller)
            await core.runner.submit(id, incoming.message_id, event, sender=feed)
            finished = await _turn_ends(feed, incoming.message_id)
        if answer := await stored_answer(core.store, record, incoming.message_id):
            return answer
        raise UnknownConversation if finished else ShuttingDown


async def _turn_ends(feed: Feed, message_id: str) -> bool:
    """False if the feed is closed first."""
    async for frames in feed:
        for frame in (from_json(each.text) for each in frames if each.offset is None):
            if frame["type"] == "turn" and frame["id"] == message_id:
                return True
    return False
