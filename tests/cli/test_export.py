import asyncio

import pytest

from orchestrator.cli import main
from tests.support.core import M1_DIALOGUE, chat_with, environ_for, running_core, simulated_org


@pytest.fixture
def external_key(tmp_path, monkeypatch):
    """Of the Case that a stored conversation sent."""

    async def converse():
        async with (
            simulated_org() as (org, variables),
            running_core(environ_for(tmp_path, **variables)) as core,
            chat_with(core, "c1") as chat,
        ):
            await chat.say(*M1_DIALOGUE, "Meu sócio Ricardo Prado atende no 21 97654-3210")
        return next(iter(org.sessions.values())).key

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TRIP_DATABASE_URL", environ_for(tmp_path)["TRIP_DATABASE_URL"])
    return asyncio.run(converse())


def test_a_stored_conversation_becomes_a_fixture_that_passes(external_key, tmp_path, capsysbinary):
    assert main(["export", "c1"]) == 0
    exported = capsysbinary.readouterr().out
    assert "Capadócia" in exported.decode()
    for detail in (b"Ana", b"viajebem", b"99999", b"222.333", b"Ricardo", b"Prado", b"7654"):
        assert detail not in exported
    assert main(["export", external_key]) == 0
    assert capsysbinary.readouterr().out == exported
    (tmp_path / "case.yaml").write_bytes(exported)
    assert main(["replay", "case.yaml"]) == 0


def test_a_reference_is_taken_as_staff_copy_it(external_key):
    for reference in ("C1", "Referência: c1", external_key.upper()):
        assert main(["export", reference]) == 0


def test_an_unknown_conversation_is_named(external_key, capsys):
    assert main(["export", "c2"]) == 2
    assert "no conversation 'c2'" in capsys.readouterr().err
