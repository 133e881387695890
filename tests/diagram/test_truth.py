"""The pictures against what conversations really do."""

from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import get_args

import pytest

from orchestrator.diagram.graph import machine_graph
from orchestrator.diagram.views import MOMENTS, RESULTS, next_events
from orchestrator.replay.files import find_fixtures
from orchestrator.replay.player import Player
from states.effects import Effect

FIXTURES = Path(__file__).parents[2] / "fixtures" / "conversations"
BY_ID = {transition.id: transition for transition in machine_graph().transitions}


@cache
def played(moment):
    """For each of the moment's fixtures, the transitions of each of its steps."""
    with Player() as player:
        results = [player.play(path) for path in find_fixtures([FIXTURES / moment.lower()])]
    return [[[BY_ID[id] for id in s.seen.transitions] for s in result.steps] for result in results]


def taken(fixture):
    return {transition for step in fixture for transition in step}


def tagged(moment):
    return {transition for transition in BY_ID.values() if moment in transition.moments}


@pytest.mark.parametrize("moment", MOMENTS)
def test_a_moments_fixtures_take_every_transition_in_its_picture(moment):
    """All moments share the relay, and the ways to WhatsApp, which other folders take."""
    anyones = set().union(*(taken(fixture) for each in MOMENTS for fixture in played(each)))
    relay = {transition for transition in anyones if transition.source == "relaying"}
    untaken = tagged(moment).difference(relay, *map(taken, played(moment)))
    assert sorted(t.id for t in untaken if t.target != "fallback_whatsapp") == []


@pytest.mark.parametrize("moment", MOMENTS)
def test_a_picture_holds_a_whole_hand_off_but_for_the_reading_of_messages(moment):
    def left_out(fixture):
        rest = taken(fixture) - tagged(moment)
        return sorted(t.id for t in rest if next_events(t) != ["Understood"])

    whole = [f for f in played(moment) if any(t.source == "relaying" for t in taken(f))]
    assert min(map(left_out, whole), key=len) == []


def test_a_call_is_answered_by_the_events_that_the_pictures_join_it_to():
    assert set(RESULTS) == {effect.__name__ for effect in get_args(Effect)}
    steps = [step for moment in MOMENTS for fixture in played(moment) for step in fixture]
    pairs = {pair for step in steps for pair in pairwise(step) if pair[0].calls}
    assert len(pairs) > 10
    assert [(a.id, b.id) for a, b in pairs if b.event.name not in next_events(a)] == []
