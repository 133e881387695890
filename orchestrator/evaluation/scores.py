"""Comparing what the specialist received with what was expected."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from orchestrator.evaluation.play import Played
from orchestrator.evaluation.verdicts import VERDICTS, Verdict, judge
from orchestrator.evaluation.ways import Way

DISTURBED = "disturbed"  # every way but the cooperative one, together
TOLERABLE_REPEATS = 2


@dataclass(frozen=True, slots=True)
class Difference:
    field: str
    verdict: Verdict
    expected: Sequence[Any]
    got: Any


@dataclass(frozen=True, slots=True)
class Miss:
    id: str
    way: Way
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
    disturbed: int  # the customers who did depart from the cooperative way
    repeats: int
    repeats_per_customer: float
    customers_over_2_repeats: int
    confirmations: int
    misses: list[Miss]


def score(plays: Sequence[Played]) -> Score:
    fields: dict[str, dict[Verdict, int]] = defaultdict(lambda: dict.fromkeys(VERDICTS, 0))
    misses = []
    for played in plays:
        expect, got = played.customer.expect, played.case | {"reason": played.reason}
        wanted: dict[str, Sequence[Any]] = {"reason": expect.reason, **expect.case}
        differences = []
        for name, expected in wanted.items():
            verdict = judge(name, expected, got.get(name))
            fields[name][verdict] += 1
            if verdict != "right":
                differences.append(Difference(name, verdict, expected, got.get(name)))
        if differences:
            id, way = played.customer.id, played.way
            misses.append(Miss(id, way, played.stopped, differences, played.dialogue))
    calls = [count for played in plays for count in played.model_calls]
    repeats = [played.repeats for played in plays]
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
        disturbed=sum(played.disturbed for played in plays),
        repeats=sum(repeats),
        repeats_per_customer=sum(repeats) / len(plays),
        customers_over_2_repeats=sum(count > TOLERABLE_REPEATS for count in repeats),
        confirmations=sum(played.confirmations for played in plays),
        misses=misses,
    )


def score_ways(plays: Sequence[Played]) -> dict[str, Score]:
    """Each way that was played, the cooperative one first, and then the disturbed ones together."""
    groups: dict[str, list[Played]] = {Way.COOPERATIVE: []}
    for played in plays:
        groups.setdefault(played.way, []).append(played)
    groups[DISTURBED] = [played for played in plays if played.way is not Way.COOPERATIVE]
    return {name: score(group) for name, group in groups.items() if group}
