"""Whether one field of the Case is right."""

from collections.abc import Sequence
from typing import Any, Literal, get_args

from orchestrator.specialists.agentforce.fields import FIELDS, Kind
from orchestrator.text import fold
from states.slots import Booked

Verdict = Literal["right", "wrong", "missing"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)

_KINDS = {field.name: field.kind for field in FIELDS}
_UNANSWERED = {field.name: field.choices.get(Booked.UNANSWERED) for field in FIELDS}


def _comparable(name: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    match _KINDS.get(name):
        case Kind.TEXT | Kind.LINES:
            return fold(value).split()
        case Kind.MULTIPICKLIST:
            return set(value.split(";"))
    return value.lower() if name == "SuppliedEmail" else value


def judge(name: str, expected: Sequence[Any], got: Any) -> Verdict:
    if _comparable(name, got) in [_comparable(name, value) for value in expected]:
        return "right"
    unanswered = got == _UNANSWERED.get(name) and any(value is not None for value in expected)
    return "missing" if got is None or unanswered else "wrong"
