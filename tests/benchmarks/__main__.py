"""Run the benchmarks, each in its own process, and list the targets as met or missed.

Some take options of their own: see `python -m tests.benchmarks.bench_peers --help`.
"""

import argparse
import platform
import re
import sqlite3
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path

import psutil

from tests.benchmarks.harness.report import MET, MISSED

FIRST = ["peers", "scale", "startup"]
LIBRARIES = (
    "trip-orchestrator",
    "python-statemachine",
    "pydantic",
    "sqlalchemy",
    "starlette",
    "uvicorn",
    "uvloop",
    "websockets",
    "httpx",
    "httpx-aiohttp",
    "aiohttp",
)


def benchmarks():
    names = {path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")}
    return FIRST + sorted(names - set(FIRST))


def processor():
    facts = Path("/proc/cpuinfo")
    named = facts.exists() and re.search(r"model name\s*: (.+)", facts.read_text())
    return named[1] if named else platform.machine()


def describe_machine():
    memory, load = psutil.virtual_memory().total / (1 << 30), psutil.getloadavg()[0]
    print(f"{processor()}, {psutil.cpu_count()} cores, {memory:.0f} GiB, load {load:.1f}")
    python, sqlite = platform.python_version(), sqlite3.sqlite_version
    print(f"{platform.platform()}, Python {python}, SQLite {sqlite}")
    print(", ".join(f"{name} {version(name)}" for name in LIBRARIES))


def run(name):
    """Show its lines as they come. Gives its verdicts, and whether it ran to its end."""
    print(f"\n== {name}")
    command = [sys.executable, "-u", "-m", f"tests.benchmarks.bench_{name}"]
    started, verdicts = time.perf_counter(), []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout:
            print(line, end="")
            if line.startswith((MET, MISSED)):
                verdicts.append(line)
    print(f"({time.perf_counter() - started:.0f} s)")
    return verdicts, process.returncode == 0


def main():
    known = benchmarks()
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"default: all of {', '.join(known)}")
    names = parser.parse_args().names or known
    if unknown := [name for name in names if name not in known]:
        parser.error(f"no benchmark is called {unknown[0]}; there are {', '.join(known)}")
    sys.stdout.reconfigure(line_buffering=True)
    describe_machine()
    results = {name: run(name) for name in names}
    if lines := [line for verdicts, _ in results.values() for line in verdicts]:
        print("\n== targets\n" + "".join(lines), end="")
    if broken := [name for name, (_, ended) in results.items() if not ended]:
        sys.exit(f"failed: {', '.join(broken)}")


if __name__ == "__main__":
    main()
