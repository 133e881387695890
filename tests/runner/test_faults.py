"""Bugs, damaged rows and outages."""

import asyncio
import json
from datetime import timedelta

import pytest
from sqlalchemy import event, exc

from orchestrator import wording
from orchestrator.runner import recovery, runner, sweeper
from orchestrator.store.records import StoreUnavailable
from states.events import (
    CustomerWrote,
    DeadlineReached,
    Event,
    SessionOpened,
    SpecialistAnswered,
    Understood,
)
from states.step import step
from tests.support.core import chat_with
from tests.support.journeys import (
    LOST_TRACK,
    MAY_NOT_HAVE_ARRIVED,
    OUR_FAULT,
    PERSON,
    PHONE,
    RELAYED,
    TRAVELLER,
    end_reasons,
    forwarded,
    hand_off,
    leads_of,
    outcomes_of,
    said,
    stored_words,
)
from tests.support.serve import eventually
from tests.support.store import held, read_out, sql


class BuggyStep:
    def __init__(self, kind):
        self.kind, self.failures = kind, 0

    def __call__(self, conversation, event, world):
        if conversation.id == "c1" and isinstance(event, self.kind):
            self.failures += 1
            raise ZeroDivisionError
        return step(conversation, event, world)


def cards_in(frames):
    return [card for frame in frames for card in frame.get("cards", ())]


async def sweep(core, times=1):
    for _ in range(times):
        await core.runner.sweep()
        await core.runner.settle()


async def test_a_bug_in_one_turn_harms_no_other_and_leaves_this_one_usable(start):
    bug = BuggyStep(Understood)
    async with start(step=bug) as core, chat_with(core) as hit, chat_with(core, "c2") as other:
        bad, good = await asyncio.gather(*(c.say("Passeios em Lisboa") for c in (hit, other)))
        assert OUR_FAULT in said(bad) and cards_in(good)
        bug.kind = ()
        assert cards_in(await hit.say("Passeios em Lisboa")) == cards_in(good)


async def test_a_machine_that_always_fails_still_closes_turns_and_keeps_the_relay(start, simulator):
    bug = BuggyStep(())
    async with start(step=bug) as core, chat_with(core, login=TRAVELLER) as chat:
        await hand_off(chat)
        bug.kind = Event
        assert (await chat.say("perdida"))[-1]["state"] == "relaying"
        bug.kind = ()
        await chat.say(*RELAYED)
        assert outcomes_of(core) == ["case_criado"]


async def test_a_bug_on_a_new_session_closes_it_and_gives_whatsapp(start, simulator):
    async with start(step=BuggyStep(SessionOpened)) as core, chat_with(core, login=TRAVELLER) as c:
        await c.send(PERSON)
        assert (await c.send(PHONE))[-1]["state"] == "fallback_whatsapp"
        assert outcomes_of(core) == ["failed"]
    assert end_reasons(simulator) == ["Error"]


async def test_a_bug_on_an_answer_tells_the_customer_and_sends_nothing_twice(start, simulator):
    bug = BuggyStep(())
    async with start(step=bug) as core, chat_with(core, login=TRAVELLER) as chat:
        await hand_off(chat)
        bug.kind = SpecialistAnswered
        assert said(await chat.say("oi")) == MAY_NOT_HAVE_ARRIVED
    assert forwarded(simulator) == ["oi"]


@pytest.mark.parametrize("kind", [DeadlineReached, Event])
async def test_a_bug_in_a_timer_neither_spins_nor_leaves_the_relay_open(start, simulator, kind):
    bug = BuggyStep(())
    async with start(step=bug) as core, chat_with(core, login=TRAVELLER) as chat:
        await hand_off(chat)
        bug.kind = kind
        core.clock.advance(timedelta(minutes=31))
        await sweep(core, 5)
        assert bug.failures <= 2
        bug.kind = ()
        core.clock.advance(timedelta(minutes=31))
        await sweep(core)
        assert (await core.runner.find("c1")).conversation.state == "ended"
    assert end_reasons(simulator) == ["Error"]


async def test_an_input_that_breaks_the_runner_itself_gets_an_apology(core, monkeypatch):
    monkeypatch.setattr(wording, "echo", lambda _, sent: sent.text[3])
    async with chat_with(core) as chat:
        assert OUR_FAULT in said(await chat.say("oi"))
        assert cards_in(await chat.say("Passeios em Lisboa"))


async def test_a_result_that_can_never_be_stored_gets_an_apology(relay, simulator):
    @event.listens_for(relay.core.database.engine, "before_cursor_execute")
    def refuse(connection, cursor, statement, values, *_):
        assert "veneno" not in str(values)

    simulator.script("message", "veneno")
    assert said(await relay.say("oi")) == MAY_NOT_HAVE_ARRIVED
    assert said(await relay.say("de novo"), "specialist")
    assert forwarded(simulator) == ["oi", "de novo"]


async def test_conversations_that_never_move_neither_spin_nor_starve_others(start, monkeypatch):
    monkeypatch.setattr(sweeper, "MOST_SWEPT", 2)
    async with start() as core:
        for id in ("a", "b", "c", "c1"):
            async with chat_with(core, id, login=TRAVELLER) as chat:
                await hand_off(chat)
        # Their next message collides with an old one, so every commit of theirs fails.
        sql(core.database, "UPDATE conversation SET last_offset = 0, deadline = 1 WHERE id <> 'c1'")
        core.clock.advance(timedelta(minutes=31))
        await sweep(core, 8)
        assert outcomes_of(core) == ["abandoned"]
        monkeypatch.setattr(core.store, "load", None)
        monkeypatch.setattr(runner, "report_bug", (woken := []).append)
        await sweep(core, 32)
        assert 0 < woken.count("a") <= 2 * 3


DAMAGE = {
    "state column": "state = 'negotiating'",
    "state in both": "state = 'old', data = replace(data, '\"relaying\"', '\"old\"')",
    "state in data": "data = replace(data, '\"relaying\"', '\"old\"')",
    "a known but wrong state": "state = 'discovering'",
    "a field of the hand-off": "data = replace(data, '\"M2\"', '\"M9\"')",
    "a slot": "data = replace(data, '\"has_account\":true', '\"has_account\":[]')",
    "cut short": "data = substr(data, 1, 40)",
    "not an object": "data = '[]'",
    "an unknown pending effect": "owner = 7, pending = '[[\"Teleport\",{}]]'",
    "pending is not JSON": "owner = 7, pending = '{'",
    "an owner with nothing pending": "owner = 7",
}


@pytest.mark.parametrize("woken_by", ["message", "sweep"])
@pytest.mark.parametrize("damage", DAMAGE)
async def test_a_damaged_row_has_its_relay_closed_and_stays_usable(
    core, simulator, damage, woken_by
):
    async with chat_with(core, login=TRAVELLER) as chat:
        await hand_off(chat)
    await core.runner.settle()
    sql(core.database, f"UPDATE conversation SET {DAMAGE[damage]}".replace(":", r"\:"))
    if woken_by == "sweep":
        core.clock.advance(timedelta(minutes=31))
        await sweep(core)
        assert end_reasons(simulator) == ["Error"]
    async with chat_with(core) as chat:
        assert cards_in(await chat.say("Passeios em Lisboa"))
        assert stored_words(core).count(LOST_TRACK) == 1
        assert end_reasons(simulator) == ["Error"]
        ((outcome, case),) = leads_of(core)
        assert outcome == "unknown"
        assert all(each in str(case) for each in ("Bia Lima", "bia@example.com", "988887777"))
        core.clock.advance(timedelta(seconds=1))
        assert (await chat.send(PERSON))[-1]["state"] == "relaying"
    assert outcomes_of(core) == ["unknown", "relaying"]


async def test_a_damaged_waiting_input_does_not_block_the_next(core):
    async with chat_with(core) as chat:
        await core.store.enqueue("c1", "c:old", PERSON, 0, None)
        sql(core.database, "UPDATE input SET event = '[[\"Teleport\",{}]]'")
        frames = await chat.say("Passeios em Lisboa")
    assert OUR_FAULT in said(frames) and cards_in(frames)


class Outage:
    def __init__(self, core):
        self.on, self.refusals = False, 0
        event.listen(core.database.engine, "before_cursor_execute", self._refuse)

    def _refuse(self, *_):
        if self.on:
            self.refusals += 1
            raise exc.OperationalError("", {}, OSError("database or disk is full"))


@pytest.fixture
def outage(core, monkeypatch):
    for module in (recovery, runner):
        monkeypatch.setattr(module, "OUTAGE_PAUSE_SECONDS", 0.01)
    return Outage(core)


async def test_an_outage_refuses_input_and_acknowledges_nothing(relay, outage, simulator):
    outage.on = True
    with pytest.raises(StoreUnavailable):
        await relay.send(CustomerWrote("oi"), "x")
    assert forwarded(simulator) == []
    outage.on = False
    frames = await relay.send(CustomerWrote("oi"), "x")
    assert [frame["type"] for frame in frames] == ["ack", "message", "message", "turn"]
    assert forwarded(simulator) == ["oi"]


async def test_an_answer_that_comes_during_an_outage_is_stored_after_it(relay, outage, simulator):
    simulator.script("message", "resposta única")
    async with held(relay.core, "forward") as answers:
        await relay.core.runner.submit("c1", "x", CustomerWrote("oi"), sender=relay.feed)
        await eventually(lambda: answers)
        outage.on = True
    await eventually(lambda: outage.refusals > 2)
    outage.on = False
    frames = await read_out(relay)
    assert (said(frames, "specialist"), said(frames)) == ("resposta única", "")


async def test_a_milestone_of_a_refused_turn_is_marked_when_it_is_sent_again(core, outage):
    async with chat_with(core) as chat:
        outage.on = True
        with pytest.raises(StoreUnavailable):
            await chat.send(PERSON)
        outage.on = False
        await chat.send(PERSON)
    assert "consented:M2" in json.dumps(sql(core.database, "SELECT label FROM mark"))
