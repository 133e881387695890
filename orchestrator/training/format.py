"""The example messages, in the format of `docs/examples.md`."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from orchestrator.understanding.parts import Act, Mark
from orchestrator.understanding.rules.learned.features import Context

FOLDER = Path(__file__).with_name("examples")
TOPIC_FOLDER = FOLDER.with_name("topics")
_MARKUP = re.compile(r"<([a-z_]+)> ?|\[([a-z]+) ([^\[\]]+)\]")


class Stretch(NamedTuple):
    text: str
    mark: Mark | None = None


class Said(NamedTuple):
    """One part of an example."""

    act: Act
    stretches: tuple[Stretch, ...]


class Example(NamedTuple):
    context: Context | None  # None: the same after every question
    parts: tuple[Said, ...]
    whole: bool = False  # labelled as a whole, so it says nothing of cuts or marks

    @property
    def text(self) -> str:
        return "".join(stretch.text for part in self.parts for stretch in part.stretches)


def read_examples(folder: Path = FOLDER) -> Iterator[Example]:
    for path in sorted(folder.glob("*.txt")):
        heading: list[str] = []
        for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
            line = line.strip()
            try:
                if line.startswith("@ "):
                    heading = line.split()[1:]
                elif line and not line.startswith("#"):
                    yield parse(line, *heading)._replace(whole=path.name.startswith("whole_"))
            except (ValueError, TypeError) as error:
                raise ValueError(f"{path.name}, line {number}: {error}") from None


def parse(line: str, context: str, act: str | None = None) -> Example:
    parts: list[tuple[str | None, list[Stretch]]] = [(act, [])]
    at = 0
    for match in _MARKUP.finditer(line):
        parts[-1][1].append(Stretch(line[at : match.start()]))
        if match[1]:
            parts.append((match[1], []))
        else:
            parts[-1][1].append(Stretch(match[3], Mark(match[2])))
        at = match.end()
    parts[-1][1].append(Stretch(line[at:]))
    said = tuple(
        Said(Act(name or "no act"), tuple(stretch for stretch in stretches if stretch.text))
        for name, stretches in parts
        if any(stretch.text.strip() for stretch in stretches)
    )
    return Example(None if context == "any" else Context(context), said)


def digest() -> str:
    """Of the examples. It is stored with the weights, so that a test can tell stale ones."""
    lines = (
        line
        for path in sorted((*FOLDER.glob("*.txt"), *TOPIC_FOLDER.glob("*.txt")))
        for line in path.read_text("utf-8-sig").split()
    )
    return hashlib.sha256(" ".join(lines).encode()).hexdigest()
