"""Two runners on one PostgreSQL."""

import asyncio
from datetime import timedelta

import pytest

from states.events import CustomerWrote
from tests.support.core import chat_with, environ_for
from tests.support.journeys import (
    MAY_NOT_HAVE_ARRIVED,
    PERSON,
    PHONE,
    TRAVELLER,
    end_reasons,
    forwarded,
    hand_off,
    outcomes_of,
    said,
    stored_words,
)
from tests.support.postgres import shared_server
from tests.support.serve import eventually
from tests.support.store import held, read_out, sql, transcript

pytestmark = pytest.mark.postgres


@pytest.fixture
def environ(org, tmp_path):
    return environ_for(tmp_path, TRIP_DATABASE_URL=shared_server().new_database(), **org[1])


@pytest.fixture
async def other(start):
    async with start() as core:
        yield core


def take_everyone_for_dead(core):
    """As when a living worker's lock goes with a broken connection."""
    core.store._peers.is_alive = lambda connection, worker: worker == core.store.worker


async def test_a_socket_on_another_worker_gets_every_message_and_turn(relay, other):
    async with chat_with(other, after=0) as tab:
        await relay.send(CustomerWrote("daqui"), "one")
        await tab.send(CustomerWrote("de lá"), "two")
    assert [f for f in tab.frames if f["type"] == "message"] == transcript(other.database)
    assert [f["id"] for f in tab.frames if f["type"] == "turn"] == ["one", "two"]


async def test_inputs_through_both_workers_go_one_at_a_time_in_order(relay, other, simulator):
    texts = [f"mensagem {n}" for n in range(16)]
    simulator.script("message", {"texts": ["certo"], "delay": 0.005, "times": len(texts)})
    async with chat_with(other) as tab:
        for number, text in enumerate(texts):
            chat = (relay, tab)[number % 2]
            await chat.core.runner.submit("c1", text, CustomerWrote(text), sender=chat.feed)
        await tab.send(CustomerWrote(texts[-1]), texts[-1])
    assert forwarded(simulator) == texts
    assert {call.status for call in simulator.calls} == {200}


async def test_one_input_sent_to_both_workers_runs_once(relay, other, simulator):
    async with chat_with(other) as tab:
        both = await asyncio.gather(*(c.send(CustomerWrote("oi"), "x") for c in (relay, tab)))
    assert all(said(frames, "specialist") for frames in both)
    assert forwarded(simulator) == ["oi"]


async def test_a_repeats_turn_follows_its_messages_when_the_notice_is_late(relay, other):
    async with chat_with(other) as tab:
        wake, other.runner._wake = other.runner._wake, lambda live: None
        await relay.send(CustomerWrote("oi"), "x")
        await other.store.probe()
        other.runner._wake = wake
        assert said(await tab.send(CustomerWrote("oi"), "x"), "specialist")


async def test_a_living_workers_turn_is_left_alone(relay, other):
    async with held(relay.core, "forward"):
        await relay.core.runner.submit("c1", "x", CustomerWrote("oi"))
        async with chat_with(other):
            await other.runner.sweep()
            await other.runner.settle()
    assert said(await read_out(relay)) == ""


async def test_an_idle_relay_is_closed_once(relay, other, simulator):
    for core in (relay.core, other):
        core.clock.advance(timedelta(minutes=31))
    await asyncio.gather(relay.core.runner.sweep(), other.runner.sweep())
    await asyncio.gather(relay.core.runner.settle(), other.runner.settle())
    assert [call.status for call in simulator.calls if call.kind == "end"] == [200]


async def test_an_answer_still_arrives_after_its_worker_was_taken_for_dead(relay, other, simulator):
    simulator.script("message", {"texts": ["Feito!", "SessionEnded:case_criado"]})
    take_everyone_for_dead(other)
    async with held(relay.core, "forward"):
        await relay.core.runner.submit("c1", "x", CustomerWrote("oi"))
        await other.runner.sweep()
        await other.runner.settle()
        assert MAY_NOT_HAVE_ARRIVED in stored_words(other)
    assert said(await read_out(relay), "specialist") == "Feito!"
    assert outcomes_of(other) == ["case_criado"]
    assert forwarded(simulator) == ["oi"]


async def test_a_session_opened_by_a_worker_taken_for_dead_is_closed(core, other, simulator):
    take_everyone_for_dead(other)
    async with chat_with(core, login=TRAVELLER) as chat:
        await chat.send(PERSON)
        async with held(core, "open"):
            await core.runner.submit("c1", "x", PHONE)
            await other.runner.sweep()
            await other.runner.settle()
        assert (await read_out(chat))[-1]["state"] == "fallback_whatsapp"
    await other.runner.sweep()
    await other.runner.settle()
    assert end_reasons(simulator) == ["Error"]
    assert sql(core.database, "SELECT * FROM closing") == []


async def test_a_dead_workers_queue_is_finished_by_another(start, other, simulator):
    async with start() as doomed, chat_with(doomed, login=TRAVELLER) as chat:
        await hand_off(chat)
        simulator.script("message", {"hang": True}, "certo")
        for text in ("em voo", "na fila"):
            await doomed.runner.submit("c1", text, CustomerWrote(text))
        await eventually(lambda: forwarded(simulator))

    async def finished():
        await other.runner.sweep()
        return stored_words(other, author="specialist").endswith("certo")

    await eventually(finished)
    assert list(dict.fromkeys(forwarded(simulator))) == ["em voo", "na fila"]
    assert len(next(iter(simulator.sessions.values())).messages) == 3


async def test_two_tabs_that_open_at_once_miss_nothing(core, other):
    async with chat_with(other) as elsewhere:
        load, second_is_waiting, written = core.store.load, asyncio.Event(), asyncio.Event()

        async def late_load(*arguments):
            core.store.load = load
            second_is_waiting.set()
            await written.wait()
            return await load(*arguments)

        async def second_tab():
            async with core.runner.watch("c1"):
                pass

        core.store.load, core.runner._wake = late_load, lambda live: None
        second = asyncio.create_task(second_tab())
        await second_is_waiting.wait()
        async with chat_with(core) as first:
            await elsewhere.send(PERSON)
            written.set()
            await second
            frames = await read_out(first)
    assert frames[:-1] == transcript(core.database)
