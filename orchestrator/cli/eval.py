"""`trip eval`."""

import argparse
import asyncio
import json
import logging
from dataclasses import asdict
from pathlib import Path

from orchestrator.app import pick_completer
from orchestrator.environment import Environ, read_environ
from orchestrator.evaluation.customers import Customer, read_customers
from orchestrator.evaluation.play import play
from orchestrator.evaluation.scores import VERDICTS, Miss, Score, score
from orchestrator.logs import log_to_stderr
from orchestrator.text import one_line


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="such as fixtures/customers.jsonl")
    parser.add_argument("--no-model", action="store_true", help="ignore TRIP_MODEL")
    parser.add_argument("--dialogue", action="store_true", help="print each miss's conversation")
    parser.add_argument("--json", action="store_true", help="print the whole result as JSON")


def run(args: argparse.Namespace) -> int:
    customers = read_customers(args.file)
    log_to_stderr(logging.ERROR)
    environ = {} if args.no_model else read_environ()
    model = environ.get("TRIP_MODEL", "").strip() or None
    result = asyncio.run(_evaluate(customers, environ))
    if args.json:
        print(json.dumps({"model": model} | asdict(result), indent=2))
        return 0
    for miss in result.misses:
        _show_miss(miss, args.dialogue)
    _show(result, model)
    return 0


async def _evaluate(customers: list[Customer], environ: Environ) -> Score:
    completer = pick_completer(environ)
    try:
        return score(await play(customers, completer))
    finally:
        if completer:
            await completer.aclose()


def _show_miss(miss: Miss, with_dialogue: bool) -> None:
    def quoted(value: object) -> str:
        return json.dumps(value, ensure_ascii=False)

    lines = [
        f"{item.field} is {'missing' if item.got is None else quoted(item.got)}; "
        f"expected {' or '.join(map(quoted, item.expected))}"
        for item in miss.differences
    ]
    for line in [f"no hand-off: {miss.stopped}"] if miss.stopped else lines:
        print(one_line(f"{miss.id}: {line}"))
    if with_dialogue:
        print(*(f"    {one_line(line)}" for line in miss.dialogue), sep="\n")


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.1%})"


def _show(result: Score, model: str | None) -> None:
    width = max(map(len, result.fields))
    print(f"\n{'Field':{width}}", *(f"{verdict:>8}" for verdict in VERDICTS))
    for name, counts in result.fields.items():
        print(f"{name:{width}}", *(f"{counts[verdict]:8}" for verdict in VERDICTS))
    fields = sum(result.totals.values())
    print(f"\nModel: {model or 'none (rules and templates)'}")
    print(f"Cases wholly right: {_share(result.wholly_right, result.customers)}")
    print(f"Handed off: {_share(result.handed_off, result.customers)}")
    for verdict in VERDICTS:
        print(f"Fields {verdict}: {_share(result.totals[verdict], fields)}")
    print(f"Turns per conversation: {result.turns_per_conversation:.2f}")
    print(f"Model calls per conversation: {result.model_calls_per_conversation:.2f}")
    print(f"Turns with no model call: {_share(result.turns_without_model, result.turns)}")
    if result.failed_model_calls:
        failed = _share(result.failed_model_calls, result.model_calls)
        print(f"Model calls that failed: {failed}; trip doctor says why")
