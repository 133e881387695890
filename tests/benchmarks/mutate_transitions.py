"""Break each transition in every small way, and check that some fixture notices.

Only the expectations written in the fixtures count here, not the snapshots.
"""

import logging
import runpy
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from statemachine.exceptions import InvalidDefinition

import states.arrows
import states.step
from orchestrator.replay.coverage import coverage_of
from orchestrator.replay.files import find_fixtures
from orchestrator.replay.player import Player
from states.machine import TripMachine, arrows

FOLDER = Path(__file__).parents[2] / "fixtures" / "conversations"
MOST_TRANSITIONS = 1000  # a mutant that takes more is going round in circles
TAKEN = Counter()
STATES = [state.value for state in TripMachine.states]


def mutants(arrow):
    """(kind, detail, the changed arrow)"""
    yield "removed", "", None
    for state in STATES:
        if state != arrow.target:
            yield "other target", state, replace(arrow, target=state)
    if arrow.guard:
        yield "guard dropped", "", replace(arrow, guard=None)
    if arrow.then:
        yield "follow-up dropped", "", replace(arrow, then=None)
    for action in arrow.actions:
        others = tuple(other for other in arrow.actions if other is not action)
        yield "action dropped", action.__name__, replace(arrow, actions=others)


def stop_circles(turn):
    TAKEN["in this fixture"] += 1
    assert TAKEN.total() < MOST_TRANSITIONS


def machine_with(original, mutant):
    """Run the machine's own source again, with one row changed."""
    real_on = states.arrows.on

    def on(source, event, when=None, *, to=None, do=(), then=None, moments=""):
        row = (source.value, event.__name__, when)
        if row == (original.source, original.event.__name__, original.guard):
            if mutant is None:
                return
            to = sys._getframe(1).f_locals[mutant.target]
            when, do, then = mutant.guard, mutant.actions, mutant.then
        real_on(source, event, when, to=to, do=(stop_circles, *do), then=then)

    with patch.object(states.arrows, "on", on), patch.dict(states.arrows.ARROWS):
        module = runpy.run_path(states.machine.__file__)
    return module["TripMachine"](module["Position"]())


def main():
    logging.getLogger().addHandler(logging.NullHandler())
    tried, caught, survivors = Counter(), Counter(), []
    with Player() as player:
        results = [player.play(path) for path in find_fixtures([FOLDER])]
        if failing := [str(result.path) for result in results if not result.ok]:
            print("Left out, since they fail unchanged:", *failing)
        takers, lengths = coverage_of(results), {r.path: len(r.steps) for r in results}
        control, passing = arrows()[0], [result.path for result in results if result.ok]
        assert not noticed(player, control, control, passing), "an unchanged rebuild must pass"
        for arrow in arrows():
            rivals = [a for a in arrows() if (a.source, a.event) == (arrow.source, arrow.event)]
            for kind, detail, mutant in mutants(arrow):
                rows = rivals[rivals.index(arrow) + 1 :] if kind == "guard dropped" else [arrow]
                paths = sorted({p for row in rows for p in takers[row.id]}, key=lengths.get)
                tried[kind] += 1
                if noticed(player, arrow, mutant, paths):
                    caught[kind] += 1
                else:
                    survivors.append(f"{arrow.id}: {kind} {detail}")
    for kind, number in tried.items():
        print(f"{kind}: {caught[kind]} of {number} caught")
    print(f"{len(takers)} transitions: {caught.total()} of {tried.total()} mutants caught")
    for survivor in survivors:
        print("survived:", survivor)
    return 1 if survivors else 0


def noticed(player, arrow, mutant, paths):
    try:
        machine = machine_with(arrow, mutant)
    except InvalidDefinition:
        return True  # the machine cannot even be built, so every fixture fails
    with patch.object(states.step, "_machine", machine):
        for path in paths:
            TAKEN.clear()
            if not player.play(path).ok:
                return True
    return False


if __name__ == "__main__":
    sys.exit(main())
