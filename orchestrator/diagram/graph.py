"""The machine as plain data.

`trip diagram --diff` also runs this file beside another revision's `states`, so it imports
nothing else of ours.
"""

import ast
import hashlib
import inspect
import json
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple

from states.arrows import in_words
from states.machine import TripMachine, arrows


class Part(NamedTuple):
    """An event, guard, action or effect."""

    name: str
    words: str


@dataclass(frozen=True)
class Transition:
    id: str
    source: str
    target: str
    event: Part
    guard: Part | None
    actions: tuple[Part, ...]
    calls: tuple[Part, ...]
    then: Part | None
    moments: tuple[str, ...]

    @property
    def leaves(self) -> bool:
        return self.source != self.target

    @property
    def does(self) -> str:
        return "; ".join(action.words for action in self.actions)


@dataclass(frozen=True)
class Graph:
    states: dict[str, str]  # each name's description; the first is where conversations begin
    transitions: tuple[Transition, ...]  # in the order that the machine tries them

    def between(self) -> dict[tuple[str, str], list[Transition]]:
        """The transitions of each pair of states. A state's inner ones are under (it, it)."""
        pairs: dict[tuple[str, str], list[Transition]] = {}
        for transition in self.transitions:
            pairs.setdefault((transition.source, transition.target), []).append(transition)
        return pairs

    def rivals(self, transition: Transition) -> list[Transition]:
        """All that are tried in its state on its event, itself included."""
        trigger = (transition.source, transition.event.name)
        return [other for other in self.transitions if (other.source, other.event.name) == trigger]

    def condition(self, transition: Transition) -> str:
        if transition.guard:
            return transition.guard.words
        return "otherwise" if len(self.rivals(transition)) > 1 else ""


def _part(thing: Any) -> Part:
    return Part(thing.__name__, in_words(thing))


@cache
def machine_graph() -> Graph:
    states = sorted(TripMachine.states, key=lambda state: not state.initial)
    return Graph(
        {str(state.value): state.name for state in states},
        tuple(
            Transition(
                arrow.id,
                arrow.source,
                arrow.target,
                _part(arrow.event),
                _part(arrow.guard) if arrow.guard else None,
                tuple(map(_part, arrow.actions)),
                tuple(map(_part, arrow.calls)),
                _part(arrow.then) if arrow.then else None,
                arrow.moments,
            )
            for arrow in arrows()
        ),
    )


Code = dict[str, dict[str, str]]  # for a guard or action, a digest of each definition that it uses


@cache
def _definitions(module: ModuleType) -> dict[str, tuple[ModuleType, ast.stmt]]:
    """A module's functions and constants, and those that it imports from `states`."""
    found: dict[str, tuple[ModuleType, ast.stmt]] = {}
    for node in ast.parse(inspect.getsource(module)).body:
        match node:
            case ast.FunctionDef(name=name):
                node.body = node.body[ast.get_docstring(node) is not None :]
                found[name] = (module, node)
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                found[name] = (module, node)
            case ast.ImportFrom(module=str(origin)) if origin.startswith("states."):
                theirs = _definitions(sys.modules[origin])
                found |= {
                    a.asname or a.name: theirs[a.name] for a in node.names if a.name in theirs
                }
    return found


def _uses(module: ModuleType, definition: ast.stmt) -> Iterator[tuple[ModuleType, str]]:
    for node in ast.walk(definition):
        match node:
            case ast.Name(id=name):
                yield module, name
            case ast.Attribute(value=ast.Name(id=name), attr=attribute):
                owner = getattr(module, name, None)
                if isinstance(owner, ModuleType) and owner.__name__.startswith("states."):
                    yield owner, attribute


def _digests(function: Any) -> dict[str, str]:
    """Comments, docstrings and layout do not count."""
    digests, left = {}, [(sys.modules[function.__module__], function.__name__)]
    while left:
        module, name = left.pop()
        if name not in digests and (found := _definitions(module).get(name)):
            digests[name] = hashlib.sha256(ast.dump(found[1]).encode()).hexdigest()
            left += _uses(*found)
    return digests


def to_json() -> str:
    used = {part for arrow in arrows() for part in (arrow.guard, *arrow.actions) if part}
    code = {function.__name__: _digests(function) for function in used}
    return json.dumps(asdict(machine_graph()) | {"code": code})


def from_json(text: str | bytes) -> tuple[Graph, Code]:
    data = json.loads(text)
    for row in data["transitions"]:
        row |= {name: row[name] and Part(*row[name]) for name in ("event", "guard", "then")}
        row |= {name: tuple(Part(*part) for part in row[name]) for name in ("actions", "calls")}
        row["moments"] = tuple(row["moments"])
    transitions = tuple(Transition(**row) for row in data["transitions"])
    return Graph(data["states"], transitions), data["code"]


if __name__ == "__main__":
    print(to_json())
