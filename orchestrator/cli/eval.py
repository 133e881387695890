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
from orchestrator.evaluation.parallel import play_on_all_cores
from orchestrator.evaluation.play import Played, play
from orchestrator.evaluation.report import report
from orchestrator.evaluation.scores import score_ways
from orchestrator.evaluation.ways import Way
from orchestrator.logs import log_to_stderr

_NAMES = ", ".join(Way)


def _ways(text: str) -> list[Way]:
    try:
        return list(dict.fromkeys(Way(name.strip()) for name in text.split(",")))
    except ValueError:
        raise argparse.ArgumentTypeError(f"choose from {_NAMES}") from None


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="such as fixtures/customers.jsonl")
    parser.add_argument(
        "--ways", type=_ways, default=list(Way), metavar="A,B", help=f"some of: {_NAMES}"
    )
    parser.add_argument("--no-model", action="store_true", help="ignore TRIP_MODEL")
    parser.add_argument("--dialogue", action="store_true", help="print each miss's conversation")
    parser.add_argument("--json", action="store_true", help="print the whole result as JSON")


def run(args: argparse.Namespace) -> int:
    customers = read_customers(args.file)
    log_to_stderr(logging.ERROR)
    environ = {} if args.no_model else read_environ()
    model = environ.get("TRIP_MODEL", "").strip() or None
    if model:
        plays = asyncio.run(_play_with_model(customers, args.ways, environ))
    else:
        plays = play_on_all_cores(customers, args.ways)
    scores = score_ways(plays)
    if args.json:
        ways = {name: asdict(result) for name, result in scores.items()}
        first = next(iter(ways.values()))
        print(json.dumps({"model": model} | first | {"ways": ways}, indent=2))
    else:
        print(*report(scores, model, args.dialogue), sep="\n")
    return 0


async def _play_with_model(
    customers: list[Customer], ways: list[Way], environ: Environ
) -> list[Played]:
    completer = pick_completer(environ)
    try:
        return await play(customers, completer, ways)
    finally:
        if completer:
            await completer.aclose()
