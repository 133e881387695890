"""The file of simulated customers: one JSON object a line."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)

from orchestrator.errors import SetupError
from orchestrator.specialists.agentforce.fields import FIELDS, CaseField
from states.handoff import Reason
from states.slots import Ask


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _case_field(name: str) -> str:
    if all(field.name != name for field in FIELDS):
        raise ValueError("not a field of the Case")
    return name


Phrase = Annotated[str, StringConstraints(pattern=r"\S")]
Acceptable = Annotated[
    list[str | int | float | None], BeforeValidator(_listed), Field(min_length=1)
]


class Expectation(BaseModel):
    model_config = ConfigDict(extra="forbid")

    reason: Annotated[list[Reason], BeforeValidator(_listed), Field(min_length=1)]
    case: dict[Annotated[str, AfterValidator(_case_field)], Acceptable]

    def field_of(self, slot: str) -> CaseField | None:
        """The field that should carry this slot's value, if one is expected."""
        for field in FIELDS:
            if field.source == slot and any(v is not None for v in self.case.get(field.name, ())):
                return field
        return None

    def value_of(self, slot: str) -> str | None:
        """The first acceptable value, as the Case spells it."""
        field = self.field_of(slot)
        return next(str(v) for v in self.case[field.name] if v is not None) if field else None


class Correction(BaseModel):
    model_config = ConfigDict(extra="forbid")

    ask: Ask
    first: Phrase  # the mistaken answer
    then: Phrase


class Customer(BaseModel):
    """Other keys, such as `moment` and `style`, are labels for the reader."""

    id: Annotated[str, Field(coerce_numbers_to_str=True)] = ""
    today: Annotated[date, Field(gt=date(1970, 1, 1), lt=date(9000, 1, 1))]
    opening: Annotated[list[Phrase], BeforeValidator(_listed), Field(min_length=1)]
    says: dict[Ask, Phrase]
    expect: Expectation
    plain: dict[Ask, Phrase] = {}
    asides: list[Phrase] = []
    stalls: list[Phrase] = []
    correction: Correction | None = None
    pieces: dict[Ask, Annotated[list[Phrase], Field(min_length=1)]] = {}

    @property
    def wants_a_person(self) -> bool:
        """M2, in which only the identity is asked."""
        return Reason.PERSON_REQUESTED in self.expect.reason


def read_customers(path: Path) -> list[Customer]:
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SetupError(f"{path}: save it as UTF-8") from None
    customers = [_parse(path, n, line) for n, line in enumerate(lines, 1) if line.strip()]
    if not customers:
        raise SetupError(f"{path}: it holds no customers")
    return customers


def _parse(path: Path, number: int, line: str) -> Customer:
    try:
        customer = Customer.model_validate_json(line)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"][:3] if part != "[key]")
        cause = first["msg"].removeprefix("Value error, ")
        problem = f"{place}: {cause}" if place else "each line must be one whole JSON object"
        raise SetupError(f"{path}: line {number}: {problem}") from None
    customer.id = customer.id or f"line {number}"
    return customer
