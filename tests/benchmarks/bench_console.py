"""The console's pages over HTTP, with 100,000 conversations stored. Add `postgres` to use it.

Eight real conversations are copied over 90 days, with their marks and leads. One in fifty also gets
its journal and messages, which pages read only by key.
"""

import asyncio
import logging
import statistics
import sys
import tempfile
import time

from sqlalchemy import text
from sqlmodel import SQLModel

from orchestrator.console.tally import count, labels_of
from orchestrator.diagram.graph import machine_graph
from states.arrows import mark_of
from tests.support.console import BEARER, served_console
from tests.support.journeys import JOURNEYS
from tests.support.postgres import new_database

CONVERSATIONS = 100_000
_AGE = "(n * 7919 % 12503) * 620"  # seconds, in no order of the ids


def multiply(database):
    changed = {name: f"{name} || '-' || n" for name in ("id", "conversation_id", "key")}
    changed |= {name: f"{name} - {_AGE}" for name in ("at", "created_at", "updated_at")}
    changed["label"] = "CASE WHEN label LIKE 'missed:%' THEN label || n % 5000 ELSE label END"
    changed["deadline"] = "NULL"
    with database.engine.begin() as connection:
        copies = CONVERSATIONS // connection.scalar(text("SELECT count(*) FROM conversation")) - 1
        for name in ("conversation", "mark", "lead", "journal", "message"):
            columns = [column.name for column in SQLModel.metadata.tables[name].columns]
            last = copies // 50 if name in ("journal", "message") else copies
            numbers = (
                f"numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {last})"
            )
            values = ", ".join(changed.get(column, column) for column in columns)
            into = f"INSERT INTO {name} ({', '.join(columns)})"
            rows = f"SELECT {values} FROM {name}, numbers ORDER BY 1, 2"
            connection.execute(text(f"WITH RECURSIVE {numbers} {into} {rows}"))
    if database.is_postgres:
        with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as direct:
            direct.execute(text("VACUUM ANALYZE"))


def pages():
    graph = machine_graph()
    busiest = labels_of(graph.transitions[:1])[0]
    several = "&mark=".join(labels_of(graph.between()["relaying", "ended"]))
    return {
        "traffic": "",
        "moment": "?view=M4",
        "all transitions": "?view=table",
        "funnel": "/funnel",
        "empty searches": "/searches",
        "one search": f"/conversations?search={mark_of('missed:passeio de balão — capadócia')}",
        "conversations": "/conversations",
        "busiest arrow": f"/conversations?mark={busiest}",
        "overview arrow": f"/conversations?mark={several}",
        "conversation": "/conversations/m1",
        "fixture": "/fixtures/m1",
        "leads": "/leads",
        "leads to recover": "/leads?unrecovered=1",
        "failed deliveries": "/deliveries",
    }


async def measure(directory, url):
    async with served_console(directory, TRIP_DATABASE_URL=url) as console:
        await console.fill()
        database, clock = console.core.database, console.core.clock
        await asyncio.to_thread(multiply, database)
        started = time.perf_counter()
        tally = await asyncio.to_thread(count, database, clock, "all")
        print(
            f"{tally.begun:,} conversations, {tally.marks.total():,} marks; "
            f"a full count, off the page's path: {(time.perf_counter() - started) * 1000:.0f} ms"
        )
        started = time.perf_counter()
        await console.client.get("/console", headers=BEARER)
        print(f"first page, while counting: {(time.perf_counter() - started) * 1000:.0f} ms")
        await console.page("")

        login, inputs = JOURNEYS["M2"]
        await console.talk("long", *inputs, login=login)
        for _ in range(1000):
            console.simulator.script("message", "Certo, anotado.")
        await console.talk("long", *["Prefiro de manhã, com a Ana"] * 1000, login=login)
        for name, path in (pages() | {"1,000-turn conversation": "/conversations/long"}).items():
            times = []
            for _ in range(7):
                started = time.perf_counter()
                response = await console.client.get(f"/console{path}", headers=BEARER)
                times.append((time.perf_counter() - started) * 1000)
                response.raise_for_status()
            print(f"{name}: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    kind = "postgres" if "postgres" in sys.argv else "sqlite"
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(folder, new_database(kind, folder)))
