"""All of Trip, handing off to an agent that the official SDK serves."""

import json
from contextlib import asynccontextmanager

import pytest

from orchestrator.demo.hosting import hosted
from orchestrator.demo.remote_agent import SdkAgent
from states.handoff import Status
from tests.support import serve
from tests.support.core import M1_DIALOGUE, chat_with, environ_for, running_core
from tests.support.webchat import joined


@asynccontextmanager
async def agent_for(tmp_path):
    agent = SdkAgent()
    async with hosted(agent.app) as url:
        yield agent, environ_for(tmp_path, **agent.environ(url))


@pytest.mark.parametrize(
    ("reply", "state", "status"),
    [
        ({"closed": True}, "ended", Status.COMPLETED),
        ({"state": "rejected"}, "ended", Status.RETURN_TO_TRIAGE),
        ({"data": {"status": "ESCALATED"}}, "fallback_whatsapp", Status.ESCALATED),
        ({"texts": []}, "fallback_whatsapp", Status.FAILED),
        ({"status": 504}, "fallback_whatsapp", Status.FAILED),
    ],
)
async def test_each_ending_gives_its_result(tmp_path, reply, state, status):
    async with (
        agent_for(tmp_path) as (agent, environ),
        running_core(environ) as core,
        chat_with(core) as chat,
    ):
        agent.script("Olá", reply)
        await chat.say(*M1_DIALOGUE, "De manhã")
        conversation = (await core.runner.find(chat.id)).conversation
    assert (conversation.state, conversation.handoff.result.status) == (state, status)


async def test_after_a_kill_the_context_goes_on_and_no_message_is_sent_twice(tmp_path):
    async with agent_for(tmp_path) as (agent, environ), serve.served(environ, tmp_path) as trip:
        agent.script(
            "Olá", {"texts": ["Perdida"], "hang": True}, {"texts": ["Fim"], "closed": True}
        )
        pending = json.dumps({"type": "message", "id": "a", "text": "De manhã"})
        async with joined(trip.url) as chat:
            await chat.say(*M1_DIALOGUE)
            await chat.send_raw(pending)
            await serve.eventually(lambda: len(agent.received) == 2)
            trip.kill()
        await trip.start()
        async with joined(trip.url, resume=chat.resume, after=0) as chat:
            await chat.send_raw(pending)
            assert (await chat.say("Recebeu?"))[-1]["state"] == "ended"
    assert [message.text for message in agent.received[1:]] == ["De manhã", "Recebeu?"]
    assert len(agent.contexts) == 1
    messages = [(f["author"], f["text"]) for f in chat.frames if f["type"] == "message"]
    assert [text for author, text in messages if author == "specialist"] == ["Olá", "Fim"]
    # The customer is told that the message may not have arrived.
    assert messages[messages.index(("customer", "De manhã")) + 1][0] == "trip"
