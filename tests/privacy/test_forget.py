import sqlite3
from contextlib import asynccontextmanager, closing, suppress
from datetime import timedelta

import pytest
from websockets.exceptions import ConnectionClosed

from orchestrator.clock import Clock, ManualClock
from orchestrator.privacy.forgetting import forget
from orchestrator.store import closings
from states.effects import CloseSession
from states.events import Login
from states.handoff import CloseReason, Session
from tests.support.core import M1_DIALOGUE, chat_with, environ_for, running_core, simulated_org
from tests.support.operator import everything_in
from tests.support.postgres import BOTH_DATABASES, new_database
from tests.support.webchat import Closed, Refused, joined, served

ANA = ("ana@viajebem", "99999", "11222333000181", "11.222.333", "viaje bem", "capad")
PERSON = "quero falar com um atendente"


def identified(name, email, phone):
    return (PERSON, "não tenho", "pessoal", f"{name}, {email}, {phone}")


BIA = identified("Bia Lima", "mariana@viajebem.com", "21 98888-7777")


@asynccontextmanager
async def site(tmp_path, kind="sqlite"):
    async with simulated_org() as (simulator, org):
        simulator.script("message", {"texts": ["Certo."], "times": 100})
        environ = environ_for(tmp_path, TRIP_DATABASE_URL=new_database(kind, tmp_path)) | org
        async with running_core(environ) as core:
            yield core, simulator


async def converse(core, id, *texts, **who):
    async with chat_with(core, id, **who) as chat:
        await chat.say(*texts)


async def remaining(core, *ids):
    return [id for id in ids if await core.runner.find(id)]


@pytest.mark.parametrize("kind", BOTH_DATABASES)
async def test_nothing_of_the_person_is_left_and_their_session_is_closed(trip, tmp_path, kind):
    async with site(tmp_path, kind) as (core, simulator):
        await converse(core, "hers", *M1_DIALOGUE)
        await converse(core, "other", *identified("Bia Lima", "bia@example.com", "21 98888-7777"))
        assert all(trace in everything_in(core.database) for trace in ANA)
        ran = await trip(core.environ, "forget", "Ana@ViajeBem.com.br")
        stored = everything_in(core.database)
    assert ran.code == 0
    assert "Closed 1 of 1" in ran.out
    assert "Salesforce" in ran.out
    assert [trace for trace in (*ANA, "hers") if trace in stored] == []
    assert "bia@example.com" in stored
    assert [session.open for session in simulator.sessions.values()] == [False, True]


async def test_the_bytes_leave_the_file_and_its_log_under_a_running_server(trip, tmp_path):
    async with site(tmp_path) as (core, _):
        for number in range(12):
            await converse(core, f"c{number}", *(M1_DIALOGUE if number % 3 else BIA))
        assert (await trip(core.environ, "forget", "(11)", "99999-0000")).code == 0
        content = b"".join(path.read_bytes() for path in tmp_path.glob("trip.db*")).lower()
        with core.database.engine.connect() as connection:
            # Rewritten, not only zeroed: a page split leaves copies that zeroing misses.
            assert connection.exec_driver_sql("PRAGMA freelist_count").scalar() == 0
    assert b"mariana@viajebem.com" in content
    assert [
        t for t in ("ana@viajebem.com.br", "99999-0000", *ANA[2:]) if t.encode() in content
    ] == []


async def test_a_reader_that_blocks_the_scrub_is_reported(trip, tmp_path, monkeypatch):
    async with site(tmp_path) as (core, _):
        await converse(core, "hers", *M1_DIALOGUE)
    connect = sqlite3.dbapi2.connect
    monkeypatch.setattr(
        sqlite3.dbapi2, "connect", lambda *a, **k: connect(*a, **k | {"timeout": 0})
    )
    with closing(connect(tmp_path / "trip.db")) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM conversation").fetchall()
        blocked = await trip(core.environ, "forget", "hers")
    assert (blocked.code, "run the command again" in blocked.err) == (1, True)
    assert (await trip(core.environ, "forget", "hers")).code == 0
    assert b"viajebem" not in (tmp_path / "trip.db").read_bytes()


@pytest.mark.parametrize(
    ("texts", "who"),
    [
        (M1_DIALOGUE, "11.222.333/0001-81"),
        (M1_DIALOGUE, "HERS"),
        ((*M1_DIALOGUE[:4], "na verdade meu e-mail é a@example.com"), "ana@viajebem.com.br"),
        ((*M1_DIALOGUE[:4], "recomeçar"), "5511999990000"),
        ((*M1_DIALOGUE, "anota outro:\n(31) 9 7777.6666"), "31977776666"),
        (("oi",), "user-7"),
    ],
)
async def test_each_identifier_finds_its_conversation_alone(trip, tmp_path, texts, who):
    async with site(tmp_path) as (core, _):
        await converse(core, "hers", *texts, login=Login(who) if who == "user-7" else None)
        await converse(core, "other", *BIA)
        await converse(core, "member", "oi", login=Login("user-77"))
        await trip(core.environ, "forget", "--dry-run", who)
        assert await remaining(core, "hers") == ["hers"]
        await trip(core.environ, "forget", who)
        assert await remaining(core, "hers", "other", "member") == ["other", "member"]


async def test_their_other_conversations_go_but_a_colleagues_stays(trip, tmp_path):
    async with site(tmp_path) as (core, _):
        await converse(core, "hers", *M1_DIALOGUE)
        await converse(core, "phone-only", "meu telefone é 11 99999-0000")
        await converse(core, "colleague", *identified("Rui Sá", "rui@example.com", "11 99999-0000"))
        ran = await trip(core.environ, "forget", "ana@viajebem.com.br")
        assert await remaining(core, "hers", "phone-only", "colleague") == ["colleague"]
    assert "Kept colleague: it shares the person's phone" in ran.out


async def test_someone_who_mentioned_the_person_keeps_their_other_conversations(trip, tmp_path):
    async with site(tmp_path) as (core, _):
        await converse(core, "mention", *BIA, "copia ana@example.com")
        await converse(core, "other", *BIA)
        await trip(core.environ, "forget", "ana@example.com")
        assert await remaining(core, "mention", "other") == ["other"]


async def test_the_server_closes_a_session_that_the_command_cannot(trip, tmp_path):
    async with site(tmp_path) as (core, simulator):
        await converse(core, "hers", *M1_DIALOGUE)
        ran = await trip({}, "forget", "hers")
        assert "Closed 0 of 1" in ran.out
        core.clock.advance(Clock().now() - core.clock.now() + timedelta(minutes=1))
        await core.runner.sweep()
        await core.runner.settle()
        assert "hers" not in everything_in(core.database)
    assert [session.open for session in simulator.sessions.values()] == [False]


async def test_a_waiting_close_keeps_its_task_and_loses_the_customers_values(tmp_path):
    memory = '{"task_id":"t9","variables":{"email":"ana@example.com"}}'
    close = CloseSession(Session("hers:0000abcd", "s1", memory=memory), CloseReason.IDLE)
    async with running_core(environ_for(tmp_path)) as core:
        await converse(core, "hers", "oi")
        await closings.add(core.store, close, 0)
        forget(core.database, ["hers"], 0)
        stored = everything_in(core.database)
    assert "t9" in stored
    assert "ana@example.com" not in stored


@pytest.mark.parametrize("kind", BOTH_DATABASES)
async def test_an_open_tab_cannot_bring_the_conversation_back(trip, tmp_path, kind):
    environ = environ_for(tmp_path, TRIP_DATABASE_URL=new_database(kind, tmp_path))
    async with served(environ, clock=ManualClock(Clock().now())) as (core, url):
        async with joined(url) as tab:
            await tab.say("meu e-mail é ana@example.com")
            await trip(environ, "forget", "ana@example.com")
            with suppress(Closed, ConnectionClosed):  # the server may hang up before it is sent
                assert (await tab.say("passeio em Roma"))[-1]["code"] == "bad_resume"
        with pytest.raises(Refused, match="bad_resume"):
            async with joined(url, resume=tab.resume):
                pass
        async with joined(url) as fresh:
            assert (await fresh.say("oi"))[-1]["type"] == "turn"
        assert tab.id not in everything_in(core.database)
