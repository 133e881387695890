import json
from contextlib import asynccontextmanager
from dataclasses import replace
from decimal import Decimal

import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from orchestrator.demo.hosting import hosted
from orchestrator.errors import SetupError
from orchestrator.specialists import SpecialistError, gecx
from orchestrator.specialists.remote_agent.card import read_card
from states.handoff import CloseReason, ErrorCode, Status
from states.products import Product
from tests.support.agentforce import BALLOON
from tests.support.remote_agent import Relay, client_for, rigged

DIALECTS = [
    (binding, version) for binding in ("JSONRPC", "HTTP+JSON") for version in ("1.0", "0.3")
]


@pytest.mark.parametrize("dialect", DIALECTS)
async def test_a_relay_keeps_one_context_until_the_agent_closes_it(dialect):
    async with rigged(*dialect) as (agent, client):
        relay = Relay(client)
        answers = [await relay.begin(), await relay.say("de manhã"), await relay.say("sim")]
    assert [len(answer.texts) for answer in answers] == [1, 1, 1]
    assert [answer.status for answer in answers] == [None, None, Status.COMPLETED]
    assert (answers[-1].outcome, answers[-1].session_closed) == ("case_criado", True)
    (context,) = agent.contexts
    assert [message.context_id for message in agent.received] == ["", context, context]


@pytest.mark.parametrize("dialect", DIALECTS)
async def test_a_waiting_task_is_continued_shows_each_artifact_once_and_is_cancelled(dialect):
    async with rigged(*dialect) as (agent, client):
        agent.script(
            {"state": "input_required", "artifacts": ["Opção A"], "texts": ["Serve?"]},
            {"artifacts": ["Opção B"], "texts": ["Serve?"]},
        )
        relay = Relay(client)
        assert (await relay.begin()).texts == ("Opção A", "Serve?")
        assert (await relay.say("não")).texts == ("Opção B", "Serve?")
        for _ in range(2):
            await client.close(relay.session, CloseReason.FINISHED)
    assert agent.cancelled == [agent.received[1].task_id]


async def test_the_envelope_is_a_data_part_with_ids_and_money_as_text():
    product = Product("0042", "Balão", "Capadócia", price=Decimal("1234.50"))
    async with rigged() as (agent, client):
        await Relay(client, replace(BALLOON, chosen=(product,))).begin()
    (data,) = agent.received[0].data
    assert data["chosen"] == [
        {"id": "0042", "name": "Balão", "price": "1234.50", "currency": "BRL"}
    ]
    assert (data["handoff_key"], data["intent"]) == (BALLOON.key, "produto_nao_encontrado")
    assert data["customer"]["phone"] == "5511999990000"
    assert data["trip"]["start_date"] == "2026-05-10"
    assert data["user"] == {"presence": "new", "verified": False}
    assert "whitelabel" not in data


async def test_variables_are_mapped_out_carried_and_mapped_back():
    async with rigged(
        REMOTE_AGENT_INPUT_VARIABLES='{"customer_name": "nome", "whitelabel": "parceiro"}',
        REMOTE_AGENT_OUTPUT_VARIABLES='{"outcome": "fim", "status": "estado"}',
    ) as (agent, client):
        agent.script(
            {"texts": ["a"], "variables": {"fim": "sem_produto"}},
            {"texts": ["b"], "variables": {"estado": "RETURN_TO_TRIAGE"}},
        )
        relay = Relay(client)
        assert (await relay.begin()).status is None
        answer = await relay.say("oi")
    assert [message.variables for message in agent.received] == [
        {"nome": "Ana Souza"},
        {"nome": "Ana Souza", "fim": "sem_produto"},
    ]
    assert (answer.status, answer.outcome) == (Status.RETURN_TO_TRIAGE, "sem_produto")


@pytest.mark.parametrize(
    ("reply", "status", "shown"),
    [
        ({"closed": True}, Status.COMPLETED, True),
        ({"closed": True, "texts": []}, Status.COMPLETED, False),
        ({"state": "completed"}, Status.COMPLETED, True),
        ({"state": "completed", "closed": False}, None, True),
        ({"state": "input_required"}, None, True),
        ({"state": "rejected"}, Status.RETURN_TO_TRIAGE, True),
        ({"state": "failed"}, Status.FAILED, False),
        ({"state": "canceled"}, Status.FAILED, False),
        ({"state": "auth_required"}, Status.FAILED, False),
        ({"data": {"status": "ESCALATED"}}, Status.ESCALATED, True),
        ({"data": {"status": "ESCALATED"}, "state": "completed"}, Status.ESCALATED, True),
        ({"data": {"status": "failed"}}, None, True),
        ({"texts": []}, Status.FAILED, False),
        ({"texts": [" \n"], "state": "completed"}, Status.FAILED, False),
    ],
)
async def test_signals_and_task_states_become_results(reply, status, shown):
    async with rigged() as (agent, client):
        agent.script({"texts": ["texto"]} | reply)
        answer = await Relay(client).begin()
    assert (answer.status, answer.texts) == (status, ("texto",) if shown else ())


async def test_an_agent_with_a_task_per_turn_goes_on_in_the_same_context():
    async with rigged(REMOTE_AGENT_TASK_PER_TURN="true") as (agent, client):
        agent.script({"state": "completed", "artifacts": ["ok"], "times": 2})
        relay = Relay(client)
        answers = [await relay.begin(), await relay.say("oi")]
    assert [(answer.texts, answer.status) for answer in answers] == [(("ok",), None)] * 2
    assert (len(agent.contexts), agent.received[1].task_id) == (1, "")


async def test_an_agent_that_crashes_is_a_server_error_without_its_text():
    async with rigged() as (agent, client):
        agent.script({"crash": True})
        with pytest.raises(SpecialistError) as failure:
            await Relay(client).begin()
    assert str(failure.value) == "server_error: InternalError"


def card_of(url, binding="HTTP+JSON"):
    interface = {"url": url, "protocolBinding": binding, "protocolVersion": "1.0"}
    return json.dumps({"name": "agent", "supportedInterfaces": [interface]})


@asynccontextmanager
async def raw_agent(tmp_path, replies, **more):
    """An HTTP+JSON agent with no discovery, which repeats its last reply."""
    bodies = []

    async def serve(request):
        bodies.append(await request.json() if request.method == "POST" else request.url.path)
        return JSONResponse(replies[min(len(bodies), len(replies)) - 1])

    app = Starlette(routes=[Route("/v1/apps/a/{path:path}", serve, methods=["GET", "POST"])])
    async with hosted(app) as url:
        (tmp_path / "card.json").write_text(card_of(f"{url}/v1/apps/a"), "utf-8-sig")
        async with client_for({"REMOTE_AGENT_CARD": str(tmp_path / "card.json")} | more) as client:
            yield bodies, Relay(client)


@pytest.mark.parametrize("field", ["parts", "content"])
async def test_cx_agent_studios_dialect_is_read_and_can_be_written(tmp_path, field):
    metadata = {gecx.KEY: {"session_metadata": {"closed": True}}}
    reply = {"message": {"messageId": "m", "content": [{"text": "Olá"}], "metadata": metadata}}
    async with raw_agent(tmp_path, [reply], REMOTE_AGENT_PARTS_FIELD=field) as (bodies, relay):
        answer = await relay.begin()
    assert (answer.texts, answer.status) == (("Olá",), Status.COMPLETED)
    message = bodies[0]["message"]
    assert message.keys() == {"messageId", "role", "metadata", field}
    assert json.loads(message["metadata"][gecx.KEY])["sessionMetadata"] == {"closed": False}


WORKING = {"id": "t", "contextId": "c", "status": {"state": "TASK_STATE_WORKING"}}


async def test_a_working_task_is_polled_and_its_chunks_are_joined_without_thoughts(tmp_path):
    parts = [{"text": "hm", "metadata": {"adk_thought": True}}, {"text": "Pron"}, {"text": "to"}]
    done = WORKING | {"status": {"state": "TASK_STATE_COMPLETED"}, "artifacts": [{"parts": parts}]}
    async with raw_agent(tmp_path, [{"task": WORKING}, WORKING, done]) as (bodies, relay):
        assert (await relay.begin()).texts == ("Pronto",)
    assert bodies[1:] == ["/v1/apps/a/tasks/t"] * 2


@pytest.mark.parametrize(
    ("replies", "code"),
    [
        ([{"task": WORKING}, WORKING], ErrorCode.TIMEOUT),
        ([{}], ErrorCode.BAD_REPLY),
        ([None], ErrorCode.BAD_REPLY),
        ([{"message": {"parts": 3}}], ErrorCode.BAD_REPLY),
        ([{"message": {"parts": [{"text": "x" * (5 << 20)}]}}], ErrorCode.BAD_REPLY),
    ],
    ids=["endless", "empty", "null", "misshapen", "huge"],
)
async def test_a_reply_that_is_no_answer_fails(tmp_path, replies, code):
    async with raw_agent(tmp_path, replies, REMOTE_AGENT_TIMEOUT="5") as (_, relay):
        with pytest.raises(SpecialistError) as failure:
            await relay.begin()
    assert failure.value.code is code


@pytest.mark.parametrize(
    ("card", "cause"),
    [
        (card_of("https://other.test/a2a"), "another host"),
        (card_of("http://localhost:8080"), "another host"),
        (card_of("http://agent.test"), "must use https"),
        (card_of("https://agent.test", "GRPC"), "lists no"),
        ("[]", "not an agent card"),
    ],
)
def test_a_discovered_card_cannot_lead_elsewhere(card, cause):
    with pytest.raises(ValueError, match=cause):
        read_card(card.encode(), "https://agent.test/.well-known/agent-card.json")


def test_a_bad_card_file_stops_the_start(tmp_path):
    (tmp_path / "card.json").write_text("{")
    with pytest.raises(SetupError, match="REMOTE_AGENT_CARD: not an agent card"):
        client_for({"REMOTE_AGENT_CARD": str(tmp_path / "card.json")})
