"""Measuring relay turns, and proving afterwards that the server did the work."""

from contextlib import nullcontext
from statistics import median
from time import perf_counter
from typing import NamedTuple

from tests.benchmarks.harness.customers import each, expect, leave, talk
from tests.support.serve import eventually

FULL = 2  # PRAGMA synchronous
_WINDOW = 10  # turns


class Sample(NamedTuple):
    cpu: float  # seconds of the server's CPU a turn
    rate: float  # turns a second


class Contestant:
    def __init__(self, bench, server):
        self.bench, self.server = bench, server
        self.customers = []

    async def newcomers(self, number, turns):
        customers = await self.bench.crowd.relaying(self.server, number)
        self.customers += customers
        await talk(customers, turns)
        return customers

    async def measure(self, customers, turns, delay=0):
        calls, total = await self.bench.relayed(), len(customers) * turns
        cpu, started = self.server.cpu(), perf_counter()
        await talk(customers, turns, delay)
        seconds, cpu = perf_counter() - started, self.server.cpu() - cpu
        expect("calls to the specialist", await self.bench.relayed() - calls, total)
        return Sample(cpu / total, total / seconds)

    async def round(self, conversations, turns, delay=0, watched=nullcontext):
        """New conversations, so that rounds are alike. Their first turn warms up, unmeasured."""
        customers = await self.newcomers(conversations, 1)
        with watched(self.server):
            sample = await self.measure(customers, turns, delay)
        await leave(customers)
        return sample

    async def growth(self, conversations, rounds, late_turn):
        """CPU a turn around turn 10 and from `late_turn` on, measured alternately."""
        old, early, late = await self.newcomers(conversations, late_turn - 1), [], []
        for _ in range(rounds):
            young = await self.newcomers(conversations, 10 - _WINDOW // 2)
            early.append((await self.measure(young, _WINDOW)).cpu)
            late.append((await self.measure(old, _WINDOW)).cpu)
            await leave(young)
        await leave(old)
        return median(early), median(late)

    async def verify(self):
        """Check that an SQLite server was durable, and give its journal mode."""
        journal_mode, synchronous = await self.server.pragmas()
        expect("PRAGMA synchronous", synchronous, FULL)
        await self.check_survival()
        return journal_mode

    async def check_survival(self):
        """Kill the server in the middle of a call; a new one must have every transcript whole.

        That includes the input whose call had just left.
        """
        (waiting,) = await self.newcomers(1, 1)
        calls = await self.bench.relayed()

        async def called():
            return await self.bench.relayed() > calls

        await waiting.leave_waiting()
        await eventually(called)
        self.server.kill()
        await self.server.start()
        await each(lambda c: self.bench.crowd.check_stored(self.server, c), self.customers, 10)
        self.server.kill()
