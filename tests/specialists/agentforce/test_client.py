import asyncio
import json
from contextlib import aclosing
from dataclasses import replace
from datetime import timedelta

import pytest

from orchestrator.demo.agentforce import Reply, Simulator
from orchestrator.demo.hosting import hosted
from orchestrator.specialists import SpecialistError
from orchestrator.specialists.agentforce.case import CaseBuilder
from orchestrator.specialists.agentforce.client import Agentforce
from orchestrator.specialists.agentforce.settings import LOOSE_KEYS, AgentforceSettings
from states.handoff import Answer, CloseReason, ErrorCode, Status
from tests.support.agentforce import BALLOON, NOW, rigged


async def failure(call):
    with pytest.raises(SpecialistError) as caught:
        await call
    return caught.value.code


async def test_a_relay_makes_exactly_the_documented_requests(rig):
    rig.simulator.script("message", "Oi, Ana!", {"texts": ["Até logo", "SessionEnded:case_criado"]})
    session = await rig.open()
    assert await rig.client.brief(session, BALLOON) == Answer(("Oi, Ana!",))
    answer = await rig.client.forward(replace(session, sequence=2), " de manhã\n☀️ ")
    assert answer == Answer(("Até logo",), Status.COMPLETED, "case_criado")
    await rig.client.close(session, CloseReason.FINISHED)

    token, start, brief, message, end = rig.simulator.calls
    assert token.body["grant_type"] == "client_credentials"
    (variable,) = start.body.pop("variables")
    assert start.body == {
        "externalSessionKey": BALLOON.key,
        "instanceConfig": {"endpoint": rig.settings.instance_endpoint},
        "streamingCapabilities": {"chunkTypes": ["Text"]},
        "bypassUser": True,
    }
    assert (variable["name"], variable["type"]) == ("Sales_Case_Payload", "Text")
    assert json.loads(variable["value"]) == CaseBuilder(rig.settings, "iFriend").payload(BALLOON)
    assert brief.body["message"]["sequenceId"] == 1
    assert brief.body["message"]["text"].startswith("[CONTEXTO DO TRIP")
    assert message.path == f"/einstein/ai-agent/v1/sessions/{session.id}/messages"
    assert message.body == {"message": {"type": "Text", "sequenceId": 2, "text": " de manhã\n☀️ "}}
    assert (end.method, end.headers) == ("DELETE", {"x-session-end-reason": "UserRequest"})


async def test_the_endpoint_defaults_to_the_tokens_instance():
    async with rigged(AGENTFORCE_INSTANCE_ENDPOINT="") as rig:
        await rig.open()
        assert rig.simulator.calls[-1].body["instanceConfig"] == {"endpoint": rig.url}


async def test_loose_variables_go_by_their_mapped_names_and_the_case_can_be_turned_off():
    names = json.dumps({key: key.title() for key in LOOSE_KEYS})
    async with rigged(AGENTFORCE_CONTEXT_VARIABLES=names, AGENTFORCE_CASE_VARIABLE="") as rig:
        session = rig.simulator.sessions[(await rig.relay()).id]
    assert session.variables == {
        "Trip_Session_Id": "sse_u1_ab12cd34",
        "Handoff_Reason": "produto_nao_encontrado",
        "Account_Type": "agencia",
        "Customer_Name": "Ana Souza",
        "Customer_Email": "ana@viajebem.com.br",
        "Customer_Phone": "5511999990000",
        "Summary": "Procura passeio de balão na Capadócia para 2 pessoas em maio",
        "Channel": "sse",
    }
    assert "variável" not in session.messages[0].text


@pytest.mark.parametrize(
    ("why", "sent"),
    [
        (CloseReason.FINISHED, "UserRequest"),
        (CloseReason.TRANSFER, "Transfer"),
        (CloseReason.IDLE, "Expiration"),
        (CloseReason.ERROR, "Error"),
    ],
)
async def test_closing_names_its_reason_and_may_be_repeated(rig, why, sent):
    session = await rig.open()
    await rig.client.close(session, why)
    await rig.client.close(session, why)
    assert rig.simulator.sessions[session.id].end_reason == sent
    assert rig.statuses("end") == [200, 404]


async def test_simultaneous_calls_share_one_token_and_one_renewal(rig):
    sessions = await asyncio.gather(*(rig.open() for _ in range(30)))
    rig.simulator.expire_token()
    await asyncio.gather(*(rig.client.brief(session, BALLOON) for session in sessions))
    assert rig.statuses("token") == [200, 200]
    assert all(len(session.messages) == 1 for session in rig.simulator.sessions.values())


async def test_simultaneous_calls_share_a_failed_token_request(rig):
    rig.simulator.script("token", Reply(status=503))
    codes = await asyncio.gather(*(failure(rig.open()) for _ in range(10)))
    assert set(codes) == {ErrorCode.UNREACHABLE}
    assert rig.statuses("token") == [503]


async def test_a_cancelled_call_does_not_take_the_token_request_from_others(rig):
    first, second = asyncio.create_task(rig.open()), asyncio.create_task(rig.open())
    await asyncio.sleep(0)
    first.cancel()
    assert (await second).id in rig.simulator.sessions


@pytest.mark.parametrize(("issued_for", "kept", "renewed"), [(7200, 1190, 1201), (60, 50, 59)])
async def test_a_token_is_renewed_by_the_setting_or_its_own_expiry(rig, issued_for, kept, renewed):
    rig.simulator.token_seconds = issued_for
    await rig.open()
    rig.clock.advance(timedelta(seconds=kept))
    await rig.open()
    assert rig.statuses("token") == [200]
    rig.clock.advance(timedelta(seconds=renewed - kept))
    await rig.open()
    assert rig.statuses("token") == [200, 200]
    assert rig.statuses("start") == [200, 200, 200]


async def test_a_lasting_401_is_retried_once(rig):
    rig.simulator.script("start", Reply(status=401, times=5))
    assert await failure(rig.open()) is ErrorCode.NOT_AUTHORISED
    assert rig.statuses("start") == [401, 401]


async def test_wrong_credentials_are_named_without_the_secret():
    async with rigged(AGENTFORCE_CLIENT_SECRET="hunter2") as rig:
        with pytest.raises(SpecialistError, match=r"^not_authorised: HTTP 400 invalid_client$"):
            await rig.open()


@pytest.mark.parametrize("name", ["api_instance_url", "instance_url"])
async def test_a_token_reply_that_names_an_insecure_host_is_refused(rig, name):
    reply = {"access_token": "t", "instance_url": rig.url, "api_instance_url": rig.url}
    rig.simulator.script("token", Reply(body=json.dumps(reply | {name: "ftp://127.0.0.1"})))
    with pytest.raises(SpecialistError, match=f"token: {name} is not an https URL"):
        await rig.open()
    assert rig.statuses("start") == []


@pytest.mark.parametrize("reply", [Reply(drop=True), Reply(body="<html>"), Reply(body="{}")])
async def test_a_failed_token_request_means_that_the_message_never_left(rig, reply):
    session = await rig.relay()
    rig.simulator.expire_token()
    rig.simulator.script("token", reply)
    assert await failure(rig.client.forward(session, "oi")) is ErrorCode.UNREACHABLE
    assert len(rig.simulator.sessions[session.id].messages) == 1


@pytest.mark.parametrize("status", [423, 429])
async def test_a_refused_message_is_sent_again_after_a_pause(rig, status):
    session = await rig.relay()
    rig.simulator.script("message", Reply(status=status, times=2), "Pronto")
    assert (await rig.client.forward(session, "oi")).texts == ("Pronto",)
    assert rig.simulator.sessions[session.id].messages[1:] == [(2, "oi")]
    assert rig.clock.now() - NOW == timedelta(seconds=1.5)


async def test_a_400_is_retried_on_the_first_message_only(rig):
    rig.simulator.script("message", Reply(status=400), "Oi", Reply(status=400))
    session = await rig.relay()
    assert await failure(rig.client.forward(session, "oi")) is ErrorCode.REJECTED
    assert rig.statuses("message") == [400, 200, 400]


@pytest.mark.parametrize(
    ("reply", "code", "requests"),
    [
        (Reply(status=404), ErrorCode.SESSION_GONE, 1),
        (Reply(status=412, body=""), ErrorCode.REJECTED, 1),
        (Reply(status=302), ErrorCode.REJECTED, 1),
        (Reply(status=423, times=9), ErrorCode.REJECTED, 4),
        (Reply(status=429, times=9), ErrorCode.OVERLOADED, 4),
        (Reply(status=500), ErrorCode.SERVER_ERROR, 1),
        (Reply(status=503, body="<html>"), ErrorCode.SERVER_ERROR, 1),
        (Reply(drop=True), ErrorCode.UNCONFIRMED, 1),
        (Reply(body='{"messages": [{"ty'), ErrorCode.BAD_REPLY, 1),
        (Reply(body='{"messages": "oi"}'), ErrorCode.BAD_REPLY, 1),
        (Reply(body="[" * 100_000), ErrorCode.BAD_REPLY, 1),
        (Reply(texts=["a" * 2**20]), ErrorCode.BAD_REPLY, 1),
    ],
)
async def test_each_failure_has_its_code_and_only_refusals_are_resent(rig, reply, code, requests):
    session = await rig.relay()
    rig.simulator.script("message", reply)
    assert await failure(rig.client.forward(session, "oi")) is code
    assert len(rig.statuses("message")) == 1 + requests


async def test_a_message_that_times_out_is_not_resent_and_its_session_can_be_closed(rig):
    session = await rig.relay()
    rig.simulator.script("message", Reply(hang=True))
    impatient = rig.settings.model_copy(update={"timeout": 1})
    async with aclosing(Agentforce(impatient, rig.clock, "iFriend")) as client:
        assert await failure(client.forward(session, "oi")) is ErrorCode.TIMEOUT
    await rig.client.close(session, CloseReason.ERROR)
    remote = rig.simulator.sessions[session.id]
    assert (remote.messages[1:], remote.end_reason) == ([(2, "oi")], "Error")


async def test_an_org_that_is_not_listening_is_unreachable(rig):
    simulator = Simulator()
    async with hosted(simulator.app) as url:
        settings = AgentforceSettings.load(simulator.environ(url))
    async with aclosing(Agentforce(settings, rig.clock, "iFriend")) as client:
        assert await failure(client.open(BALLOON)) is ErrorCode.UNREACHABLE


@pytest.mark.parametrize("body", ["{}", '{"sessionId": 7}', '{"sessionId": "a\\u0000"}', "[]"])
async def test_a_start_without_a_usable_session_id_is_a_bad_reply(rig, body):
    rig.simulator.script("start", Reply(body=body))
    assert await failure(rig.open()) is ErrorCode.BAD_REPLY


async def test_failing_messages_open_the_breaker_though_sessions_open_and_close(rig):
    spare = await rig.relay()
    rig.simulator.script("message", Reply(status=500, times=3))
    for _ in range(3):
        assert rig.client.available
        session = await rig.open()
        await failure(rig.client.brief(session, BALLOON))
        await rig.client.close(session, CloseReason.ERROR)
    calls = len(rig.simulator.calls)
    assert not rig.client.available
    assert await failure(rig.open()) is ErrorCode.BREAKER_OPEN
    assert await failure(rig.client.forward(spare, "oi")) is ErrorCode.BREAKER_OPEN
    assert len(rig.simulator.calls) == calls

    await rig.client.close(spare, CloseReason.ERROR)
    assert not rig.simulator.sessions[spare.id].open
    rig.clock.advance(timedelta(seconds=60))
    assert (await rig.relay()).id in rig.simulator.sessions


@pytest.mark.parametrize("status", [400, 404])
async def test_one_conversations_refusals_do_not_shut_out_the_others(rig, status):
    rig.simulator.script("start", Reply(status=status, times=5))
    for _ in range(5):
        assert await failure(rig.open()) is ErrorCode.REJECTED
    assert rig.client.available


async def test_an_errors_detail_never_quotes_the_reply(rig):
    body = json.dumps({"error": "ana@viajebem.com.br is bad", "message": "Ana Souza"})
    rig.simulator.script("start", Reply(status=400, body=body))
    with pytest.raises(SpecialistError, match=r"^rejected: HTTP 400$"):
        await rig.open()
