"""Sharing a run with no model among processes."""

import asyncio
import os
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise, repeat

from orchestrator.evaluation.customers import Customer
from orchestrator.evaluation.play import Played, play
from orchestrator.evaluation.ways import Way

PLAYS_WORTH_A_PROCESS = 50  # each one sets up its own database and rules


def play_on_all_cores(customers: Sequence[Customer], ways: Sequence[Way]) -> list[Played]:
    total = len(customers)
    workers = min(_cores(), total, total * len(ways) // PLAYS_WORTH_A_PROCESS)
    if workers < 2:
        return _play(customers, ways)
    edges = [total * number // workers for number in range(workers + 1)]
    shares = [customers[start:end] for start, end in pairwise(edges)]
    with ProcessPoolExecutor(workers) as pool:
        return [played for share in pool.map(_play, shares, repeat(ways)) for played in share]


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _play(customers: Sequence[Customer], ways: Sequence[Way]) -> list[Played]:
    return asyncio.run(play(customers, None, ways))
