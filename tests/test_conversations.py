"""Every fixture conversation: its own expectations, then its words and requests, pinned."""

import json
from pathlib import Path

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from orchestrator.replay.coverage import coverage_of, missed
from orchestrator.replay.files import find_fixtures
from orchestrator.replay.player import Player
from orchestrator.replay.reports import explain, transcript
from states.conversation import Cause

FOLDER = Path(__file__).parents[1] / "fixtures" / "conversations"
PATHS = {f"{path.parent.name}-{path.stem}": path for path in find_fixtures([FOLDER])}


class TextFile(SingleFileSnapshotExtension):
    _write_mode = WriteMode.TEXT
    file_extension = "txt"


@pytest.fixture(scope="module")
def results():
    with Player() as player:
        return {name: player.play(path) for name, path in PATHS.items()}


def agent_api_requests(step):
    for request in (call.request for call in step.seen.calls):
        if request and "kind" in request:
            yield f"  > {request['method']} {request['path']} -> {request['status']}"
            for part in filter(None, (request["headers"], request["body"])):
                yield f"    {json.dumps(part, ensure_ascii=False)}"


@pytest.mark.parametrize("name", PATHS)
def test_conversation(name, results, snapshot):
    result = results[name]
    assert result.ok, explain(result)
    steps = ([transcript([step]).rstrip(), *agent_api_requests(step)] for step in result.steps)
    assert "\n\n".join(map("\n".join, steps)) + "\n" == snapshot(extension_class=TextFile)


def test_the_fixtures_take_every_transition(results):
    assert missed(coverage_of(results.values())) == {}


def test_the_fixtures_meet_every_cause_of_a_fallback(results):
    met = {step.seen.fallback for result in results.values() for step in result.steps}
    assert met - {None} == set(Cause)
