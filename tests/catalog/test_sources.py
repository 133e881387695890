import asyncio
import json
from decimal import Decimal

import pytest
from aiohttp import web

from orchestrator.catalog import SiteUnavailable
from orchestrator.catalog.sources import CatalogSettings, open_accounts, open_catalog
from orchestrator.errors import SetupError
from states.handoff import Match, Presence
from states.products import Matches, Product, Query
from tests.support.catalog import SAMPLES

ROW = {"id": "1", "name": "Barco", "destination": "Paris", "price": 19.9, "url": "javascript:x"}
BOAT = Product("1", "Barco", "Paris", price=Decimal("19.90"))


def settings(catalog=SAMPLES / "catalog.csv", **more):
    values = {f"TRIP_{name.upper()}": str(value) for name, value in more.items()}
    return CatalogSettings.load({"TRIP_CATALOG": str(catalog)} | values)


class Site:
    status = 200
    reply = None  # None never answers

    def __init__(self):
        self.requests = []

    async def handle(self, request):
        seen = request.path_qs, request.headers["Authorization"], await request.json()
        self.requests.append(seen)
        if self.reply is None:
            await asyncio.Event().wait()
        text = self.reply if isinstance(self.reply, str) else json.dumps(self.reply)
        return web.Response(status=self.status, text=text, headers={"Location": "/elsewhere"})


@pytest.fixture
async def site():
    site = Site()
    app = web.Application()
    app.router.add_post("/{path}", site.handle)
    site.server = web.AppRunner(app, handler_cancellation=True)
    await site.server.setup()
    await web.TCPSite(site.server, "127.0.0.1", 0).start()
    site.url = url = f"http://127.0.0.1:{site.server.addresses[0][1]}"
    chosen = settings(f"{url}/search", accounts=f"{url}/accounts", site_token="secret")
    site.catalog, site.accounts = open_catalog(chosen), open_accounts(chosen)
    yield site
    await site.catalog.aclose()
    await site.accounts.aclose()
    await site.server.cleanup()


async def test_a_search_follows_the_contract(site):
    site.reply = {"fits": [ROW], "more": True}
    assert await site.catalog.search(Query("barco", ("Paris",), 4)) == Matches((BOAT,), more=True)
    body = {"terms": "barco", "destinations": ["Paris"], "offset": 4, "limit": 4}
    assert site.requests == [("/search", "Bearer secret", body)]
    site.reply = {"fits": [], "alternatives": [ROW] * 9}
    assert await site.catalog.search(Query("balão")) == Matches(alternatives=(BOAT,) * 4)


async def test_a_look_up_keeps_personal_data_out_of_the_url(site):
    site.reply = {"found": True, "id": 42}
    assert await site.accounts.by_email("a@example.com") == Match(Presence.EXISTING, "42")
    assert site.requests == [("/accounts", "Bearer secret", {"email": "a@example.com"})]
    site.reply = {"found": False}
    assert await site.accounts.by_cnpj("11222333000181") == Match(Presence.NEW)


@pytest.mark.parametrize(
    ("status", "reply"),
    [
        *((status, {"fits": [], "found": False}) for status in (307, 401, 404, 500)),
        (200, "<html>"),
        (200, []),
        (200, {}),
        (200, {"fits": [{"id": 1}], "found": "no"}),
        (200, {"fits": [], "found": False, "padding": "x" * 1_000_000}),
    ],
)
async def test_a_failure_is_never_taken_for_nothing_found(site, status, reply):
    site.status, site.reply = status, reply
    with pytest.raises(SiteUnavailable):
        await site.catalog.search(Query("barco"))
    with pytest.raises(SiteUnavailable):
        await site.accounts.by_email("a@example.com")
    assert len(site.requests) == 2


async def test_a_silent_or_stopped_site_is_unavailable(site):
    catalog = open_catalog(
        settings(f"{site.url}/search", site_token="x", site_timeout_seconds=0.05)
    )
    with pytest.raises(SiteUnavailable, match="Timeout"):
        await catalog.search(Query())
    await catalog.aclose()
    await next(iter(site.server.sites)).stop()
    with pytest.raises(SiteUnavailable, match="Connect"):
        await site.catalog.search(Query())


def test_plain_http_is_for_loopback_only():
    with pytest.raises(SetupError, match="TRIP_CATALOG: must use https"):
        settings("http://example.com/search")


def test_an_unusable_file_names_its_setting(tmp_path):
    with pytest.raises(SetupError, match=r"TRIP_CATALOG: .*No such file"):
        open_catalog(settings(tmp_path / "absent.csv"))
    with pytest.raises(SetupError, match=r"TRIP_ACCOUNTS: .*email or cnpj"):
        open_accounts(settings(accounts=SAMPLES / "catalog.csv"))


async def test_a_bad_row_is_logged_but_a_mostly_bad_file_stops_start_up(tmp_path, caplog):
    path = tmp_path / "catalog.csv"
    path.write_text("id,name,destination\n1,Barco,Paris\n2,,Paris\n")
    assert len((await open_catalog(settings(path)).search(Query())).fits) == 1
    assert [(record.line, record.cause) for record in caplog.records] == [(3, "the name is empty")]
    path.write_text("id,name,destination\n1,Barco,Paris\n2,,Paris\n3,,Roma\n")
    with pytest.raises(SetupError, match=r"most rows are bad .* line 3: the name is empty"):
        open_catalog(settings(path))


def test_accounts_are_optional():
    assert open_accounts(settings()) is None


async def test_accounts_as_a_spreadsheet_saves_them(tmp_path, caplog):
    path = tmp_path / "accounts.csv"
    path.write_text(
        "Código;E-mail;CPF/CNPJ\n"
        "001; Ana@Example.com ;191\n"
        "002;bia@example.com;11.222.333/0001-81\n"
        "003;caio@example.com;11222333000181\n"
        "004;davi@example.com;1,12223E+13\n"
        "005;eva@example.com;529.982.247-25\n"
        "006;-;360305000104.0\n"
        "007;gil@example.com;11222333000180\n"
        "008;ivo@example.com;N/A\n",
        encoding="cp1252",
    )
    accounts = open_accounts(settings(accounts=path))
    assert await accounts.by_email("ana@example.com") == Match(Presence.EXISTING, "001")
    assert await accounts.by_cnpj("00000000000191") == Match(Presence.EXISTING, "001")
    assert await accounts.by_cnpj("11222333000181") == Match(Presence.EXISTING, None)
    assert await accounts.by_email("davi@example.com") == Match(Presence.EXISTING, "004")
    assert await accounts.by_email("zoe@example.com") == Match(Presence.NEW)
    assert [(each.line, each.cause) for each in caplog.records] == [
        (5, "the CNPJ was rounded by a spreadsheet; format the column as text"),
        (8, "the CNPJ is not valid"),
    ]
    assert await accounts.by_cnpj("00360305000104") == Match(Presence.EXISTING, "006")


async def test_the_samples_open_cleanly(caplog):
    chosen = settings(accounts=SAMPLES / "accounts.csv")
    assert "Lisboa" in open_catalog(chosen).destinations
    assert (await open_accounts(chosen).by_email("marina.duarte@example.com")).id == "00101"
    assert not caplog.records
