"""A turn over SSE beside one over the websocket, and what reading a frame costs at its worst."""

import asyncio
import json
import multiprocessing
import socket
import statistics
import tempfile
import time
import timeit
from contextlib import AsyncExitStack, suppress

import psutil

from orchestrator.app import assemble, web_app
from orchestrator.card_numbers import mask_card_numbers
from orchestrator.channels.webchat.frames import read_frame
from orchestrator.channels.webchat.refusals import Refusal
from orchestrator.server import Server
from tests.support.core import environ_for
from tests.support.webchat import joined

CUSTOMERS, TURNS, IDLE = 20, 50, 400


def serve(directory, pipe):
    core = assemble(environ_for(directory, TRIP_RATE_LIMITS="false"))
    listener = socket.create_server(("127.0.0.1", 0))
    pipe.send(f"http://127.0.0.1:{listener.getsockname()[1]}")
    Server(core, web_app(core), "127.0.0.1", 0).run([listener])


async def customer(url, channel, waits):
    async with joined(url, channel) as chat:
        for _ in range(TURNS):
            started = time.perf_counter()
            assert (await chat.say("Bom dia"))[-1]["type"] == "turn"
            waits.append(time.perf_counter() - started)


async def measure(url, channel, server):
    await customer(url, channel, [])
    waits, cpu = [], sum(server.cpu_times()[:2])
    await asyncio.gather(*[customer(url, channel, waits) for _ in range(CUSTOMERS)])
    cpu = sum(server.cpu_times()[:2]) - cpu
    memory = server.memory_info().rss
    async with AsyncExitStack() as stack:
        for _ in range(IDLE):
            await stack.enter_async_context(joined(url, channel))
        memory = server.memory_info().rss - memory
    print(
        f"{channel}: {cpu / len(waits) * 1e6:.0f} µs of server CPU a turn, "
        f"median {statistics.median(waits) * 1e3:.1f} ms with {CUSTOMERS} at once, "
        f"{memory / IDLE / 1024:.0f} KB an idle customer"
    )


def channel_figures(channel):
    with tempfile.TemporaryDirectory() as directory:
        ours, theirs = multiprocessing.Pipe()
        server = multiprocessing.Process(target=serve, args=(directory, theirs), daemon=True)
        server.start()
        theirs.close()
        asyncio.run(measure(ours.recv(), channel, psutil.Process(server.pid)))
        server.terminate()
        server.join()


def microseconds(function, text):
    def once():
        with suppress(Refusal):
            function(text)

    return min(timeit.repeat(once, number=5, repeat=5)) / 5 * 1e6


def frame(text, **more):
    return json.dumps({"type": "message", "id": "a1", "text": text} | more)


def parsing_figures():
    usual = "Ana, ana@example.com, 11 99999-0000, CNPJ 11.222.333/0001-81"
    frames = [frame("😀" * 4000), frame("a", x=[[]] * 16_000), "[" * 65_000, '"id":"' * 170_000]
    pieces = (
        "4",
        "4 ",
        "4111 ",
        "4000 ",
        "4111111111111111 ",
        "cartão 4000 4000 4000 4000 ",
        "cvv",
    )
    for name, function, ordinary, hard in (
        ("reading a frame", read_frame, frame(usual), frames),
        ("masking cards", mask_card_numbers, usual, [(piece * 4000)[:4000] for piece in pieces]),
    ):
        worst = max(microseconds(function, text) for text in hard)
        print(f"{name}: {microseconds(function, ordinary):.1f} µs, {worst / 1e3:.1f} ms at worst")


if __name__ == "__main__":
    channel_figures("webchat")
    channel_figures("sse")
    parsing_figures()
