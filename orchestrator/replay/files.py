"""Reading fixture files, so that every mistake and every expectation has a line."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from orchestrator.errors import SetupError
from orchestrator.replay.format import Fixture, json_schema, suggestion

Key = tuple[str | int, ...]

MOST_VALUES = 500_000  # aliases can multiply a small file
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NULLS = ("", "~", "null", "Null", "NULL")
_SUFFIXES = (".yaml", ".yml")
_SHAPES = {
    "string_type": "must be text; put it in quotes if it holds `: `, `[` or `{`",
    "string_too_short": "must not be empty",
    "list_type": "must be a list",
    "dict_type": "must be a mapping of `key: value` lines",
    "model_type": "must be a mapping of `key: value` lines",
}


class Mistake(Exception):
    """A fault of the fixture, not of Trip. It names a line, or the key that has one."""

    def __init__(self, where: Key | int, message: str) -> None:
        super().__init__(message)
        self.where = where


@dataclass(frozen=True)
class FixtureFile:
    path: Path
    fixture: Fixture
    lines: dict[Key, int]

    def line_of(self, where: Key | int) -> int:
        return where if isinstance(where, int) else self.lines[_existing(where, self.lines)]


def find_fixtures(paths: Iterable[Path | str]) -> list[Path]:
    found: list[Path] = []
    for path in map(Path, paths):
        if not path.exists():
            raise SetupError(f"{path}: no such file or folder")
        inside = sorted(p for p in path.rglob("*") if p.suffix.lower() in _SUFFIXES and p.is_file())
        if path.is_dir() and not inside:
            raise SetupError(f"{path}: holds no .yaml file")
        found += inside or [path]
    return list(dict.fromkeys(found))


def read_fixture(path: Path) -> FixtureFile:
    lines: dict[Key, int] = {(): 1}
    try:
        data = _plain(_parse(path), (), lines)
        fixture = Fixture.model_validate(data)
    except RecursionError:
        raise Mistake(1, "the file is nested too deeply, or an alias refers to itself") from None
    except ValidationError as error:
        raise _first_mistake(error, lines) from None
    return FixtureFile(path, fixture, lines)


def _parse(path: Path) -> yaml.Node:
    try:
        root: yaml.Node | None = yaml.compose(path.read_bytes(), _LOADER)
    except OSError as error:
        raise Mistake(1, f"cannot read the file: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        unclosed = error.context and ("quoted" in error.context or "flow" in error.context)
        mark = error.context_mark if unclosed else error.problem_mark
        hint = "indent with spaces, close brackets and quotes, and quote text that holds `: `"
        if "single document" in str(error.context):
            hint = "keep one conversation in each file"
        raise Mistake(mark.line + 1 if mark else 1, f"not YAML: {error.problem}; {hint}") from None
    except yaml.reader.ReaderError as error:
        line = path.read_bytes().count(b"\n", 0, error.position) + 1
        raise Mistake(line, "not UTF-8 text; save the file as UTF-8") from None
    if root is None:
        raise Mistake(1, "the file is empty; start with `steps:`")
    return root


def _plain(node: yaml.Node, key: Key, lines: dict[Key, int]) -> Any:
    lines.setdefault(key, node.start_mark.line + 1)
    if len(lines) > MOST_VALUES:
        raise Mistake(1, f"the file holds over {MOST_VALUES} values")
    if isinstance(node, yaml.ScalarNode):
        return None if not node.style and node.value in _NULLS else node.value
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, (*key, index), lines) for index, item in enumerate(node.value)]
    mapping = {}
    for name_node, value in node.value:
        name, line = name_node.value, name_node.start_mark.line + 1
        if not isinstance(name, str):
            raise Mistake(line, "a key must be a plain word")
        if name in mapping:
            hint = "remove one, or start a new step with `- `"
            raise Mistake(line, f"`{name}` is already on line {lines[*key, name]}; {hint}")
        lines[*key, name] = line
        mapping[name] = _plain(value, (*key, name), lines)
    return mapping


def _existing(location: Key, lines: dict[Key, int]) -> Key:
    """Pydantic's locations also name union members, and short forms as if written out."""
    key: Key = ()
    for part in location:
        if (*key, part) in lines:
            key = (*key, part)
    return key


def _first_mistake(error: ValidationError, lines: dict[Key, int]) -> Mistake:
    def rank(detail: ErrorDetails) -> tuple[bool, bool, int]:
        # A misspelt key also makes the right one "missing", and one member of a union fail.
        wrong_shape = detail["type"].endswith("_type")
        return detail["type"] == "missing", wrong_shape, lines[_existing(detail["loc"], lines)]

    first = min(error.errors(), key=rank)
    key = _existing(first["loc"], lines)
    return Mistake(lines[key], _explain(first, key))


def _explain(detail: ErrorDetails, key: Key) -> str:
    kind, name = detail["type"], next((p for p in reversed(key) if isinstance(p, str)), "the file")
    if kind in ("extra_forbidden", "unexpected_keyword_argument"):
        if name in _keys_at((*key[:-1], "expect")):
            return f"unknown key `{name}`; indent it under `expect:`"
        if "expect" in key and name in _keys_at(key[: key.index("expect")]):
            return f"unknown key `{name}`; it belongs beside `expect:`, not under it"
        return f"unknown key `{name}`; {suggestion(name, _keys_at(key[:-1]))}"
    if kind == "missing":
        return f"`{detail['loc'][-1]}` is missing"
    if detail["input"] is None:
        return f"`{name}` has no value; write `[]` for an empty list"
    if kind in ("enum", "literal_error"):
        choices = detail["ctx"]["expected"].split("'")[1::2]
        return (
            f"`{name}` cannot be `{detail['input']}`; {suggestion(str(detail['input']), choices)}"
        )
    if kind == "value_error":
        return str(detail["ctx"]["error"])
    return f"`{name}` {_SHAPES.get(kind) or detail['msg'].removeprefix('Input ')}"


_schema = cache(json_schema)


def _keys_at(key: Key) -> list[str]:
    shapes = [_schema()]
    for part in key:
        if isinstance(part, str):
            inner = (shape.get("properties", {}).get(part, {}) for shape in shapes)
            shapes = [variant for shape in inner for variant in _variants(shape)]
    return list(dict.fromkeys(name for shape in shapes for name in shape.get("properties", ())))


def _variants(shape: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if "$ref" in shape:
        shape = _schema()["$defs"][shape["$ref"].rpartition("/")[2]]
    yield shape
    for inner in (*shape.get("anyOf", ()), *filter(None, [shape.get("items")])):
        yield from _variants(inner)
