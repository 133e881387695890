"""What only PostgreSQL has: other workers, and a server that can go away."""

import asyncio
import threading

import pytest
from sqlalchemy import text

from orchestrator.store import closings, peers, writer
from orchestrator.store.conversations import Store
from orchestrator.store.records import StoreUnavailable
from states.effects import CloseSession
from states.events import CustomerWrote
from states.handoff import CloseReason, Session
from tests.support.postgres import postgres_server, shared_server
from tests.support.serve import eventually
from tests.support.store import Proxy, add_conversations, commit_of, open_store, prepared

pytestmark = pytest.mark.postgres


@pytest.fixture
def url():
    return shared_server().new_database()


async def judged_dead(judge, worker):
    return not await judge.is_alive(worker)


async def test_a_worker_hears_of_the_others_changes_but_not_its_own(url):
    heard = []
    async with open_store(url, heard.append) as one, open_store(url) as other:
        await add_conversations(one, "own", "committed", "queued one")
        await one.commit(commit_of("own"))
        await other.commit(commit_of("committed"))
        await other.enqueue("queued one", "c:1", CustomerWrote("oi"), 0, None)
        await eventually(lambda: "queued one" in heard)
    assert heard == [None, "committed", "queued one"]


async def test_a_worker_lives_as_long_as_its_connection(url):
    async with open_store(url) as one:
        async with open_store(url) as other:
            assert await one.is_alive(other.worker)
        await eventually(lambda: judged_dead(one, other.worker))


async def test_workers_that_queue_at_once_never_share_a_number(url):
    async with open_store(url) as one, open_store(url) as other:
        await add_conversations(one, "a")
        receipts = await asyncio.gather(
            *(
                store.enqueue("a", f"c:{n}", CustomerWrote("oi"), 0, None)
                for n in range(20)
                for store in (one, other)
            )
        )
    assert sorted(receipt.number for receipt in receipts) == sorted([*range(1, 21)] * 2)


async def test_a_due_close_goes_to_one_worker(url):
    async with open_store(url) as one, open_store(url) as other:
        for n in range(20):
            await closings.add(one, CloseSession(Session("k", f"s{n}"), CloseReason.IDLE), n)
        shares = await asyncio.gather(closings.take_due(one, 20), closings.take_due(other, 20))
    assert sum(map(len, shares)) == 20


async def test_a_deadlock_between_workers_is_retried_and_is_no_outage(url):
    both_hold_one = threading.Barrier(2)

    def locking(*ids):
        waits = [both_hold_one.wait]

        def query(connection):
            for id in ids:
                connection.execute(text(f"SELECT FROM conversation WHERE id = '{id}' FOR UPDATE"))
                while waits:
                    waits.pop()()
            return ids

        return query

    async with open_store(url) as one, open_store(url) as other:
        await add_conversations(one, "a", "b")
        done = await asyncio.gather(one.run(locking("a", "b")), other.run(locking("b", "a")))
    assert done == [("a", "b"), ("b", "a")]


async def test_a_silent_server_is_hung_up_on_and_tried_again(url, monkeypatch):
    monkeypatch.setattr(writer, "STUCK_SECONDS", 0.5)
    async with Proxy(url) as proxy:
        with await asyncio.to_thread(prepared, proxy.url) as database:
            store = Store(database)
            async with store.opened(lambda _: None):
                await eventually(lambda: succeeds(add_conversations(store, "a")))
                proxy.silent = True
                with pytest.raises(StoreUnavailable):
                    await store.commit(commit_of("a"))
                proxy.silent = False
                await eventually(lambda: succeeds(store.probe()))
                assert (await store.load("a", None)).record.version == 0


async def test_a_silent_workers_lease_runs_out_and_it_can_rejoin(url, monkeypatch):
    async with open_store(url) as judge, Proxy(url) as proxy:
        monkeypatch.setattr(peers, "LEASE_SECONDS", 1)
        with await asyncio.to_thread(prepared, proxy.url) as database:
            store = Store(database)
            async with store.opened(lambda _: None):
                proxy.silent = True
                await eventually(lambda: judged_dead(judge, store.worker))
                proxy.silent = False
                await eventually(lambda: judge.is_alive(store.worker))


async def succeeds(call):
    try:
        await call
    except StoreUnavailable:
        return False
    return True


async def test_after_a_database_crash_workers_find_each_other_again(monkeypatch):
    monkeypatch.setattr(peers, "_GRACE_SECONDS", 0.5)
    heard = []
    with postgres_server() as server:
        url = server.new_database()
        async with open_store(url, heard.append) as one, open_store(url) as other:
            await add_conversations(one, "a")
            await asyncio.to_thread(server.stop)
            with pytest.raises(StoreUnavailable):
                await one.commit(commit_of("a"))
            await asyncio.to_thread(server.start)

            await eventually(lambda: heard == [None, None])  # told that it may have missed changes
            assert await one.is_alive(other.worker)
            await eventually(lambda: succeeds(other.commit(commit_of("a"))))
            await eventually(lambda: "a" in heard)
            await eventually(lambda: judged_dead(one, 7))
            await eventually(lambda: one.is_alive(other.worker))
