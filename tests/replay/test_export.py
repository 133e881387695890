import re

import pytest

from orchestrator.replay import local
from orchestrator.replay.export import fixture_text
from orchestrator.replay.files import find_fixtures
from orchestrator.replay.reports import explain
from orchestrator.replay.stage import Stage
from tests.support.replay import CONVERSATIONS, IN_A_RELAY, written

DETAILS = (
    r"(?<!Bahia )Marina|Duarte|Carlos|Mendes|Rafael|Helena|\bAna\b|viajebem|Viaje Bem"
    r"|Mar e Sul|maresul"
    r"|8888-?7777|9999-?0000|222\.?333|359\.?184|\b00(101|102|202|903)\b"
)


@pytest.fixture
def export(player, monkeypatch):
    """Play a fixture, and export the conversation that it stored."""
    used, give_back = [], Stage.give_back

    async def spy(stage, server):
        used.append(server.core.database)
        await give_back(stage, server)

    monkeypatch.setattr(Stage, "give_back", spy)

    def export(path):
        result = player.play(path)
        return result, fixture_text(used[-1], local.CONVERSATION)

    return export


def taken(result):
    return [arrow for step in result.steps for arrow in step.seen.transitions]


@pytest.mark.parametrize(
    "path", find_fixtures([CONVERSATIONS]), ids=lambda path: f"{path.parent.name}-{path.stem}"
)
def test_an_export_passes_takes_the_same_path_and_names_nobody(export, play, path):
    original, text = export(path)
    replayed = play(text)
    assert replayed.ok, f"{explain(replayed)}\n{text}"
    assert taken(replayed) == taken(original)
    assert not re.search(DETAILS, text)


def test_the_rules_read_the_fakes_as_they_read_the_real_details(export):
    _, text = export(CONVERSATIONS / "m1" / "agency_anonymous.yaml")
    assert "understood" not in text
    assert "start_date: '2026-05-10'" in text


def test_what_a_model_understood_is_kept(export, play, tmp_path):
    original = """
    steps:
      - say: Bora pra terra dos faraós, meu chapa
        understood: {intent: search, values: {destination: Egito}, source: model}
    """
    _, text = export(written(tmp_path, original))
    assert play(text).steps[0].seen.slots.destination == "Egito"


def test_days_that_pass_and_settings_that_change_are_kept(export, play, tmp_path):
    original = IN_A_RELAY + (
        "  - wait: 3 d\n"
        "  - {restart: clean, settings: {ENABLE_AGENTFORCE_HANDOFF: false}}\n"
        "  - say: Quero um safári no Quênia amanhã\n"
        "  - say: Sim\n"
    )
    replayed = play(export(written(tmp_path, original))[1])
    assert replayed.ok, explain(replayed)
    last = replayed.steps[-1].seen
    assert (str(last.slots.start_date), last.fallback) == ("2026-03-06", "flag_off")


def test_a_conversation_with_no_message_is_still_a_fixture(export, play, tmp_path):
    assert play(export(written(tmp_path, "steps:\n  - wait: 1 s"))[1]).ok


@pytest.mark.parametrize(
    "steps",
    [
        "steps:\n  - say: Quero um atendente\n  - say: Não tenho\n"
        "  - say: Agência — Zuleide Kowalczyk, zk@example.com, 11 97654-3210\n"
        "    understood: {intent: inform, unread: [Zuleide, Kowalczyk]}",
        "steps:\n  - say: Quero um atendente\n  - say: zuleide kowalczyk",
        IN_A_RELAY + "  - say: Zuleide Kowalczyk vai comigo a Lisboa",
        IN_A_RELAY + "  - say: Zuleide\n    specialist: Obrigado, Zuleide!",
        IN_A_RELAY + "  - attach: passaporte_zuleide.pdf",
    ],
)
def test_a_name_that_trip_did_not_understand_is_replaced_too(export, play, tmp_path, steps):
    _, text = export(written(tmp_path, steps))
    assert not re.search("zuleide|kowalczyk", text, re.IGNORECASE)
    assert ("Lisboa" in text) == ("Lisboa" in steps)
    assert play(text).ok


def test_an_account_that_the_customer_denied_is_still_found(export, play):
    _, text = export(CONVERSATIONS / "changes" / "forgot_their_account.yaml")
    assert play(text).steps[-1].seen.case.get("SuppliedEmail") is None
