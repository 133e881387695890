"""The `trip` command. Each subcommand is a module with `configure(parser)` and `run(args)`."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from orchestrator.errors import SetupError

COMMANDS = {
    "demo": "run the whole product on this machine, with sample data and a simulated specialist",
    "serve": "run in production",
    "replay": "play fixture conversations",
    "export": "print a stored conversation as an anonymised fixture",
    "diagram": "draw the state machine",
    "eval": "score understanding on simulated customers",
    "catalog": "read a catalogue and try a search",
    "doctor": "check the set-up",
    "leads": "list, export or push leads",
    "forget": "erase a person",
}


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # accents, under an ASCII locale
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="trip", description="The travel site's chat assistant.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        # Only the chosen command is imported, so that `trip --help` is instant.
        if words[:1] == [name]:
            module = importlib.import_module(f"{__name__}.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    if not words:
        parser.exit(2, parser.format_help())
    args = parser.parse_args(words)
    try:
        status = int(args.run(args))
        sys.stdout.flush()
        return status
    except SetupError as error:
        print(f"trip: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        # The reader has left, as `head` does. Python's own flush at exit must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        return 130
