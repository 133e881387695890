"""Clients for the webchat's two channels, which behave alike.

async with served(environ_for(tmp_path)) as (core, url), joined(url) as chat:
    frames = await chat.say("Oi")
"""

import asyncio
import json
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from itertools import count

import aiohttp
import jwt
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from orchestrator.app import Parts, assemble, web_app
from orchestrator.clock import ManualClock
from orchestrator.demo.hosting import hosted
from tests.support.core import START

SECRET = "a-test-secret-of-at-least-thirty-two-bytes"
PATIENCE_SECONDS = 30

_ids = count(1)


def token(sub="ana", key=SECRET, algorithm="HS256", headers=None, **claims):
    """Valid for an hour from `START`. A claim set to None is left out."""
    claims = {"sub": sub, "exp": int(START.timestamp()) + 3600} | claims
    payload = json.dumps({name: value for name, value in claims.items() if value is not None})
    return jwt.api_jws.encode(payload.encode(), key, algorithm, headers)


@asynccontextmanager
async def served(environ, **parts):
    """Yield the core and the base URL of the whole web application, on a manual clock."""
    core = assemble(environ, Parts(**{"clock": ManualClock(START)} | parts))
    async with hosted(web_app(core)) as url:
        yield core, url


class Refused(Exception):
    """The hello got an `error`."""

    def __init__(self, frame):
        super().__init__(frame["code"])
        self.frame, self.code = frame, frame["code"]


class Closed(Exception):
    """The server ended the connection."""


class Client:
    welcome = None

    def __init__(self):
        self.frames = []  # all that came after the welcome

    @property
    def id(self):
        return self.welcome["conversation"]

    @property
    def resume(self):
        return self.welcome["resume"]

    async def receive(self):
        async with asyncio.timeout(PATIENCE_SECONDS):
            self.frames.append(await self._next())
        return self.frames[-1]

    async def until(self, type, **fields):
        """The next frames, up to and including the first that matches."""
        start = len(self.frames)
        while not ({"type": type} | fields).items() <= (await self.receive()).items():
            pass
        return self.frames[start:]

    async def send(self, type, **fields):
        """The frames up to and including this input's `turn` or `error`."""
        sent = {"type": type, "id": f"w{next(_ids)}"} | fields
        start = len(self.frames)
        await self.send_raw(json.dumps(sent))
        while True:
            got = await self.receive()
            if got["type"] == "error" or (got["type"] == "turn" and got["id"] == sent["id"]):
                return self.frames[start:]

    async def say(self, *texts):
        """The frames of the last text's turn."""
        for text in texts:
            frames = await self.send("message", text=text)
        return frames

    async def press(self, action, value=""):
        return await self.send("action", action=action, value=value)


class SocketClient(Client):
    def __init__(self, socket):
        super().__init__()
        self.socket = socket

    async def send_raw(self, data):
        await self.socket.send(data)

    async def _next(self):
        try:
            return json.loads(await self.socket.recv())
        except ConnectionClosed:
            raise Closed from None

    async def greet(self, hello):
        with suppress(ConnectionClosed):  # the reason is then waiting to be read
            await self.send_raw(json.dumps(hello))
        return await self._next()


class SseClient(Client):
    """A POST's `error` is received as if it had come down the stream."""

    def __init__(self, session):
        super().__init__()
        self.session, self.stream = session, None
        self._errors = []

    async def send_raw(self, data):
        async with self.session.post("/sse/send", data=data) as response:
            answer = await response.json()
        if answer["type"] == "error":
            self._errors.append(answer)

    async def _next(self):
        if self._errors:
            return self._errors.pop(0)
        while line := await self.stream.content.readline():
            if line.startswith(b"data:"):
                return json.loads(line[5:])
        raise Closed

    async def greet(self, hello):
        async with self.session.post("/sse/hello", json=hello) as response:
            answer = await response.json()
        if answer["type"] == "welcome":
            self.session.headers["Authorization"] = f"Bearer {answer['resume']}"
            if hello.get("jwt"):
                self.session.headers["X-Trip-Jwt"] = hello["jwt"]
            after = {"Last-Event-ID": str(hello.get("after") or 0)}
            self.stream = await self.session.get("/sse/events", headers=after)
            self.stream.raise_for_status()
        return answer


@asynccontextmanager
async def connected(url, channel="webchat", *, origin=None, headers=None):
    """A client that has not said hello."""
    headers = (headers or {}) | ({"Origin": origin} if origin else {})
    async with AsyncExitStack() as stack:
        if channel == "sse":
            session = aiohttp.ClientSession(url, headers=headers, read_bufsize=1 << 20)
            client = SseClient(await stack.enter_async_context(session))
            stack.callback(lambda: client.stream and client.stream.close())
            yield client
        else:
            address = f"ws{url.removeprefix('http')}/ws"
            socket = connect(address, additional_headers=headers, proxy=None, max_queue=None)
            yield SocketClient(await stack.enter_async_context(socket))


@asynccontextmanager
async def joined(url, channel="webchat", *, origin=None, headers=None, **hello):
    """A welcomed client; `hello` may hold jwt, resume and after. Raises `Refused`."""
    async with connected(url, channel, origin=origin, headers=headers) as client:
        client.welcome = await client.greet({"type": "hello"} | hello)
        if client.welcome["type"] != "welcome":
            raise Refused(client.welcome)
        yield client
