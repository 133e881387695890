"""Reading a test set: one JSON object a line."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, StringConstraints, ValidationError

from orchestrator.errors import SetupError

Phrase = Annotated[str, StringConstraints(pattern=r"\S")]


class Row(BaseModel):
    id: Annotated[str, Field(coerce_numbers_to_str=True)] = ""


R = TypeVar("R", bound=Row)


def listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def read_lines(path: Path) -> dict[int, str]:
    """The lines that are not blank, by number."""
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SetupError(f"{path}: save it as UTF-8") from None
    return {number: line for number, line in enumerate(lines, 1) if line.strip()}


def read_rows(path: Path, parse: Callable[[str], R]) -> list[R]:
    rows = []
    for number, line in read_lines(path).items():
        try:
            row = parse(line)
        except ValidationError as error:
            raise SetupError(f"{path}: line {number}: {_problem(error)}") from None
        row.id = row.id or f"line {number}"
        rows.append(row)
    if not rows:
        raise SetupError(f"{path}: it holds no customers")
    return rows


def _problem(error: ValidationError) -> str:
    first = error.errors()[0]
    place = ".".join(str(part) for part in first["loc"][:3] if part != "[key]")
    cause = first["msg"].removeprefix("Value error, ")
    return f"{place}: {cause}" if place else "each line must be one whole JSON object"
