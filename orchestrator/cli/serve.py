"""`trip serve`."""

import argparse
import logging
import os
import signal
import sys
import tempfile

from orchestrator.environment import Environ, read_environ
from orchestrator.errors import SetupError
from orchestrator.logs import log_to_stderr

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1")
    parser.add_argument("--port", type=int, help="default: the PORT variable, or 8000")
    parser.add_argument("--workers", type=int, default=1, help="more than 1 needs PostgreSQL")


def run(args: argparse.Namespace) -> int:
    if args.workers < 1:
        raise SetupError("--workers must be 1 or more")
    log_to_stderr()
    _exit_cleanly_on_sigterm()
    environ = read_environ()
    if args.workers == 1:
        _serve(environ, args)
    else:
        with tempfile.TemporaryDirectory(prefix="trip-metrics-") as directory:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = directory
            _serve(environ, args)
    return 0


def _exit_cleanly_on_sigterm() -> None:
    """uvicorn handles the signal while it serves, and raises it again when it has stopped."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))


def _serve(environ: Environ, args: argparse.Namespace) -> None:
    # Imported here: the metrics library picks its mode on import.
    from orchestrator.app import assemble, web_app
    from orchestrator.server import Server, ServerSettings, listen
    from orchestrator.settings import Settings
    from orchestrator.store.database import Database
    from orchestrator.workers import supervise

    settings = ServerSettings.load(environ)
    port = settings.port if args.port is None else args.port
    if args.workers > 1 and not Database(Settings.load(environ).database_url).is_postgres:
        raise SetupError("--workers: SQLite takes one; more need PostgreSQL in TRIP_DATABASE_URL")
    # With several workers this copy never runs: it shows a bad setting before any of them starts.
    core = assemble(environ)
    app = web_app(core)
    listener = listen(args.host, port)
    if args.workers == 1:
        Server(core, app, args.host, port).run([listener])
        return
    core.database.close()
    supervisor = os.getpid()

    def work() -> None:
        _exit_cleanly_on_sigterm()
        try:
            own = assemble(environ)
            Server(own, web_app(own), args.host, port, supervisor).run([listener])
        except SetupError as error:
            log.error("a worker cannot start", extra={"cause": str(error)})
            sys.exit(2)

    supervise(work, args.workers, listener, settings.drain_seconds)
