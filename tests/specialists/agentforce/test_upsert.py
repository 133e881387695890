from dataclasses import replace

import pytest

from orchestrator.demo.agentforce import Reply
from orchestrator.errors import SetupError
from orchestrator.specialists.agentforce.case import CaseBuilder
from orchestrator.specialists.agentforce.settings import AgentforceSettings
from orchestrator.specialists.agentforce.upsert import push_cases
from tests.support.agentforce import BALLOON, rigged


def payloads(settings, count):
    builder = CaseBuilder(settings, "iFriend")
    return {f"k{n}": builder.payload(replace(BALLOON, key=f"k{n}")) for n in range(count)}


async def test_cases_go_200_a_call_and_a_second_push_creates_nothing(rig):
    stored = payloads(rig.settings, 201)
    first = await push_cases(rig.settings, rig.clock, stored)
    second = await push_cases(rig.settings, rig.clock, stored)
    sizes = [len(call.body["records"]) for call in rig.simulator.calls if call.kind == "upsert"]
    assert sizes == [200, 1, 200, 1]
    cases = rig.simulator.cases.records
    assert {key: result.case_id for key, result in first.items()} == {
        key: cases[key]["Id"] for key in stored
    }
    assert all(result.success and result.created for result in first.values())
    assert second == {key: replace(result, created=False) for key, result in first.items()}


@pytest.mark.parametrize(
    ("fault", "cause"),
    [({"Subject": "x" * 256}, "STRING_TOO_LONG"), ({"X__c": 1}, "INVALID_FIELD")],
)
async def test_one_bad_record_does_not_sink_the_others(rig, fault, cause):
    stored = payloads(rig.settings, 9)
    stored["k4"]["records"][0] |= fault
    results = await push_cases(rig.settings, rig.clock, stored)
    assert [key for key, result in results.items() if not result.success] == ["k4"]
    assert cause in results["k4"].error
    assert len(rig.simulator.cases.records) == 8


@pytest.mark.parametrize("reply", [Reply(status=503), Reply(drop=True), Reply(body="[]")])
async def test_an_outage_keeps_earlier_results_and_stops_the_push(rig, reply):
    rig.simulator.script("upsert", Reply(), reply)
    results = await push_cases(rig.settings, rig.clock, payloads(rig.settings, 401))
    assert [result.success for result in results.values()] == [True] * 200 + [False] * 201
    assert len(rig.statuses("upsert")) == 2


async def test_a_renamed_key_field_is_used_in_the_path(tmp_path):
    (tmp_path / "map.toml").write_text('[fields]\nExternal_ID__c = "Trip_Key__c"')
    async with rigged(AGENTFORCE_FIELD_MAP=str(tmp_path / "map.toml")) as rig:
        (field,) = (f for f in rig.simulator.cases.describe["fields"] if f["externalId"])
        field["name"] = "Trip_Key__c"
        assert (await push_cases(rig.settings, rig.clock, payloads(rig.settings, 1)))["k0"].success


async def test_pushing_without_credentials_names_them(rig):
    with pytest.raises(SetupError, match="AGENTFORCE_CLIENT_SECRET"):
        await push_cases(AgentforceSettings.load({}), rig.clock, {})
