"""`trip replay` on 1,000 fixture files: the project's own, copied until there are that many."""

import resource
import shutil
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from orchestrator.replay.files import find_fixtures, read_fixture

FOLDER = Path(__file__).parents[2] / "fixtures" / "conversations"
FIXTURES = 1000
TRIP = Path(sys.executable).with_name("trip")


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(label, *arguments):
    started, cpu = time.perf_counter(), cpu_seconds()
    done = subprocess.run([TRIP, "replay", *arguments], capture_output=True, text=True, check=False)
    tally = done.stdout.splitlines()[-1].partition(" in ")[0]
    seconds = time.perf_counter() - started
    print(f"{label}: {seconds:.1f} s, {cpu_seconds() - cpu:.1f} s of CPU ({tally})")


def main():
    paths = list(islice(cycle(find_fixtures([FOLDER])), FIXTURES))
    steps = sum(len(read_fixture(path).fixture.steps) for path in paths)
    measure("one fixture, with start-up", FOLDER / "m1" / "agency_anonymous.yaml")
    with TemporaryDirectory() as folder:
        for number, path in enumerate(paths):
            shutil.copy(path, f"{folder}/{number:04}.yaml")
        reports = ("--junit", f"{folder}/junit.xml", "--html", f"{folder}/report.html")
        measure(f"{FIXTURES} fixtures, {steps} steps, with both reports", folder, *reports)


if __name__ == "__main__":
    main()
