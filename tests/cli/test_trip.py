import pytest

from orchestrator.cli import COMMANDS, main


def test_trip_alone_lists_its_commands(capsys):
    with pytest.raises(SystemExit, match="2"):
        main([])
    assert set(COMMANDS) <= set(capsys.readouterr().err.split())
