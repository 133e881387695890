import asyncio
from dataclasses import replace

import pytest
from sqlalchemy import event, exc, text

from orchestrator.store import closings
from orchestrator.store.records import Conflict, QueueFull, Record, StoreUnavailable
from states.conversation import Conversation
from states.effects import CloseSession
from states.events import CustomerWrote
from states.handoff import CloseReason, Session
from tests.support.store import add_conversations, commit_of, open_store, sql

HELLO = CustomerWrote("oi")


@pytest.fixture
async def store(url):
    async with open_store(url) as store:
        await add_conversations(store, "a", "b", "c")
        yield store


async def test_creating_a_conversation_twice_keeps_the_first(store):
    await store.create(Record(Conversation("a"), resume_hash="an intruder's"), 0)
    assert (await store.load("a", None)).record == Record(Conversation("a"))


@pytest.mark.parametrize("id", ["nobody", "a\0", "", "%"])
async def test_an_unknown_id_finds_nothing(store, id):
    assert await store.load(id, None) is None


async def test_any_text_comes_back_as_it_was(store):
    words = "'; DROP TABLE input; -- %s %(key)s :id \\ \0 ção 🎈\n"
    await store.enqueue("a", "c:%s'", CustomerWrote(words), 0, None)
    assert (await store.load("a", None)).waiting == ("c:%s'", CustomerWrote(words))


async def test_a_load_brings_only_the_messages_since_the_known_record(store):
    await store.commit(commit_of("a", 1, "one"))
    known = (await store.load("a", None)).record
    await store.commit(commit_of("a", 2, "two"))
    assert (await store.load("a", known)).messages == [("two", 2)]
    assert await store.messages("a", 1, 2) == [("one", 1), ("two", 2)]


async def test_a_stale_commit_fails_alone_and_writes_nothing(store):
    commits = [commit_of("a"), commit_of("b", version=2), commit_of("c"), commit_of("erased")]
    results = await asyncio.gather(*map(store.commit, commits), return_exceptions=True)
    assert [type(result) for result in results] == [type(None), Conflict, type(None), Conflict]
    assert sql(store.database, "SELECT conversation_id FROM message ORDER BY 1") == [("a",), ("c",)]


async def test_of_two_commits_on_one_version_only_one_holds(store):
    commits = [commit_of("a", frame="first"), commit_of("a", frame="second")]
    first, second = await asyncio.gather(*map(store.commit, commits), return_exceptions=True)
    assert first is None and isinstance(second, Conflict)
    assert await store.messages("a", 1, 9) == [("first", 1)]


async def test_a_wrong_query_fails_alone_and_is_not_an_outage(store):
    wrong = store.run(lambda connection: connection.execute(text("SELECT * FROM no_such_table")))
    failure, good = await asyncio.gather(
        wrong, store.commit(commit_of("a")), return_exceptions=True
    )
    assert isinstance(failure, exc.DBAPIError) and good is None
    assert await store.messages("a", 1, 9) == [("{}", 1)]


async def test_commits_that_arrive_together_share_a_transaction(store):
    ids = [f"many{n}" for n in range(50)]
    await add_conversations(store, *ids)
    transactions = []
    event.listen(store.database.engine, "commit", transactions.append)
    await asyncio.gather(*(store.commit(commit_of(id)) for id in ids))
    assert len(transactions) == 1


async def test_inputs_queue_in_order_up_to_a_limit_that_spares_repeats(store):
    receipts = [await store.enqueue("a", id, HELLO, 0, 2) for id in ("x", "y", "x")]
    assert [receipt.number for receipt in receipts] == [1, 2, 1]
    with pytest.raises(QueueFull):
        await store.enqueue("a", "z", HELLO, 0, 2)
    assert (await store.enqueue("a", "ours", HELLO, 0, None)).number == 3
    assert await store.enqueue("nobody", "x", HELLO, 0, 2) is None


async def test_the_sweep_finds_dead_owners_waiting_inputs_and_deadlines(store):
    await add_conversations(store, "mine", "later")
    change = "UPDATE conversation SET owner = :owner, deadline = :deadline WHERE id = :id"
    sql(store.database, change, id="a", owner=7, deadline=None)
    sql(store.database, change, id="c", owner=None, deadline=100)
    sql(store.database, change, id="later", owner=None, deadline=101)
    sql(store.database, change, id="mine", owner=store.worker, deadline=1)
    for id, input_id in [("b", "1"), ("b", "2"), ("c", "1"), ("mine", "1")]:
        await store.enqueue(id, input_id, HELLO, 0, None)
    assert sorted(await store.neglected(100, 10)) == [("a", 0), ("b", 0), ("c", 0)]


async def test_the_sweep_reads_only_its_indexes_among_100_000_conversations(store):
    database = store.database
    numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000)"
    sql(
        database,
        f"""INSERT INTO conversation (id, version, channel, state, asks, last_input, last_offset,
            last_step, owner, deadline, created_at, updated_at, data) {numbers}
        SELECT 'n' || i, 1, '', '', '', 1, 0, 0, CASE WHEN i % 1000 = 0 THEN 7 END,
            CASE WHEN i % 100 = 1 THEN i END, 0, 0, '' FROM n""",
    )
    sql(
        database,
        f"""INSERT INTO input (conversation_id, number, id, at, event, turn) {numbers}
        SELECT 'n' || i, 1, 'c:1', 0, '', CASE WHEN i % 1000 <> 2 THEN '' END FROM n""",
    )
    if database.is_postgres:
        sql(database, "ANALYZE")  # as autovacuum does
    statements = []

    @event.listens_for(database.engine, "before_cursor_execute")
    def note(connection, cursor, statement, values, *_):
        if "conversation" in statement and not statement.startswith("EXPLAIN"):
            statements.append((statement, values))

    assert len(await store.neglected(1000, 500)) == 100 + 100 + 10
    explain = "EXPLAIN " if database.is_postgres else "EXPLAIN QUERY PLAN "
    with database.engine.connect() as connection:
        plan = [
            row[-1] for s, v in statements for row in connection.exec_driver_sql(explain + s, v)
        ]
    for index in ("ix_conversation_owner", "ix_conversation_deadline", "ix_input_waiting"):
        assert any(index in line for line in plan), plan
    scans = [
        line for line in plan if "Seq Scan" in line or line.startswith(("SCAN con", "SCAN inp"))
    ]
    assert all("ix_input_waiting" in line or "ix_conversation_owner" in line for line in scans), (
        plan
    )


async def test_a_failed_close_comes_due_ever_later_and_then_no_more(store):
    close = CloseSession(Session("a:1", "session"), CloseReason.IDLE)
    await closings.add(store, close, due=30)
    await closings.add(store, replace(close, why=CloseReason.ERROR), due=0)
    assert await closings.take_due(store, 29) == []
    assert await closings.take_due(store, 30) == [close]
    assert await closings.take_due(store, 89) == []
    tries = [await closings.take_due(store, day * 86_400) for day in range(1, 20)]
    assert tries.count([close]) == closings.MOST_TRIES - 1
    assert sql(store.database, "SELECT * FROM closing") == []


async def test_a_probe_leaves_nothing_behind(store):
    await asyncio.gather(store.probe(), store.probe())
    assert sql(store.database, "SELECT name FROM meta") == [("environment",)]


async def test_a_closed_store_refuses_and_does_not_hang(url):
    async with open_store(url) as store:
        pass
    with pytest.raises(StoreUnavailable):
        await store.load("a", None)
