"""`trip demo`."""

import argparse
import asyncio
import logging
import signal
import socket
from pathlib import Path

from uvicorn.loops.auto import auto_loop_factory

from orchestrator.demo.assembly import assembled
from orchestrator.environment import read_environ
from orchestrator.logs import log_to_stderr
from orchestrator.server import Server, listen

HOST = "127.0.0.1"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000, help="8000 unless told; 0 for any")


def run(args: argparse.Namespace) -> int:
    log_to_stderr(logging.WARNING)
    # The port comes first: holding it makes this the only user of the port's database.
    with (
        listen(HOST, args.port) as listener,
        asyncio.Runner(loop_factory=auto_loop_factory()) as runner,
    ):
        runner.run(_serve(listener))
    return 0


async def _serve(listener: socket.socket) -> None:
    port = listener.getsockname()[1]
    url, database = f"http://{HOST}:{port}", Path(f"trip-demo-{port}.db")
    async with assembled(read_environ(), database) as demo:
        server = Server(demo.core, demo.app, HOST, port)
        # uvicorn raises the signal again once it has stopped. By default that would cancel this
        # task while the simulator is closing.
        signal.signal(signal.SIGINT, server.handle_exit)
        print(
            f"Trip's demo is at {url}/ and its console at {url}/console\n"
            f"The specialist is simulated. Conversations are kept in {database}. Ctrl+C stops.",
            flush=True,
        )
        await server.serve([listener])
