"""`trip replay`: play fixture conversations, and say where one differs."""

import argparse
import json
import logging
import os
import time
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.text import Text

from orchestrator.errors import SetupError
from orchestrator.replay import reports
from orchestrator.replay.batch import playing
from orchestrator.replay.coverage import coverage_of, missed
from orchestrator.replay.files import find_fixtures
from orchestrator.replay.format import json_schema
from orchestrator.replay.remote import Target
from orchestrator.replay.results import Result

_COLOURS = {"passed": "green", "partial": "yellow", "failed": "red", "invalid": "red"}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help="a fixture, or a folder of them")
    add("-v", "--verbose", action="store_true", help="print every conversation")
    add("--coverage", action="store_true", help="name the transitions missed, and fail if any is")
    add("--junit", type=Path, metavar="FILE", help="write JUnit XML")
    add("--html", type=Path, metavar="FILE", help="write a self-contained report")
    add("--url", help="play against this running server, as far as a client can")
    add("--schema", action="store_true", help="print the fixtures' JSON Schema and stop")


def run(args: argparse.Namespace) -> int:
    if args.schema:
        print(json.dumps(json_schema(), indent=2, ensure_ascii=False))
        return 0
    if not args.paths:
        raise SetupError("name a fixture or a folder, such as fixtures/conversations")
    if args.url and args.coverage:
        raise SetupError("--coverage cannot go with --url: a client does not see transitions")
    target = Target.at(args.url, os.environ.get("TRIP_JWT_SECRET")) if args.url else None
    paths = find_fixtures(args.paths)
    logging.getLogger().addHandler(logging.NullHandler())  # fixtures cause faults on purpose

    console = Console(soft_wrap=True, highlight=False, markup=False, emoji=False)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    progress = Progress(*columns, console=console, transient=True)
    results, started = [], time.perf_counter()
    with playing(paths, target) as played:
        if console.is_terminal:
            progress.start()
        try:
            for result in progress.track(played, len(paths), description="Replaying"):
                results.append(result)
                _show(console, result, args.verbose)
        finally:
            if console.is_terminal:
                progress.stop()

    # A run that skipped everything has checked nothing.
    ok = all(result.ok for result in results) and any(result.steps for result in results)
    seconds = time.perf_counter() - started
    console.print(f"{reports.tally(results)} in {seconds:.1f} s", style="green" if ok else "red")
    if args.coverage:
        ok &= _show_coverage(console, results)
    if args.junit:
        _write(args.junit, reports.junit(results))
    if args.html:
        _write(args.html, reports.html(results, with_coverage=target is None).encode())
    return 0 if ok else 1


def _show(console: Console, result: Result, verbose: bool) -> None:
    if result.verdict == "passed" and not verbose:
        return
    word = "skipped" if result.ok and not result.steps else result.verdict
    title = reports.printable(f" {result.path}  {result.title}".rstrip())
    console.print(Text.assemble((word.upper(), f"bold {_COLOURS[result.verdict]}"), title))
    parts = [reports.describe(result, note) for note in result.left_out]
    if result.problems:
        parts.append(reports.explain(result))
    elif verbose:
        parts.append(reports.transcript(result.steps))
    text = Text("\n".join(parts).rstrip() + "\n")
    text.highlight_regex(r"(?m)^  - expected:.*", "green")
    text.highlight_regex(r"(?m)^  \+ got:.*", "red")
    console.print(text)


def _show_coverage(console: Console, results: list[Result]) -> bool:
    coverage = coverage_of(results)
    gaps = missed(coverage)
    for arrow_id, words in gaps.items():
        console.print(f"missed: {arrow_id}  ({words})")
    summary = f"{len(coverage) - len(gaps)} of {len(coverage)} transitions taken"
    console.print(summary, style="red" if gaps else "green")
    return not gaps


def _write(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise SetupError(f"cannot write {path}: {error.strerror}") from None
