"""One `trip serve` with many customers, and PostgreSQL with one and two workers.

The customers and the stand-in run on the same machine, and their time is part of every latency.
"""

import argparse
import asyncio
import gc
import random
import time

import psutil
import psycopg
import pytest
import uvloop

from tests.benchmarks.harness.accounting import cpu_seconds
from tests.benchmarks.harness.customers import each, expect, leave, talk
from tests.benchmarks.harness.relay import Contestant
from tests.benchmarks.harness.report import percentile, spread, target
from tests.benchmarks.harness.servers import new_bench
from tests.support.postgres import postgres_server
from tests.support.serve import eventually

SPECIALIST_SECONDS = 5
QUIET_SECONDS = 5
MB = 1 << 20


async def idle(bench, number):
    trip = await bench.trip()
    await leave(await each(bench.crowd.hello, [trip] * 100))
    before = trip.memory()
    customers = await each(bench.crowd.hello, [trip] * number)
    cpu = trip.cpu()
    await asyncio.sleep(QUIET_SECONDS)
    cpu, after = trip.cpu() - cpu, trip.memory()
    expect("sockets that closed", sum(customer.socket.closed for customer in customers), 0)
    await customers[0].reach_the_relay()
    await customers[0].relay()
    print(
        f"{number:,} idle sockets, each with a conversation: {before / MB:.0f} to "
        f"{after / MB:.0f} MB, {cpu / QUIET_SECONDS:.1%} of a core"
    )
    target(f"memory a socket, of {number:,} idle", (after - before) / number / 1024, 60, " KB")


async def waiting(bench, number):
    trip, chance = await bench.trip(), random.Random(0)
    customers = await bench.crowd.relaying(trip, number)

    async def arrive(customer):
        """At a random moment, then turn after turn: all are waiting, and no two are in step."""
        await asyncio.sleep(chance.uniform(0, SPECIALIST_SECONDS))
        return await talk([customer], 4, SPECIALIST_SECONDS)

    def added(how, waits):
        extra = [(wait - SPECIALIST_SECONDS) * 1e3 for wait in waits]
        print(
            f"{number:,} waiting on a {SPECIALIST_SECONDS} s specialist, {how}: added "
            f"{percentile(extra, 0.5):,.0f} ms at p50, {percentile(extra, 0.99):,.0f} at p99, "
            f"{max(extra):,.0f} at most; {trip.memory() / MB:.0f} MB"
        )
        return percentile(extra, 0.99)

    gc.disable()  # a pause of the customers' own process is not the server's
    waits = [wait for own in await asyncio.gather(*map(arrive, customers)) for wait in own]
    p99 = added(f"arriving at random ({number / SPECIALIST_SECONDS:.0f} turns a second)", waits)
    added("all writing in the same instant", await talk(customers, 1, SPECIALIST_SECONDS))
    gc.enable()
    target(f"added at p99, {number:,} waiting, arriving at random", p99, 100, " ms")


async def finished(bench, number):
    trip, sizes, fifth = await bench.trip(), [], number // 5

    async def converse(_):
        await (await bench.crowd.in_the_relay(trip)).finish()

    started, cpu = time.perf_counter(), trip.cpu()
    for _ in range(5):
        await each(converse, range(fifth))
        sizes.append(trip.memory())
    seconds, cpu = time.perf_counter() - started, trip.cpu() - cpu
    print(
        f"{5 * fifth:,} finished conversations (hello, hand-off, relay, end) in {seconds:.0f} s, "
        f"{cpu / (5 * fifth) * 1e3:.1f} ms of CPU each; MB after each fifth: "
        + ", ".join(f"{size / MB:.1f}" for size in sizes)
    )
    target(f"memory after {5 * fifth:,} finished against {fifth:,}", sizes[-1] / sizes[0], 1.1)


async def on_postgres(bench, url, workers, number):
    with psycopg.connect(url) as connection:
        durable = "SELECT current_setting('fsync'), current_setting('synchronous_commit')"
        expect("fsync and synchronous_commit", connection.execute(durable).fetchone(), ("on", "on"))
        postmaster = psutil.Process(connection.info.backend_pid).ppid()
    server = await bench.trip("--workers", str(workers), TRIP_DATABASE_URL=url)
    await eventually(lambda: workers == 1 or len(server.workers()) == workers)
    trip, turns, rounds = Contestant(bench, server), 10, []
    for _ in range(5):
        customers = await trip.newcomers(number, 1)
        before = cpu_seconds(postmaster)
        sample = await trip.measure(customers, turns)
        rounds.append((*sample, (cpu_seconds(postmaster) - before) / (number * turns)))
        await leave(customers)
    await trip.check_survival()
    cpu, rates, database_cpu = zip(*rounds, strict=True)
    print(
        f"PostgreSQL, --workers {workers}, {number} conversations: {spread(rates)} turns a second; "
        f"µs of CPU a turn: Trip {spread(cpu, 1e6)}, PostgreSQL {spread(database_cpu, 1e6)}"
    )


async def postgres(bench, number):
    try:
        with postgres_server(durable=True) as server:
            for workers in (1, 2):
                await on_postgres(bench, server.new_database(), workers, number)
    except pytest.skip.Exception as reason:
        print(f"not measured: {reason}")


PARTS = {
    idle: (10_000, "idle sockets"),
    waiting: (2_000, "customers waiting on a slow specialist"),
    finished: (20_000, "finished conversations; 100000 takes several minutes"),
    postgres: (100, "conversations on PostgreSQL"),
}


async def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Name some to run only those.")
    for part, (usual, what) in PARTS.items():
        words = f"{what} (default: {usual})"
        parser.add_argument(f"--{part.__name__}", type=int, nargs="?", const=usual, help=words)
    args = vars(parser.parse_args())
    chosen = {part: args[part.__name__] for part in PARTS if args[part.__name__]}
    for part, number in (chosen or {part: usual for part, (usual, _) in PARTS.items()}).items():
        async with new_bench() as bench:
            await part(bench, number)


if __name__ == "__main__":
    uvloop.run(main())
