"""A served console, and real traffic for it."""

from contextlib import asynccontextmanager
from datetime import timedelta

import httpx

from states.events import CustomerWrote
from tests.support.core import M1_DIALOGUE, chat_with, environ_for, simulated_org
from tests.support.journeys import JOURNEYS, RELAYED, TRAVELLER, hand_off, sample_site
from tests.support.webchat import served

TOKEN = "a-token-for-the-console"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


class Served:
    def __init__(self, core, simulator, url, client):
        self.core, self.simulator, self.url, self.client = core, simulator, url, client

    async def talk(self, conversation_id, *inputs, login=None):
        """Ten seconds pass before each input."""
        async with chat_with(self.core, conversation_id, login=login) as chat:
            for each in inputs:
                self.core.clock.advance(timedelta(seconds=10))
                await chat.send(CustomerWrote(each) if isinstance(each, str) else each)

    async def fail_a_delivery(self, conversation_id):
        async with chat_with(self.core, conversation_id, login=TRAVELLER) as chat:
            await hand_off(chat)
            self.simulator.script("message", {"status": 500})
            await chat.say("Pode ser em julho?")

    async def fill(self):
        """Each moment to its end, two drop-outs, a refusal and a failed delivery."""
        for moment, (login, inputs) in JOURNEYS.items():
            await self.talk(moment.lower(), *inputs, *RELAYED, login=login)
        await self.talk("left-early", *M1_DIALOGUE[:2])
        await self.talk("left-late", *M1_DIALOGUE[:4], "31/02, 2 adultos")
        await self.talk("refused", "Quero falar com um atendente", "Não quero informar")
        await self.fail_a_delivery("lost")

    async def page(self, path):
        """The page, once its figures are new."""
        while True:
            response = await self.client.get(f"/console{path}", headers=BEARER)
            assert response.status_code == 200, response.text
            if not any(sign in response.text for sign in ("Counting.", "count is under way")):
                return response.text


@asynccontextmanager
async def served_console(directory, **settings):
    async with simulated_org() as (simulator, org):
        environ = environ_for(directory, TRIP_CONSOLE_TOKEN=TOKEN) | org | settings
        async with (
            served(environ, site=sample_site()) as (core, url),
            httpx.AsyncClient(base_url=url) as client,
        ):
            yield Served(core, simulator, url, client)
