"""A site of another origin that embeds the widget, with a network that a test can break."""

import asyncio
import json
import time
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from html import escape
from urllib.parse import urlencode, urlsplit

import jwt
from playwright.async_api import expect
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Route

from orchestrator.app import assemble, web_app
from orchestrator.demo.hosting import hosted
from tests.support.core import environ_for, simulated_org

SECRET = "a-secret-that-only-these-tests-sign-with"
# A careless style sheet, which must not reach the widget.
_HOST_STYLE = "html{font-size:6px} body{color:#111;font-size:16px} trip-chat,button,p{display:none}"


def token(user, name, seconds=600):
    claims = {"sub": user, "name": name, "exp": int(time.time()) + seconds}
    return jwt.encode(claims, SECRET)


class Network:
    """A TCP relay between the browser and Trip."""

    def __init__(self, port):
        self.port = port
        self.down = False
        self.blocks_websockets = False
        self.loses_answers = False
        self.requests = bytearray()  # all that the browser has sent
        self._writers = set()

    def cut(self):
        for writer in self._writers:
            writer.transport.abort()
        self._writers.clear()

    async def relay(self, browser_reader, browser):
        self._writers.add(browser)
        if self.down:
            browser.transport.abort()
            return
        trip_reader, trip = await asyncio.open_connection("127.0.0.1", self.port)
        self._writers.add(trip)
        await asyncio.gather(
            self._copy(browser_reader, trip, upstream=True),
            self._copy(trip_reader, browser, upstream=False),
        )

    async def _copy(self, reader, writer, upstream):
        with suppress(ConnectionError):
            while data := await reader.read(1 << 16):
                if upstream:
                    self.requests += data
                if self.blocks_websockets and b"Upgrade: websocket" in data:
                    break
                if upstream or not self.loses_answers:
                    writer.write(data)
        writer.close()


@dataclass
class Site:
    url: str
    trip_url: str
    core: object
    simulator: object
    network: Network

    def page(self, **attributes):
        """The address of a page whose script tag has these `data-` attributes."""
        return f"{self.url}/?{urlencode(attributes)}"

    async def stored(self, page):
        """The page's conversation as the database has it: its record and its messages."""
        id = await page.evaluate("window.conversation")
        record = await self.core.runner.find(id)
        frames = await self.core.store.messages(id, 1, record.last_offset)
        return record, [json.loads(frame.text) for frame in frames]


@asynccontextmanager
async def embedding_site(directory, **settings):
    async def host_page(request):
        data = "".join(f' data-{k}="{escape(v)}"' for k, v in request.query_params.items())
        # The sources that the manual asks a site to allow, and nonces for the page's own code.
        policy = (
            f"default-src 'none'; style-src 'nonce-own'; script-src 'nonce-own' {trip_url}; "
            f"connect-src {trip_url} {trip_url.replace('http', 'ws')}; "
            "require-trusted-types-for 'script'"
        )
        return HTMLResponse(
            f'<!doctype html><html lang="pt-BR"><title>Loja</title>'
            f'<style nonce="own">{_HOST_STYLE}</style>'
            '<meta name="viewport" content="width=device-width"><main><h1>Loja</h1></main>'
            '<script nonce="own">'
            'document.addEventListener("trip:update", (e) => conversation = e.detail.conversation)'
            f'</script><script src="{trip_url}/widget.js"{data}></script>',
            headers={"Content-Security-Policy": policy},
        )

    async with (
        hosted(Starlette(routes=[Route("/", host_page)])) as url,
        simulated_org() as (simulator, org),
    ):
        usual = {"TRIP_ALLOWED_ORIGINS": url, "TRIP_JWT_SECRET": SECRET}
        core = assemble(environ_for(directory, **org | usual | settings))
        async with hosted(web_app(core)) as direct:
            network = Network(urlsplit(direct).port)
            relay = await asyncio.start_server(network.relay, "127.0.0.1", 0)
            trip_url = f"http://127.0.0.1:{relay.sockets[0].getsockname()[1]}"
            try:
                yield Site(url, trip_url, core, simulator, network)
            finally:
                relay.close()
                network.cut()


def control(page, name):
    return page.locator("trip-chat").get_by_role("button", name=name, exact=True)


def field(page):
    return page.get_by_role("textbox", name="Sua mensagem")


def bubbles(page, author=""):
    """The stored messages on the screen, without the greeting or what is still on its way."""
    return page.locator(f"[data-offset]{author and '.' + author} .bubble")


async def open_chat(page, url):
    await page.goto(url)
    await control(page, "Abrir o chat").click()
    await expect(page.get_by_role("log")).to_contain_text("Eu sou o Trip")


async def write(page, text):
    await field(page).fill(text)
    await field(page).press("Enter")


async def answered(page):
    await expect(page.locator(".waiting")).to_be_empty()


async def say(page, *texts):
    for text in texts:
        await write(page, text)
        await answered(page)
