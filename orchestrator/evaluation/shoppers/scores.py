"""The shoppers' verdicts, counted by kind and laid out for a terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from orchestrator.evaluation.report import share, table
from orchestrator.evaluation.shoppers.file import Kind
from orchestrator.evaluation.shoppers.judge import ONLY_A_BUTTON, faults, unfounded
from orchestrator.evaluation.shoppers.shop import Shop
from orchestrator.evaluation.shoppers.visits import Visit
from orchestrator.text import one_line


@dataclass(slots=True)
class Tally:
    shoppers: int = 0
    right: int = 0
    only_a_button: int = 0
    unfounded_replies: int = 0


@dataclass(frozen=True, slots=True)
class Miss:
    id: str
    kind: Kind
    faults: list[str]  # none when the reply is right but for a figure
    unfounded: list[str]
    dialogue: list[str]


@dataclass(slots=True)
class Score:
    kinds: dict[Kind, Tally]
    total: Tally = field(default_factory=Tally)
    model_calls: int = 0
    failed_model_calls: int = 0
    misses: list[Miss] = field(default_factory=list)


def score_visits(visits: Sequence[Visit], shop: Shop) -> Score:
    played = {visit.shopper.kind for visit in visits}
    result = Score({kind: Tally() for kind in Kind if kind in played})
    for visit in visits:
        shopper = visit.shopper
        wrong = list(faults(shopper, visit.replies[-1], shop))
        strange = list(unfounded(visit, shop))
        for tally in (result.kinds[shopper.kind], result.total):
            tally.shoppers += 1
            tally.right += not wrong
            tally.only_a_button += ONLY_A_BUTTON in wrong
            tally.unfounded_replies += len(strange)
        result.model_calls += visit.model_calls
        result.failed_model_calls += visit.failed_calls
        if wrong or strange:
            figures = [str(figure) for reply in strange for figure in reply]
            result.misses.append(
                Miss(shopper.id, shopper.kind, wrong, figures, [*visit.dialogue()])
            )
    return result


def report_visits(result: Score, model: str | None, with_dialogue: bool) -> Iterator[str]:
    for miss in result.misses if with_dialogue else ():
        figures = [f"unfounded figures: {', '.join(miss.unfounded)}"] if miss.unfounded else []
        yield one_line(f"[{miss.kind}] {miss.id}: {'; '.join(miss.faults + figures)}")
        yield from (f"    {one_line(line)}" for line in miss.dialogue)
        yield ""
    yield f"Model: {model or 'none (rules and templates)'}\n"
    rows = [_row(name, tally) for name, tally in (*result.kinds.items(), ("all", result.total))]
    yield from table([("Kind", "Right", "Only a button", "Unfounded figures"), *rows])
    if result.failed_model_calls:
        failed = share(result.failed_model_calls, result.model_calls)
        yield f"\nModel calls that failed: {failed}; trip doctor says why"


def _row(name: str, tally: Tally) -> list[str]:
    right = share(tally.right, tally.shoppers)
    return [name, right, str(tally.only_a_button), str(tally.unfounded_replies)]
