"""The scores, as lines for a terminal."""

import json
from collections.abc import Iterator, Mapping, Sequence

from orchestrator.evaluation.scores import DISTURBED, TOLERABLE_REPEATS, Miss, Score
from orchestrator.evaluation.verdicts import VERDICTS
from orchestrator.text import one_line

_HEADINGS = (
    ("", "Way"),
    ("", "Disturbed"),
    ("Cases", "wholly right"),
    ("Fields", "wrong"),
    ("Fields", "missing"),
    ("Repeats", "each"),
    (f"Over {TOLERABLE_REPEATS}", "repeats"),
    ("Confirm", "asked"),
    ("Turns", "each"),
    ("No model", "call"),
)


def report(scores: Mapping[str, Score], model: str | None, with_dialogue: bool) -> Iterator[str]:
    for name, result in scores.items():
        for miss in result.misses if name != DISTURBED else ():
            yield from _miss(miss, with_dialogue)
    first = next(iter(scores))
    yield ""
    yield from _fields({name: scores[name] for name in (first, DISTURBED) if name in scores})
    yield f"\nModel: {model or 'none (rules and templates)'}"
    yield f"Way: {first}"
    yield from _totals(scores[first])
    yield ""
    yield from table([*zip(*_HEADINGS, strict=True), *(_row(*item) for item in scores.items())])
    ways = [result for name, result in scores.items() if name != DISTURBED]
    if failed := sum(result.failed_model_calls for result in ways):
        calls = sum(result.model_calls for result in ways)
        yield f"\nModel calls that failed: {share(failed, calls)}; trip doctor says why"


def _miss(miss: Miss, with_dialogue: bool) -> Iterator[str]:
    def quoted(value: object) -> str:
        return json.dumps(value, ensure_ascii=False)

    lines = [
        f"{item.field} is {'missing' if item.got is None else quoted(item.got)}; "
        f"expected {' or '.join(map(quoted, item.expected))}"
        for item in miss.differences
    ]
    for line in [f"no hand-off: {miss.stopped}"] if miss.stopped else lines:
        yield one_line(f"[{miss.way}] {miss.id}: {line}")
    if with_dialogue:
        yield from (f"    {one_line(line)}" for line in miss.dialogue)


def _fields(scores: Mapping[str, Score]) -> Iterator[str]:
    rows = [
        ["", *(cell for name in scores for cell in (name, "", ""))],
        ["Field", *VERDICTS * len(scores)],
    ]
    for field in next(iter(scores.values())).fields:
        counts = (each.fields[field][verdict] for each in scores.values() for verdict in VERDICTS)
        rows.append([field, *map(str, counts)])
    return table(rows)


def _totals(result: Score) -> Iterator[str]:
    fields = sum(result.totals.values())
    yield f"Cases wholly right: {share(result.wholly_right, result.customers)}"
    yield f"Handed off: {share(result.handed_off, result.customers)}"
    for verdict in VERDICTS:
        yield f"Fields {verdict}: {share(result.totals[verdict], fields)}"
    yield f"Turns per conversation: {result.turns_per_conversation:.2f}"
    yield f"Model calls per conversation: {result.model_calls_per_conversation:.2f}"
    yield f"Turns with no model call: {share(result.turns_without_model, result.turns)}"


def _row(name: str, result: Score) -> list[str]:
    fields = sum(result.totals.values())
    wrong, missing = result.totals["wrong"], result.totals["missing"]
    return [
        name,
        str(result.disturbed),
        share(result.wholly_right, result.customers),
        f"{wrong} ({wrong / fields:.1%})",
        f"{missing} ({missing / fields:.1%})",
        f"{result.repeats_per_customer:.2f}",
        str(result.customers_over_2_repeats),
        str(result.confirmations),
        f"{result.turns_per_conversation:.2f}",
        f"{result.turns_without_model / result.turns:.1%}",
    ]


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.1%})"


def table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        yield "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip()
