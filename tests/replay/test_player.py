import re
from unittest.mock import patch

import pytest

from orchestrator.replay import batch, outside
from orchestrator.replay.coverage import fixtures_by_arrow
from orchestrator.replay.files import find_fixtures
from orchestrator.replay.reports import explain
from tests.support.replay import CONVERSATIONS, DOCS, DOCS_FIXTURE, IN_A_RELAY, written

LINES = DOCS_FIXTURE.splitlines()
EXPECTATIONS = [n for n, line in enumerate(LINES, 1) if re.match(r" {6,}\w+: \S", line)]
WRONG = {"state": "ended", "asks": "cnpj", "fallback": "flag_off"}


def test_the_fixture_in_the_docs_passes(play):
    result = play(DOCS_FIXTURE)
    assert result.verdict == "passed", explain(result)
    assert len(EXPECTATIONS) == 13


@pytest.mark.parametrize("line", EXPECTATIONS)
def test_changing_one_of_its_expectations_fails_at_that_line(play, line):
    key = LINES[line - 1].partition(":")[0]
    wrong = WRONG.get(key.strip(), "Roma")
    result = play("\n".join([*LINES[: line - 1], f"{key}: {wrong}", *LINES[line:]]))
    (problem,) = result.problems
    assert (result.verdict, problem.line) == ("failed", line)
    assert wrong in problem.expected
    assert wrong not in problem.actual


def test_the_docs_show_the_real_message(play):
    result = play(DOCS_FIXTURE.replace("destination: Capadócia", "destination: Roma"))
    shown = re.search(r"```text\nballoon.yaml(.*?)```", DOCS, re.DOTALL)[1]
    assert shown in explain(result)


@pytest.mark.parametrize(
    "expectation",
    [
        "state: null",
        "path: [relaying, ended]",
        "asks: request",
        "slots: {name: null}",
        "slots: {adults: 0}",
        "slots: {has_account: no}",
        "no_text: ANOTADO",
        "authors: []",
        "cards: LIS-01",
        "buttons: []",
        "link: wa.me",
        "fallback: escalated",
        "calls: []",
        "calls: mess",
        "calls: message 500",
        "calls: [message, message]",
        "sent: agosto",
        "case: {Nome__c: null}",
        "case: {Nome_c: null}",
        "lead: null",
        "lead: {moment: M1}",
        "error: unavailable",
    ],
)
def test_every_kind_of_expectation_can_fail(play, expectation):
    result = play(IN_A_RELAY + f"  - say: Em julho\n    expect:\n      {expectation}")
    assert result.verdict == "failed"
    assert [problem.line for problem in result.problems] == [7]


@pytest.mark.parametrize(
    "script",
    [
        "specialist: Olá",
        "agentforce: {end: {status: 500}}",
        "remote_agent: Olá",
        "model: {write: {reply: Olá}}",
        "search: {fits: []}",
        "fail: pdf",
        "crash_during: message",
    ],
)
def test_a_script_that_nothing_meets_fails(play, script):
    (problem,) = play(f"steps:\n  - say: Oi\n    {script}").problems
    assert (problem.line, "had no effect" in problem.message) == (3, True)


def test_a_button_must_have_been_offered(play):
    (problem,) = play("steps:\n  - say: Oi\n  - press: Montar roteiro").problems
    assert (problem.line, "did you mean `Montar um roteiro`?" in problem.message) == (3, True)


def test_playing_stops_at_the_first_step_that_diverges(play):
    result = play("steps:\n  - {say: Oi, expect: {state: ended}}\n  - say: Tchau")
    assert len(result.steps) == 1


def test_a_bug_that_trip_apologises_for_still_fails_the_fixture(play):
    real = outside.step

    def step(conversation, event, world):
        return real(conversation, event, world) if not hasattr(event, "text") else 1 / 0

    with patch.object(outside, "step", step):
        (problem,) = play("steps:\n  - say: Oi").problems
    assert "ZeroDivisionError" in problem.message


def test_a_fixture_leaves_nothing_for_the_next(play):
    before = play(DOCS_FIXTURE)
    assert play(IN_A_RELAY + "  - {say: Oi, fail: breaker}\n  - wait: 9 d").ok
    assert not play(IN_A_RELAY + "  - {wait: 1 s, specialist: unused}").ok
    assert play(DOCS_FIXTURE).steps == before.steps


def test_the_users_settings_and_database_are_left_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ENABLE_AGENTFORCE_HANDOFF", "false")
    written(tmp_path, "TRIP_WHATSAPP_NUMBER=5521911112222\nTRIP_MODEL=x", ".env")
    takers = fixtures_by_arrow([written(tmp_path, DOCS_FIXTURE)])
    assert takers["collecting_case_fields/session_opened/otherwise/relaying"]
    assert {path.name for path in tmp_path.iterdir()} == {".env", "fixture.yaml"}


def test_a_failing_fixture_covers_nothing(tmp_path):
    path = written(tmp_path, "steps:\n  - {say: Oi, expect: {state: ended}}")
    assert not any(fixtures_by_arrow([path]).values())


def test_a_catalogue_file_is_found_beside_the_fixture(play, tmp_path):
    written(tmp_path, "código;nome;destino\nB1;Flutuação;Bonito", "mine.csv")
    result = play("catalog: mine.csv\nsteps:\n  - {say: Passeios em Bonito, expect: {cards: B1}}")
    assert result.ok, explain(result)


def test_a_reply_slower_than_the_timeout_is_a_timeout(play):
    result = play(
        IN_A_RELAY + "  - {say: Oi, specialist: {delay: 61}, expect: {lead: {error: timeout}}}"
    )
    assert result.ok, explain(result)


def test_a_crash_while_closing_is_followed_by_another_close(play):
    step = "  - {say: sair, crash_during: end, expect: {state: ended, calls: [end, token, end]}}"
    result = play(IN_A_RELAY + step)
    assert result.ok, explain(result)


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")
def test_several_processes_give_the_same_results_in_the_same_order(player, monkeypatch):
    paths = find_fixtures([CONVERSATIONS / "m2"])
    monkeypatch.setattr(batch, "FEWEST_PER_WORKER", 1)
    monkeypatch.setattr(batch.os, "cpu_count", lambda: 2)
    with batch.playing(paths) as played:
        assert [result.steps for result in played] == [player.play(path).steps for path in paths]
