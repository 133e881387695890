"""The machine's values as JSON text. Defaults are left out, so a default is part of the format."""

from collections.abc import Iterable
from functools import cache
from typing import Any, TypeVar, get_args

from pydantic import TypeAdapter
from pydantic_core import from_json

from states.effects import Effect
from states.events import Event

T = TypeVar("T")

ERRORS = (ValueError, TypeError, KeyError)  # what loading damaged text raises

_KINDS: dict[str, type] = {kind.__name__: kind for kind in (*get_args(Event), *get_args(Effect))}


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def dump(value: object) -> str:
    kind: type = type(value)
    return _adapter(kind).serializer.to_json(value, exclude_defaults=True).decode()


def load(kind: type[T], text: str) -> T:
    value: T = _adapter(kind).validate_json(text)  # type: ignore[arg-type]
    return value


def dump_items(items: Iterable[Event | Effect]) -> str:
    """A list of events or effects, each as `[class name, fields]`."""
    return "[" + ",".join(f'["{type(item).__name__}",{dump(item)}]' for item in items) + "]"


def load_items(text: str) -> list[Any]:
    return [_adapter(_KINDS[name]).validate_python(fields) for name, fields in from_json(text)]
