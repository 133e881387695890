"""A real PostgreSQL server on loopback, and a fresh database of either kind for each test."""

import atexit
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from functools import cache
from itertools import count
from pathlib import Path

import psycopg
import pytest

# For `pytest.fixture(params=...)` or `parametrize`, then `new_database(kind, tmp_path)`.
BOTH_DATABASES = ["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)]


# A block for each test process, below the ports that the system hands out: one of those could be
# taken by another test before its server starts, or between two of its starts.
_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_ports = count(10_000 + 200 * (_WORKER % 100))


def free_port():
    while True:
        port = next(_ports)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def _programs():
    if on_path := shutil.which("initdb"):
        return Path(on_path).resolve().parent
    if debian := sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")):
        return debian[-1].parent
    if os.environ.get("CI") == "true":
        pytest.fail("CI must install PostgreSQL")
    pytest.skip("PostgreSQL is not installed")


class Postgres:
    def __init__(self, programs, directory, durable):
        self._programs, self._directory, self._durable = programs, directory, durable
        self._numbers = count(1)
        self.port = free_port()
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(directory, self._user)
        self._run("initdb", "-U", "trip", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")

    def _run(self, program, *arguments, check=True):
        command = [self._programs / program, "-D", self._directory / "data", *arguments]
        done = subprocess.run(
            command, user=self._user, cwd=self._directory, capture_output=True, text=True
        )
        assert not (check and done.returncode), done.stderr

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k '' -c fsync={self._durable}"
        self._run("pg_ctl", "start", "-w", "-l", self._directory / "log", "-o", options)

    def stop(self):
        """As a crash would: no checkpoint, and no goodbye to clients."""
        self._run("pg_ctl", "stop", "-w", "-m", "immediate", check=False)

    def url(self, name):
        return f"postgresql://trip@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        name = f"trip_{next(self._numbers)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


@contextmanager
def postgres_server(durable=False):
    """A server of the caller's own, to stop and start."""
    programs = _programs()
    with tempfile.TemporaryDirectory(prefix="trip-postgres-") as directory:
        server = Postgres(programs, Path(directory), durable)
        try:
            server.start()
            yield server
        finally:
            server.stop()


@cache
def shared_server():
    """One server for all of this process's tests. Do not stop it."""
    context = postgres_server()
    server = context.__enter__()
    atexit.register(context.__exit__, None, None, None)
    return server


def new_database(kind, directory):
    """A value for TRIP_DATABASE_URL."""
    if kind == "postgres":
        return shared_server().new_database()
    return f"sqlite:///{directory}/trip.db"
