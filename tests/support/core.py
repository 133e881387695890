"""The real core and a simulated org, driven in-process."""

import json
from contextlib import asynccontextmanager
from datetime import datetime
from importlib.resources import files
from itertools import count

from orchestrator.app import Parts, assemble
from orchestrator.clock import LOCAL_ZONE, ManualClock
from orchestrator.demo.agentforce import Simulator
from orchestrator.demo.hosting import hosted
from states.conversation import Channel
from states.events import Action, ButtonPressed, CustomerWrote
from states.step import begin

START = datetime(2026, 3, 2, 10, tzinfo=LOCAL_ZONE)
SAMPLES = files("orchestrator.demo") / "data"
WHATSAPP = "5511900000000"
M1_DIALOGUE = (
    "Passeio de balão na Capadócia em maio, 2 pessoas",
    "Sim",
    "Não tenho",
    "Agência — Ana, ana@viajebem.com.br, 11 99999-0000, Viaje Bem, CNPJ 11.222.333/0001-81",
    "10/05, 2 adultos",
    "Passagens sim, hotel ainda não",
)

_ids = count(1)


def environ_for(directory, **more):
    return {
        "TRIP_DATABASE_URL": f"sqlite:///{directory}/trip.db",
        "TRIP_CATALOG": str(SAMPLES / "catalog.csv"),
        "TRIP_ACCOUNTS": str(SAMPLES / "accounts.csv"),
        "TRIP_WHATSAPP_NUMBER": WHATSAPP,
    } | more


@asynccontextmanager
async def simulated_org():
    """Yield the simulator and the variables that point Trip at it."""
    simulator = Simulator()
    async with hosted(simulator.app) as url:
        yield simulator, simulator.environ(url)


@asynccontextmanager
async def running_core(environ, **parts):
    core = assemble(environ, Parts(**{"clock": ManualClock(START)} | parts))
    async with core.running():
        yield core


class Chat:
    def __init__(self, core, conversation_id, feed):
        self.core, self.id, self.feed = core, conversation_id, feed
        self.frames = []
        self._batches = aiter(feed)

    async def send(self, event, input_id=None):
        """The frames up to and including this input's `turn`."""
        input_id = input_id or f"i{next(_ids)}"
        start = len(self.frames)
        await self.core.runner.submit(self.id, input_id, event, sender=self.feed)
        while not any(f["type"] == "turn" and f["id"] == input_id for f in self.frames[start:]):
            self.frames += [json.loads(frame.text) for frame in await anext(self._batches)]
        return self.frames[start:]

    async def say(self, *texts):
        for text in texts:
            frames = await self.send(CustomerWrote(text))
        return frames

    async def press(self, action, value=""):
        return await self.send(ButtonPressed(Action(action), value))


@asynccontextmanager
async def chat_with(core, conversation_id="c1", channel=Channel.WEBCHAT, after=None, **who):
    await core.runner.create(begin(conversation_id, channel, **who))
    async with core.runner.watch(conversation_id, after) as (_, feed):
        yield Chat(core, conversation_id, feed)
