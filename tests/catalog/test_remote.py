"""Facts, conditions and questions when the catalogue is the site's API."""

import json
from contextlib import aclosing
from decimal import Decimal

import pytest
from aiohttp import web

from orchestrator.catalog import SiteUnavailable
from orchestrator.catalog.remote import MOST_NARROWED, RemoteCatalog
from states.conditions import Aspect, Condition
from states.products import Facts, Query
from tests.support.core import chat_with, environ_for, running_core

CHEAP = Condition(Aspect.PRICE, amount=Decimal(100))
CHEAPEST = Condition(Aspect.ORDER, "cheapest")


def row(number, **more):
    return {"id": number, "name": f"Escuna {number}", "destination": "Paraty", "price": 500} | more


class Site:
    """Everything fits every search, a few rows at a time."""

    page = 2
    pages = True  # False ignores the offset
    fails_from = None  # an offset

    def __init__(self):
        self.rows, self.alternatives, self.requests = [], [], []

    async def handle(self, request):
        self.requests.append(body := await request.json())
        if self.fails_from is not None and body["offset"] >= self.fails_from:
            return web.Response(status=500)
        start = body["offset"] * self.pages
        end = start + min(self.page, body["limit"])
        reply = {"fits": self.rows[start:end], "more": end < len(self.rows)}
        return web.json_response(reply | {"alternatives": self.alternatives})

    async def ids(self, *conditions, **query):
        found = await self.catalog.search(Query("escuna", conditions=conditions, **query))
        return [int(product.id) for product in found.fits]


@pytest.fixture
async def site():
    site, app = Site(), web.Application()
    app.router.add_post("/search", site.handle)
    server = web.AppRunner(app)
    await server.setup()
    await web.TCPSite(server, "127.0.0.1", 0).start()
    site.url = f"http://127.0.0.1:{server.addresses[0][1]}/search"
    async with aclosing(RemoteCatalog(site.url, None, 30)) as site.catalog:
        yield site
    await server.cleanup()


async def test_facts_come_from_the_site_and_its_internal_fields_do_not(site):
    facts = {"duration": "5h", "includes": ["Almoço", "Guia"], "accessibility": False}
    site.rows = [row(1, childPrice=250, sale_price=400, cost=77, **facts), row(2, active=False)]
    (boat,) = (await site.catalog.search(Query("escuna"))).fits
    assert boat.facts == Facts(duration="5h", includes="Almoço, Guia", accessibility="Não")
    assert (boat.price, boat.full_price, boat.child_price) == (400, 500, 250)
    assert "77" not in repr(boat)


async def test_conditions_are_applied_across_the_sites_pages_and_never_sent(site):
    site.rows = [row(n, price=price) for n, price in enumerate((500, 90, 500, 70, None, 80, 500))]
    assert await site.ids(CHEAP) == [1, 3, 5]
    assert await site.ids(CHEAP, CHEAPEST, offset=1, limit=2) == [5, 1]
    assert {key for body in site.requests for key in body} == {
        *("terms", "destinations", "offset", "limit")
    }


async def test_rows_that_are_not_on_sale_do_not_end_the_paging(site):
    site.rows = [row(0), *(row(n, active=False) for n in (1, 2, 3)), row(4, price=90)]
    assert await site.ids(CHEAP) == [4]


async def test_paging_ends_on_a_site_that_ignores_the_offset_or_has_no_end(site):
    site.rows, site.pages = [row(n, price=90) for n in range(1000)], False
    assert (await site.ids(CHEAP), len(site.requests)) == ([0, 1], 2)
    site.pages, site.page = True, 50
    assert len(await site.ids(CHEAP, limit=1000)) == MOST_NARROWED


async def test_a_condition_that_leaves_nothing_is_not_a_product_that_is_lacking(site):
    site.rows = [row(1), row(2, price=300)]
    found = await site.catalog.search(Query("escuna", conditions=(CHEAP,)))
    assert (found.fits, found.unmet) == ((), (CHEAP,))
    assert [product.id for product in found.alternatives] == ["2", "1"]
    site.rows, site.alternatives = [], [row(3)]
    found = await site.catalog.search(Query("balão", conditions=(CHEAP,)))
    assert (found.fits, found.unmet, len(found.alternatives)) == ((), (), 1)


async def test_a_failure_on_a_later_page_is_an_outage(site):
    site.rows, site.fails_from = [row(n) for n in range(5)], 2
    with pytest.raises(SiteUnavailable):
        await site.ids(CHEAP)


async def test_what_was_shown_is_not_asked_for_again(site):
    site.rows = [row(1, duration="5h")]
    (boat,) = (await site.catalog.search(Query("escuna"))).fits
    assert await site.catalog.in_full([boat.in_brief()]) == [boat]
    assert len(site.requests) == 1


async def test_what_another_worker_showed_is_looked_up_by_name(site):
    site.rows = [row(1, duration="5h")]
    await site.catalog.search(Query("escuna"))
    site.rows = [row(1, duration="6h", price=600), row(2, min_age="12 anos")]
    async with aclosing(RemoteCatalog(site.url, None, 30)) as other:
        shown = (await other.search(Query("escuna"))).fits
    assert await site.catalog.in_full([each.in_brief() for each in shown]) == list(shown)
    assert {body["terms"] for body in site.requests[2:]} == {"Escuna 1", "Escuna 2"}


async def test_a_product_that_the_site_dropped_is_not_taken_for_one_without_an_age_limit(site):
    site.rows = [row(1, min_age="12 anos")]
    async with aclosing(RemoteCatalog(site.url, None, 30)) as other:
        (boat,) = (await other.search(Query("escuna"))).fits
    site.rows = []
    assert await site.catalog.in_full([boat.in_brief()]) == []


async def test_the_site_is_asked_only_for_words_that_could_name_a_product(site):
    site.rows = [row(1)]
    assert not await site.catalog.resembling("qual o preço", 5, ())
    assert await site.catalog.resembling("qual o preço da escuna", 5, ())
    assert [body["terms"] for body in site.requests] == ["escuna"]


async def test_a_customer_asks_about_the_sites_products_and_narrows_them(site, tmp_path):
    async def reply(text):
        return json.dumps(await chat.say(text), ensure_ascii=False)

    site.rows = [row(1, duration="5 horas"), row(2), row(3, price=90)]
    environ = environ_for(tmp_path, TRIP_CATALOG=site.url)
    async with running_core(environ) as core, chat_with(core) as chat:
        await chat.say("passeio de escuna em Paraty")
        assert "5 horas" in await reply("quanto tempo dura o primeiro?")
        narrowed = await reply("até 100 reais")
    assert [name in narrowed for name in ("Escuna 1", "Escuna 3")] == [False, True]
