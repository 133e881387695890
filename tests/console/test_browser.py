import re

import pytest
from playwright.async_api import expect

from tests.support.browser import DESKTOP, PHONE, accessibility_faults, chromium, visitor
from tests.support.console import BEARER, TOKEN

pytestmark = pytest.mark.browser

PAGES = (
    *("", "?view=M2", "?view=table", "/funnel", "/searches", "/conversations"),
    *("/conversations/left-late", "/leads", "/deliveries", "/conversations/nobody"),
)


async def test_from_the_login_along_an_arrow_to_a_fixture(console):
    await console.fill()
    await console.page("")
    async with chromium() as browser, visitor(browser) as page:
        complaints, requests = [], []
        page.on("request", lambda request: requests.append(request.url))
        await page.goto(f"{console.url}/console?period=all")
        assert await accessibility_faults(page) == []
        for token in ("wrong", TOKEN):
            await page.get_by_label("Console token").fill(token)
            await page.get_by_role("button", name="Log in").click()
            await expect(page.get_by_role("alert")).to_have_count(int(token != TOKEN))
            page.on("console", lambda message: complaints.append(message.text))
        await expect(page).to_have_url(f"{console.url}/console?period=all")

        await page.get_by_label("relaying to ended: 4 conversations").locator(".traffic").click()
        await page.get_by_role("link", name="m1", exact=True).click()
        await expect(page.locator(".wanted")).to_contain_text("ends the hand-off")
        await expect(page.locator(".wanted")).to_be_in_viewport()
        assert "viajebem" not in await page.content()
        await page.get_by_role("link", name="Reveal personal data").click()
        await expect(page.locator(".summary")).to_contain_text("ana@viajebem.com.br")

        async with page.expect_download() as download:
            await page.get_by_role("link", name="Download as a fixture").click()
        assert (await download.value).suggested_filename == "m1.yaml"
        await page.get_by_role("link", name="Leads").click()
        async with page.expect_download() as download:
            await page.get_by_role("link", name="Download CSV").click()
        assert "viajebem" in (await (await download.value).path()).read_text("utf-8")

        assert [text for text in complaints if "401" not in text] == []
        assert all(url.startswith(console.url) and TOKEN not in url for url in requests)
        await page.get_by_role("button", name="Log out").click()
        await expect(page.get_by_label("Console token")).to_be_visible()


async def test_a_customers_markup_stays_text(console):
    markup = '<img src=x onerror="boom()"></p><h1>oi</h1>'
    await console.talk("c1", markup)
    async with (
        chromium() as browser,
        visitor(browser, DESKTOP | {"extra_http_headers": BEARER}) as page,
    ):
        await page.goto(f"{console.url}/console")
        await page.get_by_label("WhatsApp reference").fill("Referência: C1")
        await page.keyboard.press("Enter")
        await expect(page).to_have_url(re.compile("/conversations/c1$"))
        await page.get_by_role("link", name="Reveal personal data").click()
        await expect(page.locator(".customer p")).to_have_text(markup)
        await expect(page.locator("img")).to_have_count(0)


@pytest.mark.parametrize(
    "device", [DESKTOP, PHONE | {"color_scheme": "dark"}], ids=["desktop", "dark phone"]
)
async def test_every_page_is_styled_accessible_and_fits_the_screen(console, device):
    await console.fill()
    await console.page("")
    async with (
        chromium() as browser,
        visitor(browser, device | {"extra_http_headers": BEARER}) as page,
    ):
        for path in PAGES:
            await page.goto(f"{console.url}/console{path}")
            await expect(page.locator("header")).to_have_css("display", "flex")
            assert (path, await accessibility_faults(page)) == (path, [])
            width = await page.evaluate("document.documentElement.scrollWidth")
            assert (path, width) == (path, device["viewport"]["width"])
