import asyncio
import signal
from contextlib import aclosing
from dataclasses import replace

import pytest
from pydantic import ValidationError

from orchestrator.demo.agentforce import Reply, Simulator, agent
from orchestrator.demo.agentforce.simulator import AGENT_ID, ENDPOINT
from orchestrator.demo.hosting import hosted
from orchestrator.http import Client
from orchestrator.specialists.agentforce.client import Agentforce
from orchestrator.specialists.agentforce.org import Org
from orchestrator.specialists.agentforce.settings import AgentforceSettings
from states.handoff import Status
from tests.support.agentforce import BALLOON

START = {"externalSessionKey": "k", "instanceConfig": {"endpoint": ENDPOINT}}


def message(sequence):
    return {"message": {"type": "Text", "sequenceId": sequence, "text": "oi"}}


@pytest.fixture
async def api(rig):
    async with Client() as http, aclosing(Org(rig.settings, rig.clock)) as org:
        token = await org.token()
        http.base_url = f"{rig.url}/einstein/ai-agent/v1"
        http.headers["Authorization"] = f"Bearer {token.value}"
        yield http


@pytest.mark.parametrize(
    ("said", "status", "outcome", "cases"),
    [
        (["Somos 2 pessoas, de manhã", "sim"], Status.COMPLETED, "case_criado", [BALLOON.key]),
        (["não", "Não, obrigada"], Status.RETURN_TO_TRIAGE, "sem_produto", []),
        (["Quero falar com um humano"], Status.ESCALATED, "", []),
    ],
)
async def test_the_agent_qualifies_and_decides(rig, said, status, outcome, cases):
    session = await rig.relay()
    answers = [
        await rig.client.forward(replace(session, sequence=number), text)
        for number, text in enumerate(said, 2)
    ]
    assert all(answer.texts for answer in answers)
    assert (answers[-1].status, answers[-1].outcome) == (status, outcome)
    assert list(rig.simulator.cases.records) == cases


def test_the_agent_never_names_its_platform():
    said = " ".join(agent.TEXTS.values()).lower()
    assert not [word for word in ("agentforce", "salesforce", "sdr") if word in said]


async def test_a_start_is_greeted_and_checked(api):
    path = f"/agents/{AGENT_ID}/sessions"
    assert (await api.post(path, json=START)).json()["messages"][0]["type"] == "Inform"
    assert (await api.post(path, json=START | {"locale": "pt"})).status_code == 400
    assert (await api.post(path, json={"externalSessionKey": "k"})).status_code == 400
    assert (await api.post(path, content=b"{")).status_code == 400
    assert (await api.post(path, json=START, headers={"Authorization": "x"})).status_code == 401


async def test_messages_must_rise_and_end_reasons_be_known(rig, api):
    path = f"/sessions/{(await rig.open()).id}"
    sent = [await api.post(f"{path}/messages", json=message(n)) for n in (1, 1, 5, "6")]
    assert [reply.status_code for reply in sent] == [200, 400, 200, 400]
    ends = [
        await api.delete(path, headers={"x-session-end-reason": r}) for r in ("Timeout", "Other")
    ]
    assert [reply.status_code for reply in ends] == [400, 200]
    assert (await api.post(f"{path}/messages", json=message(9))).status_code == 404


async def test_a_session_takes_one_request_at_a_time(rig, api):
    session = rig.simulator.sessions[(await rig.open()).id]
    path = f"/sessions/{session.id}/messages"
    rig.simulator.script("message", Reply(hang=True))
    hung = asyncio.create_task(api.post(path, json=message(1)))
    while not session.busy:  # noqa: ASYNC110
        await asyncio.sleep(0.001)
    assert (await api.post(path, json=message(2))).status_code == 423
    hung.cancel()


async def test_a_scripted_expiry_costs_one_401(rig):
    rig.simulator.script("message", {"expire_token": True}, "Oi")
    await rig.relay()
    assert (rig.statuses("message"), rig.simulator.unused) == ([401, 200], {})


def test_a_mistyped_script_is_refused():
    with pytest.raises(ValidationError):
        Simulator().script("message", {"text": "oi"})
    with pytest.raises(ValueError, match="not one of"):
        Simulator().script("messages", "oi")


async def test_memory_is_bounded_and_hosting_leaves_signals_alone(rig):
    simulator, handler = Simulator(capacity=2), signal.getsignal(signal.SIGTERM)
    async with hosted(simulator.app) as url:
        assert signal.getsignal(signal.SIGTERM) is handler
        settings = AgentforceSettings.load(simulator.environ(url))
        async with aclosing(Agentforce(settings, rig.clock, "iFriend")) as client:
            opened = [await client.open(BALLOON) for _ in range(20)]
    assert len(simulator.calls) <= 4
    assert list(simulator.sessions) == opened[-2:]
