"""`trip eval`."""

import argparse
import asyncio
import json
import logging
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TypeVar

from orchestrator.app import pick_completer
from orchestrator.environment import Environ, read_environ
from orchestrator.errors import SetupError
from orchestrator.evaluation.customers import read_customers
from orchestrator.evaluation.parallel import play_on_all_cores
from orchestrator.evaluation.play import play
from orchestrator.evaluation.report import report
from orchestrator.evaluation.scores import score_ways
from orchestrator.evaluation.shoppers.file import holds_shoppers, read_shoppers
from orchestrator.evaluation.shoppers.scores import report_visits, score_visits
from orchestrator.evaluation.shoppers.shop import read_shop
from orchestrator.evaluation.shoppers.visits import visit
from orchestrator.evaluation.ways import Way
from orchestrator.logs import log_to_stderr
from orchestrator.understanding.model.completer import Completer

T = TypeVar("T")

_NAMES = ", ".join(Way)


def _ways(text: str) -> list[Way]:
    try:
        return list(dict.fromkeys(Way(name.strip()) for name in text.split(",")))
    except ValueError:
        raise argparse.ArgumentTypeError(f"choose from {_NAMES}") from None


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="customers, as in fixtures/, or shoppers"
    )
    parser.add_argument("--ways", type=_ways, metavar="A,B", help=f"some of: {_NAMES}")
    parser.add_argument("--catalog", type=Path, help="the catalogue that shoppers browse")
    parser.add_argument("--faq", type=Path, help="that shop's FAQ")
    parser.add_argument("--no-model", action="store_true", help="ignore TRIP_MODEL")
    parser.add_argument("--dialogue", action="store_true", help="print each miss's conversation")
    parser.add_argument("--json", action="store_true", help="print the whole result as JSON")


def run(args: argparse.Namespace) -> int:
    log_to_stderr(logging.ERROR)
    environ = {} if args.no_model else read_environ()
    model = environ.get("TRIP_MODEL", "").strip() or None
    score = _score_shoppers if holds_shoppers(args.file) else _score_customers
    score(args, environ, model)
    return 0


def _score_customers(args: argparse.Namespace, environ: Environ, model: str | None) -> None:
    customers, chosen = read_customers(args.file), args.ways or list(Way)
    if args.catalog or args.faq:
        raise SetupError(f"{args.file}: --catalog and --faq are for shoppers, who have a `kind`")
    if model:
        plays = asyncio.run(_with_model(environ, partial(play, customers, ways=chosen)))
    else:
        plays = play_on_all_cores(customers, chosen)
    scores = score_ways(plays)
    if args.json:
        ways = {name: asdict(result) for name, result in scores.items()}
        first = next(iter(ways.values()))
        print(json.dumps({"model": model} | first | {"ways": ways}, indent=2))
    else:
        print(*report(scores, model, args.dialogue), sep="\n")


def _score_shoppers(args: argparse.Namespace, environ: Environ, model: str | None) -> None:
    shoppers = read_shoppers(args.file)
    if not args.catalog:
        raise SetupError(f"{args.file}: it holds shoppers, so name their shop with --catalog")
    if args.ways:
        raise SetupError(f"{args.file}: it holds shoppers, who are played in one way only")
    shop = read_shop(args.catalog, args.faq)
    shop.check(shoppers)
    visits = asyncio.run(_with_model(environ if model else {}, partial(visit, shoppers, shop)))
    result = score_visits(visits, shop)
    if args.json:
        print(json.dumps({"model": model} | asdict(result), indent=2))
    else:
        print(*report_visits(result, model, args.dialogue), sep="\n")


async def _with_model(environ: Environ, work: Callable[[Completer | None], Awaitable[T]]) -> T:
    completer = pick_completer(environ)
    try:
        return await work(completer)
    finally:
        if completer:
            await completer.aclose()
