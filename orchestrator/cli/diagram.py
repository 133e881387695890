"""`trip diagram`: draw the machine, keep the committed pictures fresh, or describe a change."""

import argparse
import logging
import sys

from orchestrator.diagram import committed, diff, mermaid, revisions
from orchestrator.diagram.graph import machine_graph
from orchestrator.diagram.moment import moment
from orchestrator.diagram.overview import overview
from orchestrator.diagram.table import table
from orchestrator.diagram.views import MOMENTS
from orchestrator.errors import SetupError


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    views = ("overview", *map(str.lower, MOMENTS), "table")
    add("--view", type=str.lower, choices=views, help="what to print (default: overview)")
    add("--write", action="store_true", help=f"regenerate {committed.FOLDER}")
    add("--check", action="store_true", help=f"exit 1 if {committed.FOLDER} is stale")
    add("--diff", metavar="REV", help="say how the transitions differ from a git revision's")
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=("mermaid", "svg"),
        help="of a picture (default: mermaid); the table is Markdown",
    )


def run(args: argparse.Namespace) -> int:
    logging.getLogger().addHandler(logging.NullHandler())  # fixtures cause faults on purpose
    if args.format and (args.write or args.check or args.diff or args.view == "table"):
        raise SetupError("--format goes only with the overview or a moment")
    if args.write or args.check:
        return _keep_fresh(write=args.write)
    if args.diff is None:
        text = _view(args.view or "overview", svg=args.format == "svg")
    else:
        root = revisions.repository()
        before = revisions.machine_at(root, args.diff)
        text = diff.describe(before, revisions.machine_in(root, "the working tree"), args.diff)
    sys.stdout.buffer.write(text.encode())  # these are UTF-8 files, whatever the terminal is
    return 0


def _view(view: str, *, svg: bool) -> str:
    graph = machine_graph()
    if view == "table":
        root = committed.find_checkout()
        return table(graph, committed.play_fixtures(root) if root else None)
    if view == "overview":
        return overview(graph) if svg else mermaid.overview(graph)
    return moment(graph, view.upper()) if svg else mermaid.moment(graph, view.upper())


def _keep_fresh(*, write: bool) -> int:
    root = committed.find_checkout()
    if root is None:
        raise SetupError(f"run this inside the project: there is no {committed.FIXTURES} here")
    files = committed.generate(machine_graph(), committed.play_fixtures(root))
    if write:
        committed.write(root / committed.FOLDER, files)
    faults = committed.faults(root / committed.FOLDER, files)
    for name, fault in faults.items():
        fix = "delete it" if fault == "extra" else "run `trip diagram --write` and commit it"
        print(f"{committed.FOLDER / name} is {fault}: {fix}")
    if not faults:
        print(f"{committed.FOLDER} is up to date")
    return 1 if faults else 0
