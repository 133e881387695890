"""`trip demo`."""

import argparse
import asyncio
import logging
import os
import socket
from pathlib import Path

from uvicorn.loops.auto import auto_loop_factory

from orchestrator.demo.assembly import assembled
from orchestrator.environment import read_environ
from orchestrator.errors import SetupError
from orchestrator.logs import log_to_stderr
from orchestrator.server import Server

HOST = "127.0.0.1"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000, help="8000 unless told; 0 for any")


def run(args: argparse.Namespace) -> int:
    log_to_stderr(logging.WARNING)
    with _listen(args.port) as listener, asyncio.Runner(loop_factory=auto_loop_factory()) as runner:
        runner.run(_serve(listener))
    return 0


def _listen(port: int) -> socket.socket:
    """The port comes first: holding it makes this the only user of the port's database."""
    if not 0 <= port <= 65_535:
        raise SetupError("--port: must be between 0 and 65535")
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise SetupError(f"cannot use port {port}: {cause}; pick another with --port") from None


async def _serve(listener: socket.socket) -> None:
    port = listener.getsockname()[1]
    url, database = f"http://{HOST}:{port}", Path(f"trip-demo-{port}.db")
    async with assembled(read_environ(), database) as demo:
        print(
            f"Trip's demo is at {url}/ and its console at {url}/console\n"
            f"The specialist is simulated. Conversations are kept in {database}. Ctrl+C stops.",
            flush=True,
        )
        await Server(demo.core, demo.app, HOST, port).serve([listener])
