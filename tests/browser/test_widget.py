import asyncio
import html
import json
import re

import pytest
import pytest_asyncio
from playwright.async_api import expect

from orchestrator.channels.webchat.refusals import Refusal
from tests.support.browser import PHONE, accessibility_faults, visitor
from tests.support.core import M1_DIALOGUE
from tests.support.widget import (
    answered,
    bubbles,
    control,
    embedding_site,
    field,
    open_chat,
    say,
    token,
    write,
)

pytestmark = [pytest.mark.browser, pytest.mark.asyncio(loop_scope="module")]

TO_THE_SPECIALIST = (
    "Quero falar com um atendente",
    "Não tenho",
    "Pessoal",
    "Ana Souza, ana@example.com, 11 99999-0000",
)
MARKUP = '<img src=x onerror="hacked=1"><a href="javascript:hacked=1">x</a> javascript:hacked=1'


@pytest_asyncio.fixture(loop_scope="module")
async def site(tmp_path):
    async with embedding_site(tmp_path) as site:
        yield site


async def shows_each_message_once(page, site):
    _, messages = await site.stored(page)
    await expect(bubbles(page)).to_have_text([message["text"] for message in messages])
    await expect(page.locator(".bubble")).to_have_count(len(messages) + 1)  # and the greeting
    return [message["text"] for message in messages if message["author"] == "customer"]


@pytest.mark.parametrize("channel", ["webchat", "sse"])
async def test_m1_survives_dropped_connections_and_reloads(page, site, channel):
    network = site.network
    network.blocks_websockets = channel == "sse"
    await open_chat(page, site.page())
    await say(page, M1_DIALOGUE[0])

    # The input arrives, but its ack and its answer never do.
    network.loses_answers = True
    await write(page, M1_DIALOGUE[1])
    while len((await site.stored(page))[1]) < 4:  # noqa: ASYNC110
        await asyncio.sleep(0.02)
    network.cut()
    network.loses_answers = False
    await answered(page)

    # The input never arrives, and the page is reloaded with it unsent.
    network.down = True
    network.cut()
    await write(page, M1_DIALOGUE[2])
    await expect(page.get_by_text("Sem conexão")).to_be_visible()
    await page.goto("about:blank")
    network.down = False
    await page.goto(site.page())
    await expect(bubbles(page, "customer")).to_have_count(3)

    # Typed faster than it is answered.
    for text in M1_DIALOGUE[3:]:
        await write(page, text)
    await expect(bubbles(page, "specialist")).to_contain_text("Olá, Ana!")
    await page.reload()
    await expect(control(page, "Encerrar")).to_be_visible()
    await say(page, "De manhã", "Sim")
    await expect(control(page, "Encerrar")).to_be_hidden()

    assert await shows_each_message_once(page, site) == [*M1_DIALOGUE, "De manhã", "Sim"]
    record, _ = await site.stored(page)
    assert record.conversation.channel == channel
    (case,) = site.simulator.cases.records.values()
    assert (case["Destino__c"], case["CNPJ__c"]) == ("Capadócia", "11222333000181")
    assert not re.search(rb"(GET|POST) \S*\?", network.requests)


async def test_nothing_connects_until_the_chat_is_opened_and_the_keyboard_can_do_it(page, site):
    await page.goto(site.page(), wait_until="networkidle")
    assert re.findall(rb"(?:GET|POST) (\S+)", site.network.requests) == [b"/widget.js"]
    assert await accessibility_faults(page) == []

    await page.keyboard.press("Tab")
    await page.keyboard.press("Enter")
    await expect(field(page)).to_be_focused()
    await page.keyboard.type("Passeio de balão em Roma\n")
    await control(page, "Agora não").press("Enter")
    await answered(page)  # a reply that came after closing would rename the button
    await expect(field(page)).to_be_focused()
    await page.keyboard.press("Escape")
    await expect(control(page, "Abrir o chat")).to_be_focused()
    await expect(field(page)).to_be_hidden()


async def test_old_quick_replies_go_but_cards_stay_usable(page, site):
    await open_chat(page, site.page())
    await say(page, "Passeio de balão em Lisboa")
    await control(page, "Agora não").click()
    await answered(page)
    await expect(control(page, "Sim, quero")).to_have_count(0)

    card = page.locator(".card").first
    name = await card.locator(".name").inner_text()
    await card.get_by_role("button").click()
    await expect(bubbles(page, "trip").last).to_contain_text(f"1. {name}")
    await page.get_by_text("O que o Trip anotou").click()
    await expect(page.get_by_role("definition").filter(has_text="Lisboa")).to_be_visible()


@pytest.mark.parametrize("colour", ["#ffe600", "gray", "no-such-colour"])
async def test_any_brand_colour_passes_axe(page, site, colour):
    await open_chat(page, site.page(color=colour, brand="Rota & Mar"))
    await say(page, "Passeio de balão em Lisboa")
    await page.get_by_text("O que o Trip anotou").click()
    await expect(page.get_by_role("dialog", name="Chat Rota & Mar")).to_be_visible()
    shown = {"#ffe600": "255, 230, 0", "gray": "128, 128, 128"}.get(colour, "11, 107, 99")
    await expect(page.locator(".header")).to_have_css("background-color", f"rgb({shown})")
    assert await accessibility_faults(page) == []


async def test_on_a_phone_it_fills_the_screen_and_the_relay_can_be_ended(browser, site):
    async with visitor(browser, PHONE) as page:
        await open_chat(page, site.page())
        box = await page.get_by_role("dialog").bounding_box()
        assert box == {"x": 0, "y": 0} | PHONE["viewport"]
        await say(page, *TO_THE_SPECIALIST)
        await expect(page.get_by_role("heading", name="Especialista")).to_be_visible()

        file = {"name": "passaporte.pdf", "mimeType": "application/pdf", "buffer": b"its bytes"}
        async with page.expect_file_chooser() as chooser:
            await control(page, "Anexar arquivo").click()
        await (await chooser.value).set_files(file)
        await expect(bubbles(page, "specialist")).to_have_count(2)
        await expect(page.get_by_text("mas não o conteúdo")).to_be_visible()
        (session,) = site.simulator.sessions.values()
        assert "(passaporte.pdf, application/pdf)" in session.messages[-1].text
        assert await accessibility_faults(page) == []

        await control(page, "Encerrar").click()
        await expect(page.get_by_role("heading", name="Trip")).to_be_visible()
        assert session.end_reason == "UserRequest"


async def test_on_a_small_phone_an_offer_and_its_answers_are_both_in_view(browser, site):
    async with visitor(browser, PHONE | {"viewport": {"width": 320, "height": 568}}) as page:
        await open_chat(page, site.page())
        await say(page, "Passeio de balão em Lisboa")
        await expect(bubbles(page, "trip")).to_be_in_viewport(ratio=1)
        await expect(control(page, "Sim, quero")).to_be_in_viewport(ratio=1)


async def test_markup_and_script_links_stay_text(page, tmp_path):
    catalog = tmp_path / "catalog.csv"
    cell = f"<p>{html.escape(MARKUP)}</p>"  # a cell's own HTML is read as text
    catalog.write_text(
        "id,name,destination,description,url,image\n"
        f'1,"Passeio {cell}",Roma,"{cell}",javascript:hacked=1,javascript:hacked=1\n'
    )
    async with embedding_site(tmp_path, TRIP_CATALOG=str(catalog), TRIP_BRAND=MARKUP) as site:
        site.simulator.script("message", f"{MARKUP} Veja (https://example.com/a?b=1).")
        await open_chat(page, site.page())
        await say(page, "Passeio em Roma", *TO_THE_SPECIALIST, MARKUP)

        await expect(page.locator(".card .description")).to_have_text(MARKUP)
        await expect(bubbles(page, "specialist").first).to_contain_text(MARKUP)
        await expect(bubbles(page, "customer").last).to_have_text(MARKUP)
        await expect(page.locator("trip-chat img")).to_have_count(0)
        link = page.locator("trip-chat a")
        await expect(link).to_have_attribute("href", "https://example.com/a?b=1")
        await expect(link).to_have_attribute("rel", "noopener noreferrer")
        assert await page.evaluate("window.hacked") is None


async def test_only_web_addresses_from_the_server_become_links(page, site):
    addresses = ["javascript:hacked=1", " JaVa\tScript:hacked=1", "data:text/html,x", "/p/1.pdf"]

    def serve(socket):
        socket.send('{"type":"welcome","resume":"r","offset":0,"greeting":"Oi","limits":{}}')
        for offset, url in enumerate(addresses, 1):
            card = {"name": "cartão", "url": url, "price_text": ""}
            extras = {"link": {"url": url, "label": "link"}, "cards": [card]}
            frame = {"type": "message", "offset": offset, "author": "trip", "text": "t"} | extras
            socket.send(json.dumps(frame))

    await page.route_web_socket("**/ws", serve)
    await page.goto(site.page())
    await control(page, "Abrir o chat").click()
    await expect(bubbles(page)).to_have_count(len(addresses))
    links = await page.locator("trip-chat a").evaluate_all("all => all.map((a) => a.href)")
    assert links == [f"{site.trip_url}/p/1.pdf"] * 2


async def test_two_tabs_stay_in_step_into_a_new_conversation(page, site):
    await open_chat(page, site.page())
    await say(page, "Oi")
    other = await page.context.new_page()
    await open_chat(other, site.page())
    await say(other, *TO_THE_SPECIALIST)
    for tab in (page, other):
        assert await shows_each_message_once(tab, site) == ["Oi", *TO_THE_SPECIALIST]

    await control(page, "Nova conversa").click()
    await control(page, "Começar").click()
    await say(page, "Passeio em Roma")
    for tab in (page, other):
        await expect(bubbles(tab, "customer")).to_have_text(["Passeio em Roma"])
    (session,) = site.simulator.sessions.values()
    assert session.end_reason == "UserRequest"


@pytest.mark.parametrize("transport", ["auto", "sse"])
async def test_a_login_keeps_the_conversation_but_no_one_else_gets_it(page, site, transport):
    ana, rui = token("1", "Ana Souza"), token("2", "Rui Lima")
    await open_chat(page, site.page(transport=transport))
    await say(page, "Oi")
    await page.evaluate("jwt => TripChat.login(jwt)", ana)
    await expect(page.locator(".noted")).to_contain_text("Ana Souza")
    await page.goto(site.page(transport=transport, jwt=ana))
    await expect(bubbles(page, "customer")).to_have_text(["Oi"])
    assert ana not in await page.evaluate("JSON.stringify([localStorage, sessionStorage])")

    await open_chat(page, site.page(transport=transport, jwt=rui))
    await say(page, "Bom dia")
    await expect(bubbles(page, "customer")).to_have_text(["Bom dia"])

    await page.evaluate("TripChat.logout()")
    await say(page, "Boa noite")
    await expect(bubbles(page, "customer")).to_have_text(["Boa noite"])
    assert (await site.stored(page))[0].conversation.login is None


async def test_logging_out_in_one_tab_clears_the_other(page, site):
    url = site.page(jwt=token("1", "Ana Souza"))
    await open_chat(page, url)
    await say(page, "Oi")
    other = await page.context.new_page()
    await open_chat(other, url)
    await other.evaluate("TripChat.logout()")
    await expect(page.get_by_text("Seu login mudou em outra aba")).to_be_visible()
    await expect(bubbles(page)).to_have_count(0)


async def test_an_expired_login_is_explained_and_what_was_typed_is_kept(page, site):
    await page.goto(site.page(jwt=token("1", "Ana Souza", seconds=-3600)))
    await control(page, "Abrir o chat").click()
    await write(page, "Oi")
    await control(page, "Continuar sem login").click()
    await expect(bubbles(page, "customer")).to_have_text(["Oi"])


@pytest.mark.parametrize("transport", ["auto", "sse"])
async def test_a_conversation_that_is_gone_starts_afresh(page, site, transport):
    await open_chat(page, site.page(transport=transport))
    await say(page, "Oi")
    await page.evaluate(
        "key => localStorage[key] = JSON.stringify({resume: 'gone.gone'})", f"trip:{site.trip_url}/"
    )
    await page.reload()
    await expect(page.get_by_text("comecei uma nova")).to_be_visible()
    await say(page, "Bom dia")
    await expect(bubbles(page, "customer")).to_have_text(["Bom dia"])


async def test_it_works_where_storage_is_blocked(page, site):
    await page.add_init_script(
        "for (const name of ['localStorage', 'sessionStorage'])"
        " Object.defineProperty(window, name, { get() { throw new Error('blocked') } })"
    )
    await open_chat(page, site.page())
    await say(page, "Oi")
    site.network.cut()
    await say(page, "Bom dia")
    assert await shows_each_message_once(page, site) == ["Oi", "Bom dia"]


async def test_a_message_past_the_limit_stays_in_the_field(page, site):
    await open_chat(page, site.page())
    await write(page, "é" * 4001)
    await expect(page.get_by_text("o limite é 4.000")).to_be_visible()
    await expect(field(page)).to_have_value("é" * 4001)
    await say(page, "🎈" * 4000)
    await expect(bubbles(page, "customer")).to_have_text(["🎈" * 4000])


async def test_the_repeat_of_an_old_turn_does_not_bring_its_state_back(page, site):
    await open_chat(page, site.page())
    await say(page, *TO_THE_SPECIALIST)
    await control(page, "Encerrar").click()
    await answered(page)
    _, messages = await site.stored(page)
    (old,) = (message for message in messages if message["text"] == TO_THE_SPECIALIST[-1])
    # As a tab leaves it when it is closed before the turn ends.
    await page.evaluate(
        "([key, input]) => localStorage[key] ="
        " JSON.stringify({...JSON.parse(localStorage[key]), outbox: [input]})",
        [f"trip:{site.trip_url}/", {"frame": old, "text": old["text"]}],
    )
    await page.reload()
    await expect(bubbles(page)).to_have_count(len(messages))
    await answered(page)
    await expect(page.get_by_role("heading", name="Trip")).to_be_visible()


async def test_a_websocket_that_stays_silent_gives_way_to_sse(page, site):
    await page.clock.install()
    await page.route_web_socket("**/ws", lambda socket: None)
    await page.goto(site.page())
    await control(page, "Abrir o chat").click()
    await write(page, "Oi")
    await page.clock.fast_forward(5000)
    await expect(bubbles(page, "customer")).to_have_text(["Oi"])
    assert (await site.stored(page))[0].conversation.channel == "sse"


async def test_refused_inputs_are_sent_again_by_themselves_or_on_request(page, site):
    refusals = ["unavailable", "rate_limited"]

    def refuse_twice(socket):
        server = socket.connect_to_server()

        def on_frame(text):
            if (id := json.loads(text).get("id")) and refusals:
                error = {"type": "error", "code": refusals.pop(0), "message": "Calma.", "id": id}
                socket.send(json.dumps(error))
            else:
                server.send(text)

        socket.on_message(on_frame)

    await page.route_web_socket("**/ws", refuse_twice)
    await open_chat(page, site.page())
    await write(page, "Oi")
    await expect(page.get_by_role("alert")).to_contain_text("Não enviada. Calma.")
    await control(page, "Tentar de novo").click()
    await answered(page)
    assert await shows_each_message_once(page, site) == ["Oi"]


@pytest.mark.parametrize("blocks_websockets", [False, True])
async def test_a_site_that_is_not_allowed_is_told_so(page, tmp_path, blocks_websockets):
    async with embedding_site(tmp_path, TRIP_ALLOWED_ORIGINS="") as site:
        site.network.blocks_websockets = blocks_websockets
        await page.goto(site.page())
        await control(page, "Abrir o chat").click()
        await expect(page.locator(".warning")).to_have_text(Refusal("origin", "foreign").message)


async def test_a_long_answer_is_shown_from_its_start_and_counted_while_closed(page, site):
    site.simulator.script("message", "Olá", "linha\n" * 80)
    await open_chat(page, site.page())
    await say(page, *TO_THE_SPECIALIST)
    await page.evaluate("TripChat.close(); TripChat.send('E o roteiro?')")
    await control(page, "Abrir o chat, mensagens novas: 1").click()
    await expect(page.locator(".specialist .author").last).to_be_in_viewport()


async def test_the_chat_page_works_under_its_own_policy(page, site):
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    await page.goto(site.trip_url)
    await say(page, "Passeio em Roma")
    await expect(page.locator(".card").first).to_be_visible()
    assert complaints == []
    assert await accessibility_faults(page) == []
