"""The soak: `python -m tests.soak.run`. Everything runs on loopback."""

import argparse
import asyncio
import sys
import tempfile
import time
from contextlib import closing, suppress
from random import Random

import psutil

from orchestrator.store.database import Database
from tests.soak.audit import audit, unfinished
from tests.soak.customer import Customer
from tests.support.core import environ_for, simulated_org
from tests.support.postgres import postgres_server
from tests.support.serve import eventually, served
from tests.support.webchat import SECRET

WORKERS = 3
SECONDS_PER_KILL = 1.5
THINKS_PER_RUN = 10  # so that the conversations last about as long as the killing

# Each kind of call's replies, with their weights.
REPLIES = {
    "start": [({}, 97), ({"status": 429}, 1), ({"status": 500}, 1), ({"drop": True}, 1)],
    "message": [
        ({"texts": ["Certo."]}, 900),
        ({"texts": ["Feito!", "SessionEnded:case_criado"]}, 60),
        ({"texts": ["SessionEnded:sem_produto"]}, 8),
        ({"messages": [{"type": "Escalate"}]}, 4),
        ({"status": 429}, 10),
        ({"expire_token": True}, 3),
        ({"status": 500}, 4),
        ({"status": 404}, 2),
        ({"texts": ["Certo."], "body": "<html>"}, 3),
        ({"texts": ["Certo."], "drop": True}, 3),
        ({"texts": ["Certo."], "hang": True}, 3),
    ],
    "end": [({}, 95), ({"status": 503}, 5)],
}


def _script(simulator, random, count):
    for kind, table in REPLIES.items():
        for reply in random.choices(*zip(*table, strict=True), k=count):
            simulator.script(kind, reply | {"delay": random.uniform(0, 0.3)})


async def _wreak_havoc(server, postgres, random, kills, customers):
    """Return how many conversations were under way at each kill."""
    under_way = []
    while len(under_way) < kills:
        await asyncio.sleep(random.uniform(0.5, 1.5) * SECONDS_PER_KILL)
        with suppress(psutil.NoSuchProcess):
            random.choice(await eventually(server.workers)).kill()
            under_way.append(sum(not customer.done() for customer in customers))
            if len(under_way) == kills // 2:
                await asyncio.to_thread(postgres.stop)
                await asyncio.sleep(1)
                await asyncio.to_thread(postgres.start)
    return under_way


async def soak(directory, conversations, kills, seed):
    random, started = Random(seed), time.monotonic()
    think = kills * SECONDS_PER_KILL / THINKS_PER_RUN
    with postgres_server(durable=True) as postgres:
        async with simulated_org() as (simulator, org):
            _script(simulator, random, conversations * 20)
            environ = environ_for(
                directory,
                **org,
                TRIP_DATABASE_URL=postgres.new_database(),
                TRIP_JWT_SECRET=SECRET,
                TRIP_RATE_LIMITS="false",
                AGENTFORCE_TIMEOUT="3",
                AGENTFORCE_IDLE_MINUTES=str((2 * think + 5) / 60),
            )
            async with served(environ, directory, "--workers", str(WORKERS)) as server:
                customers = [
                    Customer(number, server.url, Random(random.random()), think)
                    for number in range(conversations)
                ]
                async with asyncio.TaskGroup() as group:
                    tasks = [group.create_task(customer.run()) for customer in customers]
                    under_way = await _wreak_havoc(server, postgres, random, kills, tasks)
                with closing(Database(environ["TRIP_DATABASE_URL"])) as database:
                    with suppress(TimeoutError):  # the audit then says so
                        await eventually(lambda: not unfinished(database), 120)
                    await asyncio.gather(*(customer.read_the_rest() for customer in customers))
                    await server.stop()
                    faults, facts = audit(database, simulator, customers)
                logged = [line["message"] for line in server.logs()]
    faults["bugs logged"] = logged.count("bug in a turn") + logged.count("a sweep failed")
    return faults, {
        "conversations": conversations,
        "kill -9": len(under_way),
        "conversations under way at the median kill": sorted(under_way)[kills // 2],
        "turns taken up again": logged.count("took up an unfinished turn"),
        **facts,
        "seconds": round(time.monotonic() - started),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=500)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", metavar="DIRECTORY", help="where to leave the server's log")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run = soak(args.keep or scratch, args.conversations, args.kills, args.seed)
        faults, facts = asyncio.run(run)
    for name, count in (facts | faults).items():
        print(f"{count:7} {name}")
    return any(faults.values())


if __name__ == "__main__":
    sys.exit(main())
