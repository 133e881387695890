"""The benchmarks' harness, against Trip alone."""

import os
import subprocess
import sys

import pytest

from tests.benchmarks.harness import customers
from tests.benchmarks.harness.accounting import cpu_seconds
from tests.benchmarks.harness.customers import Wrong
from tests.benchmarks.harness.relay import Contestant
from tests.benchmarks.harness.servers import new_bench


@pytest.fixture
async def trip(tmp_path):
    async with new_bench(tmp_path) as bench:
        yield Contestant(bench, await bench.trip())


async def test_a_round_is_measured_and_its_transcripts_outlive_the_server(trip):
    sample = await trip.round(conversations=3, turns=2)

    assert sample.cpu > 0
    assert await trip.bench.relayed() == 3 * (1 + 2)
    assert await trip.verify() == "wal"


async def test_a_wrong_reply_or_a_lost_message_fails_the_run(trip, monkeypatch):
    (customer,) = await trip.newcomers(1, turns=1)

    with monkeypatch.context() as patch, pytest.raises(Wrong, match="a turn"):
        patch.setattr(customers, "reply_to", lambda *_: "Outra resposta.")
        await customer.relay()

    customer.transcript.append("Nunca foi guardada.")
    with pytest.raises(Wrong, match="the stored transcript"):
        await trip.bench.crowd.check_stored(trip.server, customer)


def test_the_cpu_of_a_child_that_has_ended_is_counted():
    before = cpu_seconds(os.getpid())
    burn = "import time\nwhile time.process_time() < 0.2: pass"
    subprocess.run([sys.executable, "-c", burn], check=True)

    assert cpu_seconds(os.getpid()) - before > 0.15
