import pytest

from orchestrator.replay.player import Player
from tests.support.replay import written


@pytest.fixture(scope="module")
def player():
    with Player() as player:
        yield player


@pytest.fixture
def play(player, tmp_path):
    return lambda text: player.play(written(tmp_path, text))
