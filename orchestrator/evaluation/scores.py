"""Comparing what the specialist received with what was expected."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from orchestrator.evaluation.play import Played
from orchestrator.specialists.agentforce.fields import FIELDS, Kind
from orchestrator.text import fold

Verdict = Literal["right", "wrong", "missing"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)

_KINDS = {field.name: field.kind for field in FIELDS}


@dataclass(frozen=True, slots=True)
class Difference:
    field: str
    verdict: Verdict
    expected: Sequence[Any]
    got: Any


@dataclass(frozen=True, slots=True)
class Miss:
    id: str
    stopped: str | None
    differences: list[Difference]
    dialogue: list[str]


@dataclass(frozen=True, slots=True)
class Score:
    customers: int
    wholly_right: int
    handed_off: int
    totals: dict[Verdict, int]
    fields: dict[str, dict[Verdict, int]]  # the reason counts as one
    turns: int
    turns_without_model: int
    model_calls: int
    failed_model_calls: int
    turns_per_conversation: float
    model_calls_per_conversation: float
    misses: list[Miss]


def _comparable(name: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    match _KINDS.get(name):
        case Kind.TEXT | Kind.LINES:
            return fold(value).split()
        case Kind.MULTIPICKLIST:
            return set(value.split(";"))
    return value.lower() if name == "SuppliedEmail" else value


def _judge(name: str, expected: Sequence[Any], got: Any) -> Verdict:
    if _comparable(name, got) in [_comparable(name, value) for value in expected]:
        return "right"
    return "missing" if got is None else "wrong"


def score(plays: Sequence[Played]) -> Score:
    fields: dict[str, dict[Verdict, int]] = defaultdict(lambda: dict.fromkeys(VERDICTS, 0))
    misses = []
    for played in plays:
        expect, got = played.customer.expect, played.case | {"reason": played.reason}
        wanted: dict[str, Sequence[Any]] = {"reason": expect.reason, **expect.case}
        differences = []
        for name, expected in wanted.items():
            verdict = _judge(name, expected, got.get(name))
            fields[name][verdict] += 1
            if verdict != "right":
                differences.append(Difference(name, verdict, expected, got.get(name)))
        if differences:
            misses.append(Miss(played.customer.id, played.stopped, differences, played.dialogue))
    calls = [count for played in plays for count in played.model_calls]
    return Score(
        customers=len(plays),
        wholly_right=len(plays) - len(misses),
        handed_off=sum(played.stopped is None for played in plays),
        totals={verdict: sum(row[verdict] for row in fields.values()) for verdict in VERDICTS},
        fields=dict(fields),
        turns=len(calls),
        turns_without_model=calls.count(0),
        model_calls=sum(calls),
        failed_model_calls=sum(played.failed_calls for played in plays),
        turns_per_conversation=len(calls) / len(plays),
        model_calls_per_conversation=sum(calls) / len(plays),
        misses=misses,
    )
