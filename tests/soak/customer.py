"""A customer on a bad connection, who follows the protocol and notes all that it is told."""

import asyncio
import json
import time

from websockets.exceptions import WebSocketException

from states.events import CustomerWrote
from tests.support.journeys import JOURNEYS
from tests.support.webchat import Closed, Refused, joined, token

RELAY_MESSAGES = 8


class Hangup(Exception):
    pass


def _frame(sent):
    if isinstance(sent, CustomerWrote):
        return {"type": "message", "text": sent.text}
    return {"type": "action", "action": sent.action, "value": sent.value}


def _token(login):
    expiry = int(time.time()) + 3600
    return token(login.subject, exp=expiry, name=login.name, email=login.email, roles=login.roles)


class Customer:
    def __init__(self, number, url, random, think_seconds):
        self._url, self._random, self._think_seconds = url, random, think_seconds
        login, inputs = JOURNEYS[random.choice(list(JOURNEYS))]
        self._hello = {"jwt": _token(login)} if login else {}
        self._relay_starts = len(inputs)
        self.relay_texts = [f"recado {number}-{n}" for n in range(RELAY_MESSAGES)]
        goodbye = ["encerrar"] if random.random() < 0.7 else []  # the others just leave
        self._inputs = [*inputs, *map(CustomerWrote, self.relay_texts + goodbye)]
        self.id = self._state = None
        self.acked, self.seen, self._finished = [], [], set()
        self._unsure = False  # an input has been sent, and not acknowledged
        self.connections = self.stalls = 0

    async def run(self):
        await self._with_reconnections(self._converse)

    async def read_the_rest(self):
        async def read(client):
            while len(self.seen) < client.welcome["offset"]:
                await self._receive(client)

        await self._with_reconnections(read)

    async def _with_reconnections(self, work):
        while True:
            after = self.seen[-1]["offset"] if self.seen else 0
            try:
                async with joined(self._url, after=after, **self._hello) as client:
                    self.connections += 1
                    self.id, self._hello["resume"] = client.id, client.resume
                    return await work(client)
            except Refused as refusal:
                assert refusal.code == "unavailable", refusal.frame
            except TimeoutError:
                self.stalls += 1
            except (Hangup, Closed, OSError, WebSocketException):
                pass
            await asyncio.sleep(self._random.uniform(0, 1))

    async def _converse(self, client):
        if self.acked and self.acked[-1] not in self._finished:
            await self._send(client, len(self.acked) - 1)  # a repeat, to learn how its turn ended
        while True:
            number = len(self.acked)
            in_a_hurry = number > self._relay_starts and self._random.random() < 0.4
            if not (self._unsure or (in_a_hurry and number < len(self._inputs))):
                while self.acked and self.acked[-1] not in self._finished:
                    await self._receive(client)
                if number == len(self._inputs) or self._state in ("ended", "fallback_whatsapp"):
                    return
                await asyncio.sleep(self._random.uniform(0, 2 * self._think_seconds))
            self._unsure = True
            await self._send(client, number)
            self._maybe_hang_up(client)
            while len(self.acked) == number:
                await self._receive(client)
            self._maybe_hang_up(client)

    def _maybe_hang_up(self, client):
        if self._random.random() < 0.06:
            client.socket.transport.abort()
            raise Hangup

    async def _send(self, client, number):
        await client.send_raw(json.dumps(_frame(self._inputs[number]) | {"id": str(number)}))

    async def _receive(self, client):
        frame = await client.receive()
        match frame["type"]:
            case "message":
                self.seen.append(frame)
            case "ack" if frame["id"] not in self.acked:
                self.acked.append(frame["id"])
                self._unsure = False
            case "turn":
                self._finished.add(frame["id"])
                self._state = frame["state"]
            case "error":
                raise Refused(frame)
