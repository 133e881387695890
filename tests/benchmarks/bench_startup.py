"""From launch to a passing /readyz, with the sample catalogue and no model; and `trip --help`."""

import subprocess
import time
from statistics import median

import uvloop

from tests.benchmarks.harness.report import spread, target
from tests.benchmarks.harness.servers import new_bench
from tests.support.serve import TRIP

RUNS = 5
MB = 1 << 20


async def starts(bench):
    """Seconds and megabytes on a new database and on a used one; megabytes after a hand-off."""
    started = time.perf_counter()
    trip = await bench.trip()
    first = time.perf_counter() - started, trip.memory() / MB
    await (await bench.crowd.in_the_relay(trip)).finish()
    used = trip.memory() / MB
    await trip.stop()
    started = time.perf_counter()
    await trip.start()
    again = time.perf_counter() - started, trip.memory() / MB
    await trip.stop()
    return *first, *again, used


def help_seconds():
    started = time.perf_counter()
    subprocess.run([TRIP, "--help"], check=True, capture_output=True)
    return time.perf_counter() - started


async def main():
    async with new_bench() as bench:
        runs = [await starts(bench) for _ in range(RUNS)]
    first, first_size, again, again_size, used = zip(*runs, strict=True)
    print(f"first start: {spread(first, digits=2)} s, {spread(first_size)} MB")
    print(f"restart: {spread(again, digits=2)} s, {spread(again_size)} MB")
    print(f"after one whole conversation: {spread(used)} MB")
    print(f"trip --help: {spread([help_seconds() for _ in range(RUNS)], 1e3)} ms")
    target("ready, first start", median(first), 2, " s")
    target("ready, restart", median(again), 2, " s")
    target("memory without a model", max(map(median, (first_size, again_size, used))), 200, " MB")


if __name__ == "__main__":
    uvloop.run(main())
