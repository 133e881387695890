from collections import Counter
from datetime import timedelta

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from orchestrator import operations
from tests.support.core import chat_with, environ_for, running_core, simulated_org
from tests.support.journeys import PERSON, PHONE, RELAYED, TRAVELLER, end_reasons, hand_off
from tests.support.serve import eventually
from tests.support.webchat import served


@pytest.fixture
async def org(tmp_path, monkeypatch):
    monkeypatch.setattr(operations, "SWEEP_SECONDS", 0.01)
    async with simulated_org() as (simulator, variables):
        yield simulator, environ_for(tmp_path, **variables)


async def get(url):
    async with httpx.AsyncClient(trust_env=False, verify=False) as client:
        return await client.get(url)


async def samples(url):
    families = text_string_to_metric_families((await get(f"{url}/metrics")).text)
    return Counter({(s.name, *s.labels.values()): s.value for f in families for s in f.samples})


async def test_a_draining_server_is_healthy_but_not_ready(org):
    async with served(org[1]) as (core, url):
        assert (await get(f"{url}/readyz")).status_code == 200
        await core.runner.drain()
        assert (await get(f"{url}/readyz")).status_code == 503
        assert (await get(f"{url}/healthz")).status_code == 200


async def test_idle_relays_are_swept_at_start_up_and_then_periodically(org):
    simulator, environ = org
    async with running_core(environ) as core, chat_with(core, login=TRAVELLER) as chat:
        await hand_off(chat)
    core.clock.advance(timedelta(hours=1))
    async with served(environ, clock=core.clock) as (core, _):
        await eventually(lambda: end_reasons(simulator) == ["Expiration"])
        async with chat_with(core, "c2", login=TRAVELLER) as chat:
            await hand_off(chat)
        core.clock.advance(timedelta(hours=1))
        await eventually(lambda: end_reasons(simulator) == ["Expiration"] * 2)


async def test_metrics_count_turns_transitions_and_outcomes(org):
    simulator, environ = org
    async with served(environ) as (core, url):
        before = await samples(url)
        async with chat_with(core, login=TRAVELLER) as chat:
            await hand_off(chat)
            await chat.say(*RELAYED)
            simulator.script("message", "SessionEnded:uma_palavra_inventada")
            await chat.send(PERSON)
        added = await samples(url) - before
    assert added["trip_turn_seconds_count", "relaying"] == 2
    assert added["trip_handoff_results_total", "M2", "case_criado", "COMPLETED"] == 1
    assert not any("inventada" in str(name) for name in added)
    assert sum(n for name, n in added.items() if name[0] == "trip_transitions_total") > 10


async def test_metrics_show_fallbacks_and_a_breaker_that_closes_without_traffic(org):
    simulator, environ = org
    simulator.script("start", {"status": 500, "times": 3})
    async with served(environ) as (core, url):
        before = await samples(url)
        for id in "abcd":
            async with chat_with(core, id, login=TRAVELLER) as chat:
                await chat.send(PERSON)
                await chat.send(PHONE)
        now = await samples(url)
        assert (now - before)["trip_fallbacks_total", "open_failed"] == 3
        assert (now - before)["trip_fallbacks_total", "breaker_open"] == 1
        assert now["trip_breaker_open", "agentforce"] == 1
        core.clock.advance(timedelta(minutes=2))

        async def closed():
            return (await samples(url))["trip_breaker_open", "agentforce"] == 0

        await eventually(closed)
