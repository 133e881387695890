"""Listing, exporting and forgetting at size, on SQLite."""

import asyncio
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from tempfile import TemporaryDirectory

from sqlalchemy import insert, select
from sqlmodel import SQLModel

from orchestrator.clock import Clock
from orchestrator.leads.book import LeadBook, LeadFilter
from orchestrator.leads.export import as_csv
from orchestrator.privacy.erasure import rewrite_file
from orchestrator.privacy.forgetting import forget
from orchestrator.privacy.search import find_person
from orchestrator.store.database import Database
from tests.support.core import M1_DIALOGUE, chat_with, environ_for, running_core, simulated_org
from tests.support.operator import lead_row, store_leads

LEADS = 100_000
CONVERSATIONS = 5_000
OUTCOMES = ("case_criado", "case_criado", "sem_produto", "failed", "collecting")


def timed(label, work):
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"  {label}: {wall * 1000:,.0f} ms ({cpu * 1000:,.0f} of CPU)")
    return result


def bench_leads(directory):
    url, row = f"sqlite:///{directory}/leads.db", lead_row("c", at=datetime(2026, 1, 1, tzinfo=UTC))
    changes = (
        {"key": f"c{n}:0", "conversation_id": f"c{n}", "outcome": OUTCOMES[n % 5], "created_at": n}
        for n in range(LEADS)
    )
    store_leads(url, [row | change for change in changes])
    print(f"{LEADS:,} leads")
    with closing(Database(url)) as database:
        book = LeadBook(database, Clock(), timedelta(minutes=30))
        book.page(limit=1)
        timed("first page", book.page)
        timed("last page", lambda: book.page(offset=LEADS - 50))
        timed("a reference", lambda: book.page(LeadFilter(references=("c77",))))
        timed("unrecovered, a page", lambda: book.page(LeadFilter(unrecovered=True)))
        timed("unrecovered, the count", lambda: book.count(LeadFilter(unrecovered=True)))
        timed("count by outcome", book.outcomes)
        timed("CSV of all", lambda: sum(map(len, as_csv(book.each()))))


async def one_handoff(directory):
    async with (
        simulated_org() as (_, org),
        running_core(environ_for(directory) | org) as core,
        chat_with(core, "original") as chat,
    ):
        await chat.say(*M1_DIALOGUE)
    return core.database


def as_someone_else(row, number):
    def changed(text):
        text = text.replace("original", f"c{number}").replace("ana@", f"p{number}@")
        return text.replace("99999-0000", f"98888-{number:04}").replace("99999", "98888")

    return {name: changed(v) if isinstance(v, str) else v for name, v in row.items()}


def bench_forget(directory):
    with closing(asyncio.run(one_handoff(directory))) as database:
        with database.engine.begin() as connection:
            for table in SQLModel.metadata.sorted_tables:
                rows = connection.execute(select(table)).mappings().all()
                if rows and table.name != "meta":
                    copies = [as_someone_else(r, n) for n in range(CONVERSATIONS) for r in rows]
                    connection.execute(insert(table), copies)
        print(f"{CONVERSATIONS:,} hand-offs, {database.path.stat().st_size // 10**6} MB")
        with database.engine.connect() as connection:
            found = timed("find a person", lambda: find_person(connection, "ana@viajebem.com.br"))
        assert list(found.theirs) == ["original"]
        timed("erase", lambda: forget(database, list(found.theirs), 0))
        timed("rewrite the file", lambda: rewrite_file(database))


if __name__ == "__main__":
    for bench in (bench_leads, bench_forget):
        with TemporaryDirectory() as directory:
            bench(directory)
