"""CPU per message through the remote agent's and the desk's clients, early and late in a relay."""

import asyncio
import time
from contextlib import aclosing

from orchestrator.app import pick_specialists
from orchestrator.clock import Clock
from orchestrator.demo.chatwoot import Desk
from orchestrator.demo.hosting import hosted
from orchestrator.demo.remote_agent import SdkAgent
from states.handoff import Line
from tests.support.core import WHATSAPP
from tests.support.remote_agent import Relay

MESSAGES = 200
ROUNDS = 4


async def measure(kind, environ):
    """Runs in its own thread, so that the stand-in's time is not counted."""
    environ |= {"TRIP_SPECIALIST": kind, "TRIP_WHATSAPP_NUMBER": WHATSAPP}
    async with aclosing(pick_specialists(environ, Clock())[Line.FIRST]) as client:
        relay = Relay(client)
        await relay.begin()
        costs = []
        for text in ["Pode ser de manhã?"] * ROUNDS + ["Um *roteiro* longo. " * 200]:
            started = time.thread_time()
            for _ in range(MESSAGES):
                await relay.say(text)
            costs.append((time.thread_time() - started) / MESSAGES * 1e6)
    print(
        f"{kind}: {costs[0]:.0f} µs at first, {costs[-2]:.0f} µs by message {ROUNDS * MESSAGES}, "
        f"{costs[-1]:.0f} µs for 4,000 characters"
    )


async def main():
    agent = SdkAgent()
    agent.script({"texts": ["Anotado."], "times": 10_000})
    for kind, server in (("a2a", agent), ("chatwoot", Desk())):
        async with hosted(server.app) as url:
            await asyncio.to_thread(asyncio.run, measure(kind, server.environ(url)))


if __name__ == "__main__":
    asyncio.run(main())
