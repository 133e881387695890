"""The file of shoppers: what each one types, and what a right reply holds."""

import json
from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, field_validator

from orchestrator.evaluation.rows import Phrase, Row, listed, read_lines, read_rows


class Kind(StrEnum):
    DESCRIBES = auto()
    LACKS = auto()
    NARROWS = auto()
    ASKS_PRODUCT = auto()
    ASKS_FAQ = auto()
    ASKS_UNKNOWN = auto()
    HAS_PROBLEM = auto()


_EXPECTS_ONE_OF = {
    Kind.DESCRIBES: ("first",),
    Kind.NARROWS: ("among", "first"),
    Kind.ASKS_PRODUCT: ("says",),
    Kind.ASKS_FAQ: ("faq",),
}

Phrases = Annotated[list[Phrase], BeforeValidator(listed), Field(min_length=1)]


class Expectation(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    first: Phrases | None = None  # ids that are right as the first card
    among: list[Phrase] | None = None  # every id that may be shown as a fit
    says: Phrases | None = None
    faq: Phrase | None = None  # the entry's question


class Shopper(Row):
    """Other keys are labels for the reader."""

    kind: Kind
    messages: Phrases
    expect: Expectation = Field(default_factory=Expectation, validate_default=True)

    @field_validator("expect")
    @classmethod
    def _suits_the_kind(cls, expect: Expectation, info: ValidationInfo) -> Expectation:
        kind = info.data.get("kind", "")
        keys = _EXPECTS_ONE_OF.get(kind, ())
        if keys and all(getattr(expect, key) is None for key in keys):
            raise ValueError(f"{kind} needs {' or '.join(keys)}")
        return expect


def holds_shoppers(path: Path) -> bool:
    """Whether the first row has `kind`."""
    try:
        row = json.loads(next(iter(read_lines(path).values()), ""))
    except (ValueError, RecursionError):
        return False
    return isinstance(row, dict) and "kind" in row


def read_shoppers(path: Path) -> list[Shopper]:
    return read_rows(path, Shopper.model_validate_json)
