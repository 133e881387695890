import asyncio
from datetime import timedelta

import pytest
from sqlalchemy import insert, update

from orchestrator.clock import ManualClock
from orchestrator.privacy.retention import sweep_expired
from orchestrator.store.tables import LeadRow, ProposalRow, table
from states.conversation import Channel
from states.step import begin
from tests.support.core import (
    M1_DIALOGUE,
    START,
    chat_with,
    environ_for,
    running_core,
    simulated_org,
)
from tests.support.operator import everything_in
from tests.support.postgres import BOTH_DATABASES, new_database


@pytest.fixture(params=BOTH_DATABASES)
def environ(request, tmp_path):
    url = new_database(request.param, tmp_path)
    return environ_for(tmp_path, TRIP_DATABASE_URL=url, TRIP_RETENTION_DAYS="30")


async def converse(core, id, *texts):
    async with chat_with(core, id) as chat:
        await chat.say(*texts)


async def remaining(core, *ids):
    return [id for id in ids if await core.runner.find(id)]


async def test_old_conversations_go_and_unrecovered_leads_stay_until_pushed(environ):
    ids, leads = ("browsed", "finished", "left", "failed"), table(LeadRow)
    async with simulated_org() as (simulator, org), running_core(environ | org) as core:
        await converse(core, "browsed", "passeios em Lisboa")
        simulator.script("message", "Pronto.\nSessionEnded:case_criado", {"status": 403})
        await converse(core, "finished", *M1_DIALOGUE)
        await converse(core, "left", *M1_DIALOGUE[:4])
        await converse(core, "failed", *M1_DIALOGUE)
        core.clock.advance(timedelta(days=30))
        assert await sweep_expired(core) == 0
        core.clock.advance(timedelta(seconds=1))
        assert await sweep_expired(core) == 2
        assert await remaining(core, *ids) == ["left", "failed"]
        assert "browsed" not in everything_in(core.database)

        with core.database.engine.begin() as connection:
            pushed = update(leads).values(pushed_at=core.clock.now().timestamp())
            connection.execute(pushed.where(leads.c.conversation_id == "failed"))
        await sweep_expired(core)
        assert await remaining(core, *ids) == ["left"]


async def test_a_chat_that_was_only_opened_goes_after_a_day_unless_it_is_watched(environ):
    async with running_core(environ) as core, chat_with(core, "watched"):
        await core.runner.create(begin("opened", Channel.WEBCHAT))
        await converse(core, "used", "oi")
        core.clock.advance(timedelta(hours=25))
        await sweep_expired(core)
        assert await remaining(core, "watched", "opened", "used") == ["watched", "used"]


async def test_a_proposal_without_its_conversation_goes(environ):
    async with running_core(environ) as core:
        await converse(core, "kept", "oi")
        rows = [
            {"token": f"of-{id}", "conversation_id": id, "created_at": 0, "pdf": b""}
            for id in ("kept", "forgotten")
        ]
        with core.database.engine.begin() as connection:
            connection.execute(insert(table(ProposalRow)), rows)
        await sweep_expired(core)
        stored = everything_in(core.database)
    assert ("of-kept" in stored, "of-forgotten" in stored) == (True, False)


@pytest.mark.postgres
async def test_workers_that_sweep_together_erase_each_conversation_once(tmp_path):
    environ = environ_for(tmp_path, TRIP_DATABASE_URL=new_database("postgres", tmp_path))
    clock = ManualClock(START)
    async with running_core(environ, clock=clock) as one, running_core(environ, clock=clock) as two:
        await asyncio.gather(*(one.runner.create(begin(f"c{n}", Channel.SSE)) for n in range(150)))
        clock.advance(timedelta(days=2))
        assert sum(await asyncio.gather(sweep_expired(one), sweep_expired(two))) == 150
