from datetime import timedelta

import httpx
import pytest

from orchestrator.console.routes import routes
from orchestrator.demo.assembly import assembled
from orchestrator.demo.hosting import hosted
from tests.support.console import BEARER, TOKEN, served_console


async def log_in(console, token=TOKEN, **form):
    return await console.client.post("/console/login", data={"token": token} | form)


async def status(console, **options):
    return (await console.client.get("/console/conversations", **options)).status_code


async def test_every_page_needs_the_token(console):
    await console.talk("c1", "Oi")
    paths = [route.path_format.format(id="c1") for route in routes(console.core, open_to_all=True)]
    assert len(paths) > 8
    for path in paths:
        refused = await console.client.get(path, params={"token": TOKEN})
        assert refused.status_code == 401
        admitted = await console.client.get(path, headers=BEARER)
        assert admitted.status_code == 200
        assert admitted.headers["cache-control"] == "no-store"
        assert admitted.headers["content-security-policy"].startswith("default-src 'none'")


async def test_without_a_token_there_is_no_console(tmp_path):
    async with served_console(tmp_path, TRIP_CONSOLE_TOKEN="") as console:
        assert await status(console) == (await log_in(console, "")).status_code == 404


async def test_the_demo_is_open(tmp_path):
    async with (
        assembled({}, tmp_path / "demo.db") as demo,
        hosted(demo.app) as url,
        httpx.AsyncClient() as client,
    ):
        assert (await client.get(f"{url}/console")).status_code == 200


async def test_a_session_holds_no_token_and_expires(console):
    cookie = (await log_in(console)).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and TOKEN not in cookie
    assert await status(console) == 200
    console.core.clock.advance(timedelta(hours=12))
    assert await status(console) == 401


@pytest.mark.parametrize("cookie", ["", ".", "99999999999.00", "ação.ç", TOKEN])
async def test_a_made_up_session_is_refused(console, cookie):
    assert await status(console, headers={"Cookie": f"trip_console={cookie}".encode()}) == 401


async def test_a_new_token_ends_old_sessions(tmp_path):
    async with served_console(tmp_path) as console:
        cookie = (await log_in(console)).headers["set-cookie"].partition(";")[0]
    for token, expected in ((TOKEN, 200), ("another", 401)):
        async with served_console(tmp_path, TRIP_CONSOLE_TOKEN=token) as console:
            assert await status(console, headers={"Cookie": cookie}) == expected


async def test_after_ten_wrong_tokens_an_address_waits(console):
    for _ in range(5):
        assert (await log_in(console, "é errado")).status_code == 401
        assert await status(console, headers={"Authorization": "Bearer é".encode()}) == 401
    assert (await log_in(console)).status_code == await status(console, headers=BEARER) == 429
    console.core.clock.advance(timedelta(minutes=1))
    assert (await log_in(console)).status_code == 303


async def test_logging_in_leads_only_into_the_console(console):
    inside, outside = "/console/leads?page=2", "//example.com/console"
    assert (await log_in(console, onward=inside)).headers["location"] == inside
    assert (await log_in(console, onward=outside)).headers["location"] == "/console"


async def test_a_huge_form_is_refused(console):
    assert (await log_in(console, "x" * 70_000)).status_code == 413
