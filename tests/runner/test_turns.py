"""Duplicates, order, resuming, timers and the cost of a turn."""

import asyncio
import json
from datetime import timedelta

import pytest
from sqlalchemy import event

from orchestrator.runner.feed import MOST_UNREAD, Feed
from orchestrator.runner.runner import MOST_WAITING, ShuttingDown, UnknownConversation
from orchestrator.store.records import Frame, QueueFull
from states.events import CustomerWrote, LoggedIn
from tests.support.core import chat_with
from tests.support.journeys import (
    PERSON,
    RELAYED,
    TRAVELLER,
    end_reasons,
    forwarded,
    hand_off,
    outcomes_of,
    said,
)
from tests.support.serve import eventually
from tests.support.store import held, read_out, sql, transcript


async def test_a_turn_is_an_ack_then_its_messages_then_turn(relay):
    frames = await relay.say("Prefiro de manhã")
    assert [frame.get("author", frame["type"]) for frame in frames] == [
        "ack",
        "customer",
        "specialist",
        "turn",
    ]


async def test_a_repeated_id_gets_ack_and_turn_again_and_changes_nothing(relay, simulator):
    first = await relay.send(CustomerWrote("uma vez"), "same")
    before = transcript(relay.core.database)
    assert await relay.send(CustomerWrote("outra coisa"), "same") == [first[0], first[-1]]
    assert json.loads(await relay.core.runner.submit("c1", "same", PERSON)) == first[-1]
    assert transcript(relay.core.database) == before
    assert forwarded(simulator) == ["uma vez"]


async def test_a_repeat_during_the_turn_gets_its_own_turn_after_the_messages(relay, simulator):
    async with held(relay.core, "forward"):
        for _ in range(3):
            await relay.core.runner.submit("c1", "x", CustomerWrote("oi"), sender=relay.feed)
    kinds = [frame.get("author", frame["type"]) for frame in await read_out(relay)]
    assert kinds == ["ack", "customer", "ack", "ack", "specialist", "turn", "turn", "turn"]
    assert forwarded(simulator) == ["oi"]
    assert not relay.feed._sent


async def test_a_customers_id_never_collides_with_one_of_ours(core):
    async with chat_with(core) as chat:
        await core.runner.submit("c1", "login", LoggedIn(TRAVELLER))
        frames = await chat.send(PERSON, "login")
    assert frames[-1]["asks"] == ["phone"]


async def test_a_burst_reaches_the_specialist_in_order_and_its_excess_is_refused(relay, simulator):
    texts = [f"mensagem {n}" for n in range(MOST_WAITING + 1)]
    simulator.script("message", {"texts": ["certo"], "times": len(texts)})
    async with held(relay.core, "forward"):
        for text in texts:
            await relay.core.runner.submit("c1", text, CustomerWrote(text), sender=relay.feed)
        with pytest.raises(QueueFull):
            await relay.core.runner.submit("c1", "excess", CustomerWrote("a mais"))
    frames = await read_out(relay)
    assert forwarded(simulator) == texts
    assert [frame["id"] for frame in frames if frame["type"] == "turn"] == texts


@pytest.mark.parametrize("after", [-(10**18), 0, 2, 10**18])
async def test_a_reader_gets_what_lies_past_its_offset(relay, after):
    async with chat_with(relay.core, after=after) as again:
        stored = transcript(relay.core.database)
        assert await read_out(again) == [m for m in stored if m["offset"] > after]


async def test_a_turn_outlives_its_socket(core, simulator):
    async with held(core, "forward"), chat_with(core, login=TRAVELLER) as chat:
        await hand_off(chat)
        await core.runner.submit("c1", "x", CustomerWrote("oi"), sender=chat.feed)
    await core.runner.settle()
    assert transcript(core.database)[-1]["author"] == "specialist"
    assert core.runner.current("c1") is None


async def test_an_unknown_or_erased_conversation_is_refused(relay):
    with pytest.raises(UnknownConversation):
        await relay.core.runner.submit("nobody", "x", PERSON)
    sql(relay.core.database, "DELETE FROM conversation")
    with pytest.raises(UnknownConversation):
        await relay.say("ainda aí?")


async def test_a_reader_that_stops_reading_is_let_go():
    feed = Feed(None, range(0))
    for number in range(3 * MOST_UNREAD):
        feed.push(Frame("{}"))
        feed.expect_turn(str(number))
    assert sum([len(frames) async for frames in feed]) == MOST_UNREAD == len(feed._sent)


async def test_a_turn_reads_and_writes_the_same_however_long_the_conversation(relay, simulator):
    simulator.script("message", {"texts": ["certo"], "times": 300})
    work = []

    @event.listens_for(relay.core.database.engine, "after_cursor_execute")
    def note(connection, cursor, statement, values, *_):
        work.append((statement, cursor.rowcount, len(str(values))))

    async def one_turn_on_a_new_connection():
        work.clear()
        async with chat_with(relay.core) as chat:
            await chat.say("mais uma")
        return [each[:2] for each in work], sum(each[2] for each in work)

    await relay.say("primeira")
    early_statements, early_bytes = await one_turn_on_a_new_connection()
    await relay.say(*["mais uma"] * 150)
    late_statements, late_bytes = await one_turn_on_a_new_connection()
    assert late_statements == early_statements
    assert late_bytes < early_bytes * 1.05  # the counters have more digits


async def test_a_relayed_message_costs_two_commits_and_no_read(relay, simulator):
    simulator.script("message", "certo", "certo")
    await relay.say("primeira")
    statements, commits, engine = [], [], relay.core.database.engine
    event.listen(engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    event.listen(engine, "commit", commits.append)
    await relay.say("segunda")
    assert len(commits) == 2
    assert not [s for s in statements if s.startswith("SELECT") and "pg_notify" not in s]


async def test_the_sweep_closes_an_idle_relay_and_not_before_its_time(relay, simulator):
    for minutes, reasons in [(29, [None]), (1, ["Expiration"])]:
        relay.core.clock.advance(timedelta(minutes=minutes))
        await relay.core.runner.sweep()
        await relay.core.runner.settle()
        assert end_reasons(simulator) == reasons
    status = (await read_out(relay))[-1]
    assert (status["type"], status["state"]) == ("status", "ended")
    assert outcomes_of(relay.core) == ["abandoned"]


async def test_a_timer_that_ran_out_fires_before_the_next_message(relay, simulator):
    relay.core.clock.advance(timedelta(minutes=31))
    assert (await relay.say("Oi"))[-1]["state"] == "discovering"
    assert forwarded(simulator) == []
    assert end_reasons(simulator) == ["Expiration"]


async def test_a_failed_close_is_tried_again_even_after_a_restart(start, simulator):
    simulator.script("end", {"status": 503, "times": 2})
    async with start() as core, chat_with(core, login=TRAVELLER) as chat:
        await hand_off(chat)
        assert (await chat.say("encerrar"))[-1]["state"] == "ended"
    async with start() as core:
        for _ in range(4):
            core.clock.advance(timedelta(minutes=2))
            await core.runner.sweep()
            await core.runner.settle()
        assert sql(core.database, "SELECT * FROM closing") == []
    assert [call.status for call in simulator.calls if call.kind == "end"] == [503, 503, 200]
    assert end_reasons(simulator) == ["UserRequest"]


async def test_turning_the_flag_off_lets_a_live_relay_finish(start, simulator):
    async with start() as core, chat_with(core, login=TRAVELLER) as chat:
        await hand_off(chat)
    async with start({"ENABLE_AGENTFORCE_HANDOFF": "false"}) as core:
        async with chat_with(core, "new", login=TRAVELLER) as chat:
            assert (await chat.send(PERSON))[-1]["state"] == "fallback_whatsapp"
        async with chat_with(core) as chat:
            assert (await chat.say(*RELAYED))[-1]["state"] == "ended"
        assert outcomes_of(core) == ["case_criado"]
    assert end_reasons(simulator) == ["UserRequest"]


async def test_removing_the_credentials_sends_a_live_relay_to_whatsapp(start):
    async with start() as core, chat_with(core, login=TRAVELLER) as chat:
        await hand_off(chat)
    async with start({"AGENTFORCE_CLIENT_SECRET": ""}) as core, chat_with(core) as chat:
        frames = await chat.say("Oi?")
        assert frames[-1]["state"] == "fallback_whatsapp"
        assert "wa.me" in json.dumps(frames)
        assert outcomes_of(core) == ["failed"]


async def test_draining_finishes_the_turn_in_flight_and_leaves_the_queue(start, simulator):
    async with start() as core, chat_with(core, login=TRAVELLER) as chat:
        await hand_off(chat)
        async with chat_with(core, "idle") as idle, held(core, "forward"):
            for text in RELAYED:
                await core.runner.submit("c1", text, CustomerWrote(text), sender=chat.feed)
            draining = asyncio.create_task(core.runner.drain())
            assert [frames async for frames in idle.feed] == []
            with pytest.raises(ShuttingDown):
                await chat.say("tarde demais")
        await draining
        assert said(await read_out(chat), "specialist")
        assert forwarded(simulator) == [RELAYED[0]]
    async with start() as core:
        await core.runner.sweep()
        await eventually(lambda: outcomes_of(core) == ["case_criado"])
    assert forwarded(simulator) == list(RELAYED)
