"""Trip and the stand-in desk, each calling the other over real HTTP."""

import json
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import timedelta

import pytest
from sqlalchemy import select

from orchestrator import http as outside
from orchestrator.channels import desk_webhook
from orchestrator.channels.limits import MOST_FRAME_BYTES, MOST_TEXT_CHARACTERS
from orchestrator.clock import Clock, ManualClock
from orchestrator.core import Core
from orchestrator.demo.chatwoot import Desk, Message
from orchestrator.store.records import StoreUnavailable
from orchestrator.store.tables import MarkRow
from states.handoff import ErrorCode, Line, Status
from tests.support import serve
from tests.support.agentforce import BARE
from tests.support.core import M1_DIALOGUE, START, environ_for, simulated_org
from tests.support.desk import stand_in_desk
from tests.support.webchat import Client, joined, served


def said_by(author, frames):
    return [frame["text"] for frame in frames if frame.get("author") == author]


@dataclass
class Rig:
    desk: Desk
    core: Core
    url: str
    chat: Client

    async def record(self):
        await self.core.runner.settle()
        await self.desk.settle()
        await self.core.runner.settle()
        return await self.core.runner.find(self.chat.id)

    async def conversation(self):
        return (await self.record()).conversation

    async def frames(self):
        frames = await self.core.store.messages(self.chat.id, 1, (await self.record()).last_offset)
        return [json.loads(frame.text) for frame in frames]

    async def shown(self):
        return said_by("specialist", await self.frames())

    async def let_pass(self, **time):
        self.core.clock.advance(timedelta(**time))
        await self.core.runner.sweep()

    async def post(self, body, headers):
        async with outside.Client() as http:
            reply = await http.post(self.desk.webhook_url, content=body, headers=headers)
        return reply.status_code

    def event(self, text="Olá", **ticket):
        return Message(900, 0, "outgoing", text).pushed(replace(self.desk.ticket, **ticket))


@asynccontextmanager
async def relaying(tmp_path, **more):
    clock = ManualClock(START)
    async with (
        stand_in_desk(clock) as (desk, environ),
        served(environ_for(tmp_path, **environ | more), clock=clock) as (core, url),
        joined(url) as chat,
    ):
        desk.webhook_url = url + desk_webhook.PATH
        assert (await chat.say(*M1_DIALOGUE))[-1]["state"] == "relaying"
        yield Rig(desk, core, url, chat)


@pytest.fixture
async def rig(tmp_path):
    async with relaying(tmp_path, TRIP_SPECIALIST="chatwoot") as rig:
        yield rig


async def test_the_customer_and_the_team_talk_until_the_ticket_is_resolved(rig):
    await rig.desk.reply("Olá, Ana!\\\nSou a Bia.")
    await rig.chat.until("message", author="specialist", text="Olá, Ana!\nSou a Bia.")
    await rig.chat.say("Oi, Bia", "De manhã")
    await rig.desk.resolve()
    await rig.chat.until("status", state="ended")
    assert rig.desk.ticket.customer_texts == ["Oi, Bia", "De manhã"]
    assert await rig.shown() == ["Olá, Ana!\nSou a Bia."]
    result = (await rig.conversation()).handoff.result
    assert (result.status, result.summary) == (Status.COMPLETED, "atendido")
    assert (await rig.chat.say("Passeio em Lisboa"))[-1]["state"] == "discovering"


async def test_only_public_replies_are_shown_by_either_way(rig):
    await rig.desk.reply("Cliente difícil", private=True)
    await rig.desk.reply("Avalie o atendimento", message_type="template")
    await rig.desk.reply("Atribuído à Bia", message_type="activity")
    await rig.desk.reply("Apagada", content_attributes={"deleted": True})
    await rig.desk.reply(None, attachments=[{"data_url": "https://desk.test/roteiro.pdf"}])
    await desk_webhook.catch_up(rig.core)
    assert await rig.shown() == ["https://desk.test/roteiro.pdf"]


async def test_a_reply_is_shown_once_however_often_it_comes(rig):
    message = await rig.desk.reply("Olá")
    assert await rig.desk.deliver(message) == 200
    assert await rig.desk.push(message.pushed(rig.desk.ticket, "message_updated")) == 200
    await desk_webhook.catch_up(rig.core)
    await rig.desk.reply("Olá")
    assert await rig.shown() == ["Olá", "Olá"]


async def test_a_customer_who_was_offline_gets_the_reply_on_return(rig):
    after = (await rig.record()).last_offset
    await rig.chat.socket.close()
    await rig.desk.reply("Ainda está aí?")
    async with joined(rig.url, resume=rig.chat.resume, after=after) as chat:
        await chat.say("Estou")
        assert said_by("specialist", chat.frames) == ["Ainda está aí?"]


async def test_with_no_answer_in_time_whatsapp_is_given_and_a_late_reply_still_shows(rig):
    await rig.desk.reply("Vou ver depois", private=True)
    await rig.let_pass(minutes=5)
    conversation = await rig.conversation()
    assert conversation.state == "fallback_whatsapp"
    assert conversation.handoff.result.error_code is ErrorCode.NO_ANSWER
    assert rig.desk.ticket.status == "open"
    await rig.desk.reply("Desculpe a demora")
    await rig.desk.resolve()
    assert await rig.shown() == ["Desculpe a demora"]
    assert (await rig.conversation()).state == "fallback_whatsapp"


async def test_the_echo_of_our_own_close_changes_nothing(rig):
    await rig.chat.press("end")
    before = await rig.record()
    assert rig.desk.ticket.status == "resolved"
    assert await rig.desk.resolve() == 200
    assert await rig.record() == before
    assert before.conversation.handoff.result.summary == "customer_left"


async def test_an_escalation_goes_to_the_desk_before_whatsapp(tmp_path):
    async with (
        simulated_org() as (org, environ),
        relaying(tmp_path, TRIP_ESCALATION="chatwoot", **environ) as rig,
    ):
        assert not rig.desk.tickets
        assert (await rig.chat.say("Quero um atendente"))[-1]["state"] == "relaying"
        await rig.desk.reply("Aqui é a Bia")
        await rig.chat.say("Oi, Bia")
        assert (await rig.shown())[-1] == "Aqui é a Bia"
        assert rig.desk.ticket.customer_texts == ["Oi, Bia"]
        assert [session.end_reason for session in org.sessions.values()] == ["Transfer"]


async def test_a_message_that_cannot_be_delivered_is_kept_and_marked(rig):
    rig.desk.script("message", {"status": 500, "times": 4})
    assert (await rig.chat.say("Pode ser dia 12?"))[-1]["state"] == "fallback_whatsapp"
    marked = select(MarkRow.conversation_id).where(MarkRow.label == "undelivered")
    assert await rig.core.store.run(lambda c: c.scalars(marked).all()) == [rig.chat.id]
    assert said_by("customer", await rig.frames())[-1] == "Pode ser dia 12?"


async def test_a_webhook_that_is_unsigned_forged_or_old_changes_nothing(rig):
    before, body = await rig.record(), json.dumps(rig.event()).encode()
    signed = rig.desk.sign(body)
    stale = Desk(ManualClock(START - timedelta(minutes=6))).sign(body)
    for headers in (
        {},
        stale,
        stale | {"X-Chatwoot-Timestamp": signed["X-Chatwoot-Timestamp"]},
        signed | {"X-Chatwoot-Timestamp": "agora"},
        signed | {"X-Chatwoot-Signature": "sha256=é".encode()},
        rig.desk.sign(body + b" "),
    ):
        assert await rig.post(body, headers) == 401
    assert await rig.record() == before
    assert await rig.post(body, signed) == 200
    assert await rig.shown() == ["Olá"]


async def test_a_malformed_or_oversized_webhook_changes_nothing(rig):
    before, event = await rig.record(), rig.event()
    unsaid = {name: value for name, value in event.items() if name != "private"}
    changes = ({"id": None}, {"id": 1 << 70}, {"content": 3}, {"private": 0}, {"conversation": []})
    for bad in (b"", b"\xff", b"[" * 9000, [], {}, unsaid, *(event | each for each in changes)):
        assert await rig.desk.push(bad) == 400
    assert await rig.desk.push(rig.event("x" * (MOST_TEXT_CHARACTERS + 1))) == 413
    assert await rig.desk.push(event | {"extra": "x" * MOST_FRAME_BYTES}) == 413
    assert await rig.desk.push({"event": "conversation_typing_on"}) == 200
    assert await rig.record() == before


async def test_a_reply_that_no_database_could_hold_is_mended(rig):
    assert await rig.desk.push(json.dumps(rig.event("a\0b")).encode()) == 200
    assert await rig.shown() == ["a\ufffdb"]


@pytest.mark.parametrize("ended", [False, True])
async def test_a_webhook_cannot_write_into_a_conversation_without_that_ticket(rig, ended):
    if ended:
        await rig.chat.press("end")
    before = await rig.record()
    async with joined(rig.url) as other:
        await other.say("Oi")
        for key in (f"{other.id}:00000000", f"{rig.chat.id}:00000000", "nobody:0", "\0"):
            event = rig.event(additional_attributes={"trip_handoff_key": key})
            assert await rig.desk.push(event) == 404
        assert not said_by("specialist", await other.say("Oi"))
    assert await rig.desk.push(rig.event(id=2)) == 404
    assert await rig.desk.push(rig.event(additional_attributes={})) == 200
    assert await rig.desk.resolve(replace(rig.desk.ticket, id=2, messages=[])) == 200
    assert await rig.record() == before


async def test_a_reply_refused_while_the_store_is_down_is_fetched_later(rig, monkeypatch):
    async def unavailable(query):
        raise StoreUnavailable

    with monkeypatch.context() as patch:
        patch.setattr(rig.core.store, "run", unavailable)
        message = await rig.desk.reply("Olá")
        assert await rig.desk.deliver(message) == 503
    assert (message.status, await rig.shown()) == ("failed", [])
    await desk_webhook.catch_up(rig.core)
    assert (message.status, await rig.shown()) == ("delivered", ["Olá"])


async def test_all_that_was_missed_is_fetched_in_order_even_after_a_failed_look(rig):
    await desk_webhook.catch_up(rig.core)
    rig.desk.webhook_url = None
    texts = [str(number) for number in range(25)]
    for text in texts:
        rig.core.clock.advance(timedelta(seconds=10))
        await rig.desk.reply(text)
    await rig.desk.resolve()
    rig.desk.script("read", {}, {}, {"status": 500})
    for _ in range(3):
        await desk_webhook.catch_up(rig.core)
    assert await rig.shown() == texts
    assert (await rig.conversation()).state == "ended"


async def test_a_reply_behind_a_page_of_busier_tickets_is_fetched(rig):
    rig.desk.webhook_url = None
    await rig.desk.reply("Olá")
    rig.core.clock.advance(timedelta(minutes=2))
    for number in range(30):
        await rig.core.specialists[Line.FIRST].open(replace(BARE, key=f"other{number}:0"))
    await desk_webhook.catch_up(rig.core)
    assert await rig.shown() == ["Olá"]


async def test_nothing_is_lost_or_doubled_when_trip_is_killed(tmp_path):
    async with (
        stand_in_desk(Clock()) as (desk, environ),
        serve.served(
            environ_for(tmp_path, TRIP_SPECIALIST="chatwoot", **environ), tmp_path
        ) as trip,
    ):
        desk.webhook_url = trip.url + desk_webhook.PATH
        async with joined(trip.url) as chat:
            await chat.say(*M1_DIALOGUE[:-1])
            desk.script("ticket", {"hang": True})
            await chat.send_raw(json.dumps({"type": "message", "id": "a", "text": M1_DIALOGUE[-1]}))
            await serve.eventually(lambda: desk.tickets)
            trip.kill()
        await trip.start()
        pending = json.dumps({"type": "message", "id": "b", "text": "Alguém aí?"})
        async with joined(trip.url, resume=chat.resume) as chat:
            await serve.eventually(lambda: desk.ticket.notes)
            desk.script("message", {"hang": True})
            await chat.send_raw(pending)
            await serve.eventually(lambda: desk.ticket.customer_texts)
            trip.kill()
        await desk.reply("Escrito na queda")
        await trip.start()
        async with joined(trip.url, resume=chat.resume, after=0) as chat:
            await chat.until("message", text="Escrito na queda")
            await chat.send_raw(pending)
            await chat.say("Voltei")
            await desk.resolve()
            await chat.until("status", state="ended")
    assert (len(desk.tickets), len(desk.ticket.notes)) == (1, 1)
    assert desk.ticket.customer_texts == ["Alguém aí?", "Voltei"]
    assert said_by("specialist", chat.frames) == ["Escrito na queda"]
