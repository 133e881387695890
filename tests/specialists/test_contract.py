"""What the runner may assume of every specialist, checked over real HTTP."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, replace

import pytest

from orchestrator.app import pick_specialists
from orchestrator.clock import ManualClock
from orchestrator.demo.agentforce import Simulator
from orchestrator.demo.chatwoot import Desk
from orchestrator.demo.hosting import hosted
from orchestrator.demo.remote_agent import SdkAgent
from orchestrator.specialists import Specialist, SpecialistError
from orchestrator.specialists.breaker import FAILURES, PAUSE
from states.handoff import CloseReason, ErrorCode, Line, Session
from tests.support.agentforce import BALLOON, BARE
from tests.support.core import START, WHATSAPP
from tests.support.remote_agent import Relay

ATTEMPTS = 4  # the most that any client makes in one call
TIMEOUTS = ("AGENTFORCE_TIMEOUT", "REMOTE_AGENT_TIMEOUT", "CHATWOOT_TIMEOUT")


@dataclass
class Peer:
    """The far side, as far as the contract sees it."""

    server: Simulator | SdkAgent | Desk
    heard: Callable[[], list[list[str]]]  # each session's messages, the briefing first
    spoil: Callable[[dict], None]  # make the next call with a message go wrong


def agentforce(clock):
    org = Simulator(clock)
    return Peer(
        org,
        lambda: [[m.text for m in session.messages] for session in org.sessions.values()],
        lambda fault: org.script("message", fault),
    )


def a2a(clock):
    agent = SdkAgent()

    def heard():
        firsts = [[m.text] for m in agent.received if not m.context_id]
        for texts, context in zip(firsts, agent.contexts, strict=True):
            texts += [m.text for m in agent.received if m.context_id == context]
        return firsts

    return Peer(agent, heard, agent.script)


def chatwoot(clock):
    desk = Desk(clock)

    def spoil(fault):
        desk.script("message", fault)
        desk.script("read", fault | {"times": ATTEMPTS - 1})

    return Peer(
        desk, lambda: [t.notes[:1] + t.customer_texts for t in desk.tickets.values()], spoil
    )


@dataclass
class Rig:
    client: Specialist
    peer: Peer
    clock: ManualClock


@pytest.fixture(params=[agentforce, a2a, chatwoot])
def kind(request):
    return request.param


def client_of(kind, environ, clock):
    chosen = {"TRIP_SPECIALIST": kind.__name__, "TRIP_WHATSAPP_NUMBER": WHATSAPP}
    return aclosing(pick_specialists(environ | chosen, clock)[Line.FIRST])


@asynccontextmanager
async def rigged(kind, **more):
    clock = ManualClock(START)
    peer = kind(clock)
    async with (
        hosted(peer.server.app) as url,
        client_of(kind, peer.server.environ(url) | more, clock) as client,
    ):
        yield Rig(client, peer, clock)


@pytest.fixture
async def rig(kind):
    async with rigged(kind) as rig:
        yield rig


@pytest.fixture
async def relay(rig):
    relay = Relay(rig.client)
    await relay.begin()
    return relay


async def test_the_briefing_says_who_wants_what_and_is_answered_now_or_later(rig):
    answer = await Relay(rig.client).begin()
    [[briefing]] = rig.peer.heard()
    for fact in ("Ana Souza", "ana@viajebem.com.br", "Capadócia", "produto_nao_encontrado"):
        assert fact in briefing
    assert answer.status is None
    assert bool(answer.texts) is not answer.awaiting


async def test_an_envelope_with_no_values_is_taken(rig):
    assert (await Relay(rig.client, BARE).begin()).status is None
    assert "None" not in rig.peer.heard()[0][0]


async def test_messages_arrive_once_in_order_and_unchanged(rig, relay):
    texts = ['Até R$ 1.500,00 (por pessoa), "sem" pressa 🎈\nPode?', "sim"]
    for text in texts:
        await relay.say(text)
    assert rig.peer.heard()[0][1:] == texts


async def test_sessions_at_the_same_time_do_not_mix(rig):
    async def talk(number):
        slots = replace(BALLOON.slots, name=f"Cliente{number}")
        relay = Relay(rig.client, replace(BALLOON, key=f"c{number}:00000000", slots=slots))
        await relay.begin()
        await relay.say(f"Cliente{number}")

    await asyncio.gather(*map(talk, range(8)))
    assert len(rig.peer.heard()) == 8
    assert all(text in briefing for briefing, text in rig.peer.heard())


async def test_another_worker_carries_on_from_the_session_alone(kind):
    clock = ManualClock(START)
    peer = kind(clock)
    async with hosted(peer.server.app) as url:
        async with client_of(kind, peer.server.environ(url), clock) as first:
            relay = Relay(first)
            await relay.begin()
        async with client_of(kind, peer.server.environ(url), clock) as relay.client:
            await relay.say("continuo aqui")
    assert [texts[1:] for texts in peer.heard()] == [["continuo aqui"]]


@pytest.mark.parametrize("why", CloseReason)
async def test_closing_is_safe_to_repeat(rig, relay, why):
    await rig.client.close(relay.session, why)
    await rig.client.close(relay.session, why)
    assert [len(texts) for texts in rig.peer.heard()] == [1]


async def test_closing_an_unknown_session_is_no_error(rig):
    assert await rig.client.close(Session(BALLOON.key, "999"), CloseReason.IDLE) is None


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ({"status": 500}, ErrorCode.SERVER_ERROR),
        ({"status": 403}, ErrorCode.NOT_AUTHORISED),
        ({"status": 404}, ErrorCode.SESSION_GONE),
        ({"status": 422}, ErrorCode.REJECTED),
        ({"body": "<html>segredo</html>"}, ErrorCode.BAD_REPLY),
        ({"body": '["segredo"]'}, ErrorCode.BAD_REPLY),
        ({"drop": True}, ErrorCode.UNCONFIRMED),
    ],
)
async def test_a_failure_has_a_code_quotes_nothing_and_doubles_nothing(rig, relay, fault, code):
    rig.peer.spoil(fault)
    if "drop" in fault and rig.client.can_repeat:
        rig.peer.server.script("read", {"status": 500, "times": 10})  # aiohttp resends a GET
    with pytest.raises(SpecialistError) as failure:
        await relay.say("segredo")
    assert failure.value.code is code
    assert "segredo" not in str(failure.value)
    assert rig.peer.heard()[0].count("segredo") <= 1


async def test_silence_is_a_timeout(kind, rig, relay):
    async with hosted(rig.peer.server.app) as url:
        environ = rig.peer.server.environ(url) | dict.fromkeys(TIMEOUTS, "0.5")
        async with client_of(kind, environ, rig.clock) as relay.client:
            rig.peer.spoil({"hang": True})
            with pytest.raises(SpecialistError) as failure:
                await relay.say("alô")
    assert failure.value.code is ErrorCode.TIMEOUT
    assert rig.peer.heard()[0][1:] == ["alô"]


async def test_a_server_that_is_down_is_unreachable(kind):
    clock = ManualClock(START)
    server = kind(clock).server
    async with hosted(server.app) as url:
        environ = server.environ(url)
    async with client_of(kind, environ, clock) as client:
        with pytest.raises(SpecialistError) as failure:
            await client.open(BALLOON)
    assert failure.value.code is ErrorCode.UNREACHABLE


async def test_an_outage_suspends_hand_offs_for_a_while(rig, relay):
    for _ in range(FAILURES):
        assert rig.client.available
        rig.peer.spoil({"status": 503})
        with pytest.raises(SpecialistError):
            await relay.say("oi")
    assert not rig.client.available
    with pytest.raises(SpecialistError) as failure:
        await rig.client.open(BARE)
    assert failure.value.code is ErrorCode.BREAKER_OPEN
    rig.clock.advance(PAUSE)
    assert (await Relay(rig.client, BARE).begin()).status is None


async def test_calls_that_may_be_repeated_double_nothing(rig, relay):
    """The runner repeats a call only for a specialist that says that it may."""
    client = rig.client
    assert client.can_repeat is isinstance(rig.peer.server, Desk)
    if client.can_repeat:
        assert await client.open(BALLOON, again=True) == relay.session.id
        await client.brief(relay.session, BALLOON, again=True)
    await relay.say("oi")
    if client.can_repeat:
        await client.forward(relay.session, "oi", again=True)
    assert [texts[1:] for texts in rig.peer.heard()] == [["oi"]]
