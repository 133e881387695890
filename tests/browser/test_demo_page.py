import json
import re

import pytest
import pytest_asyncio
from playwright.async_api import expect

from orchestrator.demo.assembly import assembled
from orchestrator.demo.hosting import hosted
from tests.support.browser import PHONE, accessibility_faults, visitor
from tests.support.core import M1_DIALOGUE
from tests.support.widget import answered, bubbles, control, say

pytestmark = [pytest.mark.browser, pytest.mark.asyncio(loop_scope="module")]


@pytest_asyncio.fixture(loop_scope="module")
async def demo(tmp_path):
    async with assembled({}, tmp_path / "demo.db") as demo, hosted(demo.app) as url:
        yield url, demo.simulator


async def test_m1_typed_on_the_page_shows_the_case_that_the_simulator_got(page, demo):
    url, simulator = demo
    await page.goto(url)
    await expect(page.get_by_text("O especialista é simulado")).to_be_visible()
    await say(page, *M1_DIALOGUE)
    await expect(bubbles(page, "specialist")).to_contain_text("Capadócia")

    (session,) = simulator.sessions.values()
    received = page.get_by_role("region", name="O que o especialista recebeu")
    await expect(received.locator("dl")).to_contain_text("ana@viajebem.com.br")
    await expect(received.locator(".context")).to_have_text(session.messages[0].text)
    await received.get_by_text("Case em JSON").click()
    assert json.loads(await received.locator(".json").inner_text()) == session.payload
    assert await accessibility_faults(page) == []

    await say(page, "De manhã", "Sim")
    await expect(received).to_contain_text("encerrado")
    await expect(control(page, "Encerrar")).to_be_hidden()
    words = await page.locator("body, trip-chat .root").all_text_contents()
    assert not re.search("agentforce|salesforce|sdr", " ".join(words), re.IGNORECASE)


async def test_each_script_reaches_its_moment_by_clicks_alone(page, demo):
    url, simulator = demo
    reasons = {
        "M4": "orcamento",
        "M3": "tour_personalizado",
        "M2": "pedido_humano",
        "M1": "produto_nao_encontrado",
    }
    await page.goto(url)
    for count, (moment, reason) in enumerate(reasons.items(), 1):
        await page.get_by_role("radio", name=moment).check()
        for step in await page.locator("#script button").all():
            await step.click()
            await answered(page)
        await expect(page.get_by_role("log")).not_to_contain_text("não entendi")
        await expect(page.locator(".context")).to_contain_text(reason)
        assert len(simulator.cases.records) == count


async def test_a_sample_login_lasts_through_a_reload_on_a_phone(browser, demo):
    async with visitor(browser, PHONE) as page:
        await page.goto(demo[0])
        await page.get_by_role("radio", name="Beatriz").check()
        await say(page, "Oi")
        await page.reload()
        await expect(page.get_by_role("radio", name="Beatriz")).to_be_checked()
        await expect(bubbles(page, "customer")).to_have_text(["Oi"])
        await expect(page.locator(".noted")).to_contain_text("Beatriz Lima")
        assert await page.evaluate("document.documentElement.scrollWidth") == 390
        assert await accessibility_faults(page) == []
