"""A database of the first format must open, whole, in every later version. Never regenerate it."""

import json
import shutil
from datetime import timedelta
from pathlib import Path

import pytest

from orchestrator.demo.agentforce.records import Received, SimulatedSession
from orchestrator.store import codec
from states.conversation import Conversation
from states.events import CustomerWrote
from states.handoff import Envelope, Result
from states.machine import arrows
from tests.support.core import chat_with, environ_for, running_core, simulated_org
from tests.support.journeys import (
    MAY_NOT_HAVE_ARRIVED,
    NOTHING_BOOKED,
    PHONE,
    RELAYED,
    YES,
    forwarded,
    outcomes_of,
    sample_site,
    stored_words,
)
from tests.support.store import sql, transcript

STORED = Path(__file__).with_name("format_1.sqlite")


@pytest.fixture
async def simulator_and_core(tmp_path):
    shutil.copy(STORED, tmp_path / "trip.db")
    async with (
        simulated_org() as (simulator, org),
        running_core(environ_for(tmp_path, **org), site=sample_site()) as core,
    ):
        yield simulator, core


@pytest.fixture
def core(simulator_and_core):
    return simulator_and_core[1]


@pytest.fixture
async def simulator(simulator_and_core):
    """With the sessions that were open when the database was written."""
    simulator, core = simulator_and_core
    for id in ("relaying", "mid_call"):
        session = (await core.runner.find(id)).conversation.handoff.session
        got = [Received(number, "") for number in range(1, session.sequence + 1)]
        simulator.sessions[session.id] = SimulatedSession(session.id, session.key, {}, got)
    return simulator


def test_every_stored_value_is_read_without_loss(core):
    def column(table, name):
        rows = sql(core.database, f"SELECT {name} FROM {table} WHERE {name} IS NOT NULL")
        assert rows
        return [text for (text,) in rows]

    for place in ("journal event", "journal effects", "input event", "conversation pending"):
        for text in column(*place.split()):
            assert json.loads(codec.dump_items(codec.load_items(text))) == json.loads(text)
    for kind, place in [
        (Conversation, "conversation data"),
        (Envelope, "lead envelope"),
        (Result, "lead result"),
    ]:
        for text in column(*place.split()):
            assert json.loads(codec.dump(codec.load(kind, text))) == json.loads(text)
    taken = {id for ids in column("journal", "transitions") for id in ids.split()}
    assert taken <= {arrow.id for arrow in arrows()}


@pytest.mark.parametrize(
    ("state", "next_input", "next_state", "leads"),
    [
        ("discovering", YES, "identifying_account", ["collecting"]),
        ("identifying_account", PHONE, "collecting_case_fields", ["collecting"]),
        ("collecting_case_fields", NOTHING_BOOKED, "relaying", ["relaying"]),
        ("relaying", CustomerWrote(RELAYED[1]), "ended", ["case_criado"]),
        ("fallback_whatsapp", CustomerWrote("Passeios em Lisboa"), "discovering", ["failed"]),
        ("ended", CustomerWrote("Passeios em Lisboa"), "discovering", ["case_criado"]),
    ],
)
async def test_a_conversation_in_each_state_goes_on(
    core, simulator, state, next_input, next_state, leads
):
    assert (await core.runner.find(state)).conversation.state == state
    async with chat_with(core, state, after=0) as chat:
        assert (await chat.send(next_input, "next"))[-1]["state"] == next_state
    assert [f for f in chat.frames if f["type"] == "message"] == transcript(core.database, state)
    assert outcomes_of(core, state) == leads


async def test_unfinished_work_is_taken_up(core, simulator):
    core.clock.advance(timedelta(minutes=1))
    await core.runner.sweep()
    await core.runner.settle()
    assert MAY_NOT_HAVE_ARRIVED in stored_words(core, "mid_call")
    assert forwarded(simulator) == [RELAYED[1]]
    assert outcomes_of(core, "mid_call") == ["case_criado"]
    assert [call.kind for call in simulator.calls].count("end") == 2  # its own, and a failed one
    assert sql(core.database, "SELECT * FROM closing") == []


async def test_a_proposal_is_still_there(core):
    ((token,),) = sql(core.database, "SELECT token FROM proposal")
    assert token in json.dumps(transcript(core.database, "discovering"))
    assert (await core.performer.proposals.find(token)).startswith(b"%PDF")
