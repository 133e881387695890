"""CPU that Trip spends on one relayed message, with the simulator in another process."""

import asyncio
import multiprocessing
import time
from contextlib import aclosing
from dataclasses import replace

import uvloop

from orchestrator.clock import Clock
from orchestrator.demo.agentforce import Reply, Simulator
from orchestrator.demo.hosting import hosted
from orchestrator.specialists.agentforce.case import CaseBuilder
from orchestrator.specialists.agentforce.client import Agentforce
from orchestrator.specialists.agentforce.context import context_message
from orchestrator.specialists.agentforce.settings import AgentforceSettings
from states.handoff import Session
from tests.support.agentforce import BALLOON

MESSAGES = 3000


async def simulate(pipe):
    simulator = Simulator()
    simulator.script("message", Reply(texts=["Anotado! Mais alguma coisa?"], times=2 * MESSAGES))
    async with hosted(simulator.app) as url:
        pipe.send(simulator.environ(url))
        await asyncio.to_thread(pipe.recv)


def serve(pipe):
    uvloop.run(simulate(pipe))


async def relay(settings, customers):
    async def talk(session):
        for sequence in range(1, 1 + MESSAGES // customers):
            await client.forward(replace(session, sequence=sequence), "Prefiro de manhã cedo")

    async with aclosing(Agentforce(settings, Clock(), "iFriend")) as client:
        ids = await asyncio.gather(*(client.open(BALLOON) for _ in range(customers)))
        start = time.process_time()
        await asyncio.gather(*(talk(Session(BALLOON.key, session_id)) for session_id in ids))
        return (time.process_time() - start) / MESSAGES


def main():
    pipe, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=serve, args=(theirs,), daemon=True)
    process.start()
    settings = AgentforceSettings.load(pipe.recv())
    for customers in (1, 500):
        seconds = uvloop.run(relay(settings, customers))
        print(f"Agent API message, {customers} in flight: {seconds * 1e6:.0f} µs CPU")
    pipe.send("stop")
    process.join()

    builder = CaseBuilder(settings, "iFriend")
    start = time.process_time()
    for _ in range(1000):
        builder.payload(BALLOON)
        context_message(BALLOON, "iFriend", settings.case_variable)
    print(f"Case and context message: {(time.process_time() - start) * 1000:.0f} µs CPU")


if __name__ == "__main__":
    main()
