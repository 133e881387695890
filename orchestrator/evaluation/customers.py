"""The file of simulated customers: one JSON object a line."""

from datetime import date
from pathlib import Path
from typing import Annotated

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
)

from orchestrator.evaluation.rows import Phrase, Row, listed, read_rows
from orchestrator.specialists.agentforce.fields import FIELDS, CaseField
from states.handoff import Reason
from states.slots import Ask


def _case_field(name: str) -> str:
    if all(field.name != name for field in FIELDS):
        raise ValueError("not a field of the Case")
    return name


Acceptable = Annotated[list[str | int | float | None], BeforeValidator(listed), Field(min_length=1)]


class Expectation(BaseModel):
    model_config = ConfigDict(extra="forbid")

    reason: Annotated[list[Reason], BeforeValidator(listed), Field(min_length=1)]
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


class Customer(Row):
    """Other keys, such as `moment` and `style`, are labels for the reader."""

    today: Annotated[date, Field(gt=date(1970, 1, 1), lt=date(9000, 1, 1))]
    opening: Annotated[list[Phrase], BeforeValidator(listed), Field(min_length=1)]
    says: dict[Ask, Phrase]
    expect: Expectation
    plain: dict[Ask, Phrase] = Field(default={})
    asides: list[Phrase] = Field(default=[])
    stalls: list[Phrase] = Field(default=[])
    correction: Correction | None = None
    pieces: dict[Ask, Annotated[list[Phrase], Field(min_length=1)]] = Field(default={})

    @property
    def wants_a_person(self) -> bool:
        """M2, in which only the identity is asked."""
        return Reason.PERSON_REQUESTED in self.expect.reason


def read_customers(path: Path) -> list[Customer]:
    return read_rows(path, Customer.model_validate_json)
