import json

import pytest
from playwright.async_api import expect

from tests.support.browser import PHONE, accessibility_faults, visitor
from tests.support.widget import bubbles, control, embedding_site

pytestmark = [pytest.mark.browser, pytest.mark.asyncio(loop_scope="module")]

SMALL_PHONE = PHONE | {"viewport": {"width": 320, "height": 568}}
MARKUP = '<img src=x onerror="hacked=1"><b>x</b>'
QUESTION = "Posso cancelar ou mudar a data de um passeio que já paguei, se o meu voo for remarcado?"
CARD = {
    "name": "Aula de culinária baiana",
    "price_text": "R$ 238,00 por pessoa",
    "full_price_text": "",
    "facts": [],
    "actions": [{"action": "add", "value": "1", "label": "Adicionar"}],
}


async def show(page, site, **fields):
    def serve(socket):
        socket.send('{"type":"welcome","resume":"r","offset":0,"greeting":"Oi","limits":{}}')
        frame = {"type": "message", "offset": 1, "author": "trip", "text": "Veja."}
        socket.send(json.dumps(frame | fields))

    await page.route_web_socket("**/ws", serve)
    await page.goto(site.page())
    await control(page, "Abrir o chat").click()
    await expect(bubbles(page)).to_have_count(1)


async def test_a_card_shows_its_facts_and_its_sale_as_text(page, tmp_path):
    facts = [{"label": "Duração", "value": "4 horas"}, {"label": MARKUP, "value": MARKUP}]
    async with embedding_site(tmp_path) as site:
        await show(page, site, cards=[CARD | {"facts": facts, "full_price_text": "R$ 280"}, CARD])
        sale, plain = await page.locator(".card").all()
        await expect(sale.get_by_role("term")).to_have_text(["Duração", MARKUP])
        await expect(sale.get_by_role("definition")).to_have_text(["4 horas", MARKUP])
        await expect(sale.locator("s")).to_have_text("De R$ 280")
        await expect(sale.locator(".price")).to_have_text("De R$ 280 por R$ 238,00 por pessoa")
        await expect(plain).to_contain_text("Aula de culinária baianaR$ 238,00 por pessoa")
        await expect(page.locator("trip-chat img")).to_have_count(0)
        assert await accessibility_faults(page) == []


async def test_long_labels_and_cells_fit_a_small_phone_and_cover_nothing(browser, tmp_path):
    labels = [QUESTION, "W" * 60]
    async with embedding_site(tmp_path) as site, visitor(browser, SMALL_PHONE) as page:
        await show(
            page,
            site,
            text="Primeira linha\nSegunda linha",
            cards=[CARD | {"facts": [{"label": "Horários", "value": "9h, " * 200}] * 4}],
            link={"url": "https://example.com/p", "label": "W" * 60},
            actions=[{"action": "more", "value": "", "label": label} for label in labels],
        )
        log = page.locator(".log")
        assert await log.evaluate("log => log.scrollWidth <= log.clientWidth")
        assert (await page.locator(".card").bounding_box())["height"] < 400
        link = await page.locator(".link").bounding_box()
        assert (await control(page, QUESTION).bounding_box())["y"] > link["y"] + link["height"]
