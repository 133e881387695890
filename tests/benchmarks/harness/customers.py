"""The load: customers on websockets, who check every frame."""

import asyncio
import json
import time
from contextlib import asynccontextmanager
from itertools import count

import aiohttp

from tests.benchmarks.harness.stand_in import GOODBYE, reply_to

ASKING_FOR_A_PERSON = (
    "Quero falar com um atendente",
    "Não tenho",
    "Pessoal",
    "Beatriz Lima, bia.lima@example.com, 41 99876-5432",
)
AT_ONCE = 100
PATIENCE_SECONDS = 120
_numbers = count(1)


class Wrong(Exception):
    """A server did other work than was asked, so its figures mean nothing."""


def expect(what, got, wanted):
    if got != wanted:
        raise Wrong(f"{what}: got {got!r}, wanted {wanted!r}")


class Customer:
    def __init__(self, socket, welcome):
        self.socket, self.resume, self.state = socket, welcome["resume"], welcome.get("state")
        self.offset = self.relay_offset = welcome["offset"]
        self.transcript = []  # of the relay
        self._number, self._ids, self._sequences = next(_numbers), count(1), count(2)
        self._frames = asyncio.Queue()
        # Always reading, or the server's pings would go unanswered while the customer is idle.
        self._reader = asyncio.create_task(self._read())

    async def _read(self):
        async for message in self.socket:
            self._frames.put_nowait(message.json())
        self._frames.put_nowait({"type": "error", "code": "the socket closed"})

    async def receive(self):
        async with asyncio.timeout(PATIENCE_SECONDS):
            return await self._frames.get()

    async def _send(self, text):
        input_id = str(next(self._ids))
        await self.socket.send_str(json.dumps({"type": "message", "id": input_id, "text": text}))
        return input_id

    async def _exchange(self, text):
        input_id, frames = await self._send(text), []
        while not frames or frames[-1]["type"] not in ("turn", "error"):
            frames.append(await self.receive())
        self.state = frames[-1].get("state")
        return input_id, frames

    async def reach_the_relay(self):
        """Trip is talked into it; a peer's conversation starts there."""
        if self.state != "relaying":
            for text in ASKING_FOR_A_PERSON:
                _, frames = await self._exchange(text)
            expect("the state after the hand-off", self.state, "relaying")
            self.offset = self.relay_offset = max(frame.get("offset", 0) for frame in frames)

    def _question(self, delay):
        text = f"Somos {self._number} pessoas. Há saída no dia {len(self.transcript)} de manhã?"
        return f"[{delay}] {text}" if delay else text

    async def relay(self, delay=0):
        """One turn, and its seconds."""
        text, started = self._question(delay), time.perf_counter()
        input_id, frames = await self._exchange(text)
        seconds = time.perf_counter() - started
        reply = reply_to(next(self._sequences), text)
        wanted = [
            {"type": "ack", "id": input_id},
            {"type": "message", "offset": self.offset + 1, "author": "customer", "text": text},
            {"type": "message", "offset": self.offset + 2, "author": "specialist", "text": reply},
            {"type": "turn", "id": input_id, "state": "relaying"},
        ]
        if len(frames) != len(wanted) or not all(map(_has, frames, wanted)):
            raise Wrong(f"a turn: got {frames}, wanted {wanted}")
        self.offset += 2
        self.transcript += [text, reply]
        return seconds

    async def leave_waiting(self):
        """Send a message that the specialist will not answer in time."""
        self.transcript.append(self._question(3600))
        await self._send(self.transcript[-1])

    async def finish(self):
        _, frames = await self._exchange(GOODBYE)
        said = [frame["text"] for frame in frames if frame.get("author") == "specialist"]
        expect("the last reply", said, [reply_to(next(self._sequences), GOODBYE)])
        expect("still in the relay", self.state in ("relaying", None), False)
        await self.socket.close()


def _has(frame, fields):
    return fields.items() <= frame.items()


async def each(function, items, at_once=AT_ONCE):
    """`function` of every item, in order, with a bounded number running."""
    results, queue = {}, enumerate(items)

    async def work():
        for index, item in queue:
            results[index] = await function(item)

    await asyncio.gather(*[work() for _ in range(at_once)])
    return [results[index] for index in range(len(results))]


async def talk(customers, turns, delay=0):
    """Each sends its next message as soon as it has the reply. Gives every turn's seconds."""

    async def one(customer):
        return [await customer.relay(delay) for _ in range(turns)]

    return [wait for waits in await asyncio.gather(*map(one, customers)) for wait in waits]


async def leave(customers):
    await each(lambda customer: customer.socket.close(), customers)


class Crowd:
    def __init__(self, session):
        self._session = session

    async def hello(self, server, **fields):
        socket = await self._session.ws_connect(server.ws_url)
        await socket.send_json({"type": "hello", **fields})
        welcome = await socket.receive_json(timeout=PATIENCE_SECONDS)
        expect("the answer to hello", welcome.get("code", welcome["type"]), "welcome")
        return Customer(socket, welcome)

    async def in_the_relay(self, server):
        customer = await self.hello(server)
        await customer.reach_the_relay()
        return customer

    async def relaying(self, server, number):
        return await each(self.in_the_relay, [server] * number)

    async def check_stored(self, server, customer):
        """Resuming must give back all that the customer saw in the relay."""
        again = await self.hello(server, resume=customer.resume)
        texts = []
        while len(texts) < again.offset:
            frame = await again.receive()
            expect("an error on resuming", frame.get("code"), None)
            if frame["type"] == "message":
                texts.append(frame["text"])
        await again.socket.close()
        stored = texts[customer.relay_offset :][: len(customer.transcript)]
        expect("the stored transcript", stored, customer.transcript)


@asynccontextmanager
async def new_crowd():
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        yield Crowd(session)
