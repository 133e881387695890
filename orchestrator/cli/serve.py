"""`trip serve`."""

import argparse

from orchestrator.app import assemble, web_app
from orchestrator.environment import read_environ
from orchestrator.logs import log_to_stderr
from orchestrator.server import Server


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000)


def run(args: argparse.Namespace) -> int:
    log_to_stderr()
    core = assemble(read_environ())
    Server(core, web_app(core), args.host, args.port).run()
    return 0
