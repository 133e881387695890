"""Which transitions the fixtures take. Only a fixture that passes counts."""

from collections.abc import Iterable
from pathlib import Path

from orchestrator.replay.files import find_fixtures
from orchestrator.replay.player import Player
from orchestrator.replay.results import Result
from states.arrows import in_words
from states.machine import arrows


def coverage_of(results: Iterable[Result]) -> dict[str, list[Path]]:
    """Every transition's id, in the machine's order, with the fixtures that take it."""
    takers: dict[str, list[Path]] = {arrow.id: [] for arrow in arrows()}
    for result in results:
        for arrow_id in result.transitions if result.ok else ():
            takers[arrow_id].append(result.path)
    return takers


def fixtures_by_arrow(paths: Iterable[Path | str]) -> dict[str, list[Path]]:
    """Play the files and folders. Call it outside `async` code."""
    with Player() as player:
        return coverage_of(map(player.play, find_fixtures(paths)))


def missed(coverage: dict[str, list[Path]]) -> dict[str, str]:
    """The transitions that no fixture takes, each with its event and guard in words."""
    return {
        arrow.id: ": ".join(in_words(part) for part in (arrow.event, arrow.guard) if part)
        for arrow in arrows()
        if not coverage[arrow.id]
    }
