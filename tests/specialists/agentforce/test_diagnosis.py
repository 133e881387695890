import json

import pytest

from orchestrator.demo.agentforce import Reply
from orchestrator.specialists.agentforce.diagnosis import diagnose
from tests.support.agentforce import rigged


async def failures(rig):
    return [finding async for finding in diagnose(rig.settings, rig.clock) if not finding.ok]


async def test_a_sound_org_passes_and_is_left_with_no_lead_or_open_session(rig):
    rig.simulator.script("message", "SessionEnded:case_criado")
    found = [(finding.check, finding.ok) async for finding in diagnose(rig.settings, rig.clock)]
    checks = ("token", "session", "variable", "message", "close", "describe")
    assert found == [(check, True) for check in checks]
    assert rig.simulator.cases.records == {}
    assert [(s.open, s.case) for s in rig.simulator.sessions.values()] == [(False, None)] * 2


@pytest.mark.parametrize(
    ("environ", "check", "fix"),
    [
        ({"AGENTFORCE_CLIENT_ID": ""}, "settings", "administrator"),
        ({"AGENTFORCE_CLIENT_SECRET": "hunter2"}, "token", "AGENTFORCE_CLIENT_SECRET"),
        ({"AGENTFORCE_AGENT_ID": "0XxOther"}, "session", "AGENTFORCE_AGENT_ID"),
        ({"AGENTFORCE_INSTANCE_ENDPOINT": "https://other.invalid"}, "session", "My Domain"),
        ({"AGENTFORCE_CASE_VARIABLE": "Other"}, "variable", "API write access"),
        ({"AGENTFORCE_CONTEXT_VARIABLES": '{"summary": "S"}'}, "variable", "API write access"),
        ({"AGENTFORCE_CASE_RECORD_TYPE_ID": "012000000000001"}, "describe", "Fluxo de Vendas"),
    ],
)
async def test_a_wrong_setting_gets_its_fix(environ, check, fix):
    async with rigged(**environ) as rig:
        (finding,) = await failures(rig)
    assert (finding.check, fix in finding.fix) == (check, True)
    assert "hunter2" not in str(finding)


@pytest.mark.parametrize(
    ("kind", "reply", "check", "cause"),
    [
        ("token", Reply(status=400, error="invalid_grant"), "token", "client credentials flow"),
        ("token", Reply(status=404, body=""), "token", "issues no tokens"),
        ("start", Reply(status=401, times=2), "session", "not attached"),
        ("start", Reply(status=404, body=""), "session", "no active version"),
        ("start", Reply(status=412), "session", "inactive"),
        ("start", Reply(status=422), "session", "version cannot be determined"),
        ("start", Reply(status=429, times=4), "session", "limiting"),
        ("start", Reply(status=500), "session", "id or the My Domain"),
        ("start", Reply(status=503), "session", "unavailable"),
        ("start", Reply(drop=True), "session", "unconfirmed"),
        ("message", Reply(status=400, times=4), "message", "also after a pause"),
        ("message", Reply(status=423, times=4), "message", "busy"),
        ("message", Reply(status=500), "message", "120 s"),
        ("message", Reply(messages=[{"type": "Failure"}]), "message", "no text"),
        ("message", Reply(messages=[{"type": "Error"}]), "message", "agent failed"),
        ("end", Reply(status=418), "close", "HTTP 418"),
        ("describe", Reply(status=403), "describe", "may not describe"),
        ("describe", Reply(body="{}"), "describe", "not a describe"),
    ],
)
async def test_each_known_failure_gets_its_cause(rig, kind, reply, check, cause):
    rig.simulator.script(kind, reply)
    (finding,) = await failures(rig)
    assert finding.check == check
    assert cause in finding.cause


async def test_a_missing_mapping_file_is_a_finding(rig, tmp_path):
    rig.settings = rig.settings.model_copy(update={"field_map": tmp_path / "map.toml"})
    (finding,) = await failures(rig)
    assert "map.toml" in finding.cause


async def test_an_opaque_token_is_caught_before_it_becomes_a_404(rig):
    reply = {"access_token": "00D!opaque", "instance_url": rig.url, "api_instance_url": rig.url}
    rig.simulator.script("token", Reply(body=json.dumps(reply)))
    (finding,) = await failures(rig)
    assert "JWT" in finding.fix
    assert rig.statuses("start") == []


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("Destino__c", {"name": "Destinos__c"}, "(it has Destinos__c)"),
        ("Destino__c", {"createable": False}, "read-only"),
        ("Destino__c", {"length": 100}, "holds 100 characters"),
        ("CNPJ__c", {"type": "double"}, "has the type double"),
        ("Origin", {"picklistValues": [{"value": "Chat", "active": False}]}, "value 'Chat'"),
        ("External_ID__c", {"externalId": False}, "not an external id"),
        ("External_ID__c", {"length": 36}, "too few"),
        ("AccountId", {"nillable": False}, "requires AccountId"),
    ],
)
async def test_a_field_that_differs_in_the_org_is_reported(rig, name, change, cause):
    next(f for f in rig.simulator.cases.describe["fields"] if f["name"] == name).update(change)
    (finding,) = await failures(rig)
    assert cause in finding.cause
