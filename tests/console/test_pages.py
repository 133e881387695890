import asyncio
import html
import re
import threading
from datetime import timedelta

import pytest
from sqlalchemy import event, text

from orchestrator.console.listing import PAGE
from orchestrator.console.story import TURNS_A_PAGE
from orchestrator.replay.player import Player
from orchestrator.store import codec
from states.arrows import mark_of
from states.events import FileAttached, Understood
from states.reading import Reading
from states.slots import Rejection, Slots, Source, Why
from tests.support.console import BEARER, served_console
from tests.support.core import M1_DIALOGUE
from tests.support.journeys import JOURNEYS, TRAVELLER
from tests.support.postgres import BOTH_DATABASES, new_database


@pytest.fixture(params=BOTH_DATABASES)
async def busy(request, tmp_path):
    url = new_database(request.param, tmp_path)
    async with served_console(tmp_path, TRIP_DATABASE_URL=url) as console:
        await console.fill()
        yield console


def words(page):
    body = page.partition("<main>")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", body)).split())


def listed(page):
    return re.findall(r'href="/console/conversations/([^"?#]+)', page)


def arrows_of(page):
    """For each arrow of a picture, its figure and its link."""
    found = re.findall(r'href="/console([^"]+)" aria-label="([^"]+): (\d+) conversations"', page)
    return {name: (int(number), html.unescape(link)) for link, name, number in found}


def change(console, statement, **values):
    with console.core.database.engine.begin() as connection:
        connection.execute(text(statement), values)


async def test_each_figure_on_the_diagram_lists_that_many_conversations(busy):
    # Two ways back to the start, by one conversation, count once on the overview.
    await busy.talk("fickle", "Quero um atendente", "cancelar", "Quero um atendente", "recomeçar")
    arrows = arrows_of(await busy.page(""))
    for number, link in arrows.values():
        assert len(listed(await busy.page(link))) == number
    assert arrows["identifying_account to discovering"][0] == 1
    assert listed(await busy.page(arrows["relaying to ended"][1])) == ["m4", "m3", "m2", "m1"]


async def test_the_funnel_searches_leads_and_deliveries_tell_what_happened(busy):
    funnel = words(await busy.page("/funnel"))
    m1 = "Offered 3 100% Consented 3 100% Identified 2 67% With the specialist 1 33%"
    assert f"{m1} case_criado COMPLETED 1 33%" in funnel
    assert "has_account 4 2 50% account_type 2 0 0%" in funnel
    assert "start_date 2 1 50%" in funnel
    assert "not_identified 1 50%" in funnel

    searches = await busy.page("/searches")
    assert "passeio de balão — capadócia 3" in words(searches)
    link = html.unescape(re.search(r'/console(/conversations\?search[^"]+)', searches)[1])
    assert listed(await busy.page(link)) == ["left-late", "left-early", "m1"]

    assert listed(await busy.page("/leads?outcome=case_criado")) == ["m4", "m3", "m2", "m1"]
    assert "lost" in listed(await busy.page("/leads?unrecovered=1"))
    csv = await busy.page("/leads.csv?outcome=case_criado")
    assert len(csv.splitlines()) == 5 and "ana@viajebem.com.br" in csv

    deliveries = await busy.page("/deliveries")
    assert listed(deliveries) == ["lost"]
    assert "The call failed: server_error" in deliveries
    lost = await busy.page("/conversations/lost?mark=undelivered")
    assert "Pode ser em julho?" in lost.partition('id="wanted"')[2]


async def test_a_period_leaves_out_what_is_older(busy):
    busy.core.clock.advance(timedelta(days=2))
    await busy.talk("today", "Quero falar com um atendente")
    for period, expected in (("day", 1), ("week", 9)):
        number, link = arrows_of(await busy.page(f"?period={period}"))[
            "discovering to identifying_account"
        ]
        assert number == len(listed(await busy.page(link))) == expected
        assert len(listed(await busy.page(f"/conversations?period={period}"))) == expected


async def test_bad_addresses_get_a_page_that_says_why(busy):
    for path, status in {
        "?view=M9": 400,
        "/funnel?period=year": 400,
        "/leads?page=0": 400,
        f"/leads?page={'9' * 5000}": 400,
        "/conversations?mark=%00": 400,
        "/conversations?search=%00": 404,
        "/conversations?id=nobody": 404,
        "/conversations/%00": 404,
        "/fixtures/nobody": 404,
        "/leads?outcome=%00'&page=100000": 200,
        "/conversations/m1?page=9": 200,
    }.items():
        response = await busy.client.get(f"/console{path}", headers=BEARER)
        assert (path, response.status_code) == (path, status)
        assert "<h1>" in response.text


async def test_a_turn_shows_what_was_understood_rejected_and_called(console):
    await console.talk("c1", *M1_DIALOGUE[:4], "31/02, 2 adultos")
    turns = words(await console.page("/conversations/c1")).split(" Turn ")[1:]
    assert "destination Capadócia (by rules)" in turns[0]
    assert "Call: Search the catalogue For passeio de balão In Capadócia" in turns[0]
    assert "accepts the offer of a specialist" in turns[1]
    assert "→ identifying_account" in turns[1]
    assert "Rejected start_date (by rules): it is not valid" in turns[4]


async def test_the_models_values_and_rejected_proposals_are_told_apart(console):
    await console.talk("c1", "Somos 2, e tenho labirintite")
    reading = Reading(
        values=Slots(adults=2, special_needs="labirintite"),
        rejected=(Rejection("email", Why.NOT_IN_MESSAGE, Source.MODEL),),
        from_model=("special_needs",),
    )
    stored = codec.dump_items([Understood(reading)])
    change(console, "UPDATE journal SET event = :stored WHERE step = 2", stored=stored)
    page = words(await console.page("/conversations/c1"))
    assert "adults 2 (by rules) special_needs ••• (by model)" in page
    assert "Rejected email (by model): it is not in the message" in page
    assert "labirintite" not in page


async def test_personal_data_is_absent_until_revealed(console):
    relayed = (
        "Meu marido Roberto Tanaka vai junto: rob@example.org, (21) 3555-0142, CPF 529.982.247-25"
    )
    identity = (
        "Agência, meu nome é Zuleide Kowalczyk, zk@rotaverde.com.br, 11 97654-3210, "
        "Rota Verde, CNPJ 11.222.333/0001-81"
    )
    dialogue = (*M1_DIALOGUE[:3], identity, *M1_DIALOGUE[4:])
    await console.talk("c1", *dialogue, FileAttached("rg_zuleide.pdf", "application/pdf"), relayed)
    await console.talk("c2", *dialogue[:4], "recomeçar", "Oi")
    in_leads = ["zuleide", "kowalczyk", "zk@rotaverde", "97654", "rota verde"]
    secrets = [*in_leads, "222.333", "11222333", "roberto", "tanaka", "rob@", "3555", "982.247"]
    for path in ("/conversations/c1", "/conversations/c2", "/leads", "/searches", "/fixtures/c1"):
        page = (await console.page(path)).lower()
        assert [secret for secret in secrets if secret in page] == []
    for path, expected in (("/conversations/c1", secrets), ("/leads", in_leads)):
        page = (await console.page(f"{path}?reveal=1")).lower()
        assert [secret for secret in expected if secret not in page] == []


async def test_a_name_that_was_not_understood_is_hidden_too(console):
    await console.talk("c1", "Quero um atendente", "xuxuzento kowalczyk aqui")
    await console.talk("c2", *JOURNEYS["M2"][1], "Vou com a Yasmine Wojcik", login=TRAVELLER)
    for conversation, hidden, kept in (("c1", "kowalczyk", "aqui"), ("c2", "Wojcik", "Vou com a")):
        page = await console.page(f"/conversations/{conversation}")
        assert hidden not in page and kept in page


async def test_a_logins_name_and_a_proposals_address_are_hidden(console):
    login, inputs = JOURNEYS["M4"]
    await console.talk("c1", *inputs[:3], login=login)
    page = await console.page("/conversations/c1")
    assert "Call: Make the proposal PDF" in page
    assert not re.search("Caio|Reis|caio@|/proposals?/", page)


async def test_a_conversation_is_found_by_its_reference_or_a_cases_key(console):
    await console.talk("k7m2", "Oi")
    for typed in ("k7m2", " Referência: K7M2.", "k7m2:0a1b2c3d"):
        found = await console.client.get(
            "/console/conversations", params={"id": typed}, headers=BEARER
        )
        assert found.headers["location"] == "/console/conversations/k7m2"


async def test_the_downloaded_fixture_passes(console, tmp_path):
    await console.talk("c1", *M1_DIALOGUE)
    path = tmp_path / "c1.yaml"
    path.write_text(await console.page("/fixtures/c1"), "utf-8")

    def play():
        with Player() as player:
            return player.play(path)

    result = await asyncio.to_thread(play)
    assert (result.verdict, len(result.steps)) == ("passed", len(M1_DIALOGUE))


async def test_long_lists_and_conversations_come_in_pages(console):
    for number in range(PAGE + 1):
        await console.talk(f"c{number}", "Oi")
    label = mark_of("discovering/customer_wrote/otherwise/discovering")
    for path in ("/conversations?period=all", f"/conversations?mark={label}"):
        first = await console.page(path)
        assert len(listed(first)) == PAGE and "page=2" in first
        assert listed(await console.page(f"{path}&page=2")) == ["c0"]

    await console.talk("long", *["Oi"] * TURNS_A_PAGE, "Quero um atendente")
    assert (
        "atendente" not in words(await console.page("/conversations/long")).partition("Turn 40")[2]
    )
    late = words(await console.page("/conversations/long?mark=consented:M2"))
    assert f"Turn {TURNS_A_PAGE + 1}" in late and "Turn 1 " not in late


async def test_a_timer_is_a_turn_of_its_own(console):
    await console.talk("c1", *JOURNEYS["M2"][1], login=TRAVELLER)
    console.core.clock.advance(timedelta(hours=1))
    await console.core.runner.sweep()
    await console.core.runner.settle()
    last = words(await console.page("/conversations/c1")).split(" Turn ")[-1]
    assert "Time runs out" in last and "Close the specialist's session Reason idle" in last


async def test_damaged_records_and_old_transitions_are_still_shown(console):
    await console.talk("c1", "Oi", "Passeios em Lisboa")
    change(console, "UPDATE journal SET event = '[', transitions = 'a/b/c/d' WHERE step = 1")
    change(console, "UPDATE message SET frame = '' WHERE position = 1")
    change(console, "UPDATE conversation SET data = '{'")
    page = words(await console.page("/conversations/c1"))
    assert page.count("is damaged") == 3
    assert "a/b/c/d" in page and "Passeios em Lisboa" in page
    assert (await console.client.get("/console/fixtures/c1", headers=BEARER)).status_code == 409


async def test_a_slow_count_holds_up_neither_pages_nor_turns(console):
    released = threading.Event()

    @event.listens_for(console.core.database.engine, "before_cursor_execute")
    def hold(connection, cursor, statement, *_):
        if "GROUP BY mark.label" in statement:
            released.wait()

    try:
        waiting = await console.client.get("/console", headers=BEARER)
        assert "Counting." in waiting.text and waiting.headers["refresh"] == "1"
        await console.talk("c1", "Quero um atendente")
    finally:
        released.set()
    assert arrows_of(await console.page(""))["discovering to identifying_account"][0] == 1
