from dataclasses import replace

import pytest

from orchestrator.errors import SetupError
from orchestrator.specialists import SpecialistError
from orchestrator.specialists.chatwoot.client import TEXTS
from orchestrator.specialists.chatwoot.settings import ChatwootSettings
from states.handoff import CloseReason, ErrorCode
from tests.support.agentforce import BALLOON, BARE, with_slots
from tests.support.desk import rigged
from tests.support.remote_agent import Relay

FAULTS = [{"drop": True}, {"drop": True, "unread": True}, {"status": 502}, {"status": 429}]


@pytest.fixture
async def rig():
    async with rigged() as (desk, client):
        yield desk, Relay(client)


async def test_the_summary_is_a_private_note_and_the_contact_is_only_a_name(rig):
    desk, relay = rig
    await relay.begin()
    (note,) = desk.ticket.messages
    assert note.private
    assert "Resumo: Procura passeio de balão na Capadócia" in note.content
    assert desk.ticket.contact == {
        "id": 1,
        "name": "Ana Souza",
        "identifier": f"trip:{BALLOON.key}",
    }


async def test_each_hand_off_key_has_one_ticket(rig):
    _, relay = rig
    longer = replace(BALLOON, key=BALLOON.key + "0")
    ids = [await relay.client.open(envelope) for envelope in (longer, BALLOON, BARE, BALLOON)]
    assert ids == ["1", "2", "3", "2"]


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("kind", ["contact", "ticket", "message"])
async def test_a_failed_write_is_looked_for_and_then_sent_again(rig, kind, fault):
    desk, relay = rig
    desk.script(kind, fault)
    await relay.begin()
    desk.script("message", fault)
    await relay.say("sim")
    await relay.say("sim")
    assert (len(desk.contacts), len(desk.tickets), len(desk.ticket.notes)) == (1, 1, 1)
    assert desk.ticket.customer_texts == ["sim", "sim"]
    assert not desk.unused


@pytest.mark.parametrize("unread", [False, True])
async def test_after_a_timeout_the_desk_is_asked_before_anything_is_sent(unread):
    async with rigged(CHATWOOT_TIMEOUT="0.5") as (desk, client):
        relay = Relay(client)
        await relay.begin()
        desk.calls.clear()
        desk.script("message", {"hang": True, "unread": unread})
        await relay.say("oi")
        assert desk.calls[:2] == ["message", "read"]
        assert desk.ticket.customer_texts == ["oi"]


async def test_a_message_is_found_behind_pages_of_newer_ones(rig):
    desk, relay = rig
    await relay.begin()
    await relay.say("oi")
    for number in range(45):
        await desk.reply(str(number))
    await relay.client.forward(relay.session, "oi", again=True)
    assert desk.ticket.customer_texts == ["oi"]


async def test_markup_in_the_summary_and_in_messages_is_escaped(rig):
    desk, relay = rig
    relay.envelope = with_slots(company="{{ agent.email }}")
    await relay.begin()
    await relay.say("![](https://example.com/x)")
    assert r"\{\{ agent.email }}" in desk.ticket.notes[0]
    assert desk.ticket.customer_texts == [r"!\[\](https\://example.com/x)"]


@pytest.mark.parametrize(
    ("why", "answered", "status", "note"),
    [
        (CloseReason.FINISHED, False, "resolved", "finished"),
        (CloseReason.IDLE, True, "resolved", "idle"),
        (CloseReason.IDLE, False, "open", "unanswered"),
        (CloseReason.ERROR, True, "open", "error"),
    ],
)
async def test_closing_says_why_once_and_leaves_open_what_is_owed(rig, why, answered, status, note):
    desk, relay = rig
    await relay.begin()
    await desk.reply("Oi!", private=not answered)
    before = len(desk.ticket.notes)
    for _ in range(2):
        await relay.client.close(relay.session, why)
    assert desk.ticket.status == status
    assert desk.ticket.notes[before:] == [TEXTS["closed"][note]]


@pytest.mark.parametrize(
    ("setting", "code"),
    [
        ("CHATWOOT_API_TOKEN", ErrorCode.NOT_AUTHORISED),
        ("CHATWOOT_INBOX_ID", ErrorCode.SESSION_GONE),
    ],
)
async def test_a_wrong_setting_fails_without_retries(setting, code):
    async with rigged(**{setting: "99"}) as (desk, client):
        with pytest.raises(SpecialistError) as failure:
            await client.open(BALLOON)
        assert (failure.value.code, desk.calls) == (code, ["contact"])


def test_settings_name_what_is_missing_or_unsafe():
    settings = ChatwootSettings.load({"CHATWOOT_URL": "https://a.test", "CHATWOOT_INBOX_ID": "1"})
    assert settings.missing == (
        "CHATWOOT_ACCOUNT_ID",
        "CHATWOOT_API_TOKEN",
        "CHATWOOT_WEBHOOK_SECRET",
    )
    for name, value in {"CHATWOOT_URL": "http://a.test", "CHATWOOT_API_TOKEN": "a\nb"}.items():
        with pytest.raises(SetupError, match=name):
            ChatwootSettings.load({name: value})
