"""One fixture's conversation with a running server, over `/ws`."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import jwt
from websockets import WebSocketException
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Origin

from orchestrator.environment import is_loopback
from orchestrator.errors import SetupError
from orchestrator.replay.customer import Customer, Diverged, Frame
from orchestrator.replay.files import FixtureFile, Key
from orchestrator.replay.format import Claims, Step
from orchestrator.replay.results import Problem, Seen
from states.conversation import Channel

TURN_SECONDS = 150  # a hand-off is two calls of up to a minute each
_SCHEMES = {"http": "ws", "https": "wss", "ws": "ws", "wss": "wss"}
_NO_SECRET = "a login needs the server's TRIP_JWT_SECRET in this command's environment"
_SETUP = ("settings", "catalog", "faq", "accounts", "model", "caller", "today")
_POSSIBLE = {"say", "press", "attach", "together", "resend", "connection", "login", "expect"}


@dataclass(frozen=True)
class Target:
    url: str  # of the websocket
    jwt_secret: str | None = field(default=None, repr=False)

    @classmethod
    def at(cls, address: str, jwt_secret: str | None = None) -> "Target":
        try:
            parts = urlsplit(address)
            valid = parts.scheme in _SCHEMES and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise SetupError("--url: give the server's address, such as http://127.0.0.1:8000")
        path = parts.path.rstrip("/").removesuffix("/ws")
        return cls(f"{_SCHEMES[parts.scheme]}://{parts.netloc}{path}/ws", jwt_secret or None)


class RemotePlay:
    cannot_see = frozenset(("path", "slots", "fallback", "calls", "sent", "case", "lead"))

    def __init__(self, target: Target, file: FixtureFile) -> None:
        self._target, self._file = target, file
        self._customer = Customer()
        self._hello: Frame = {"type": "hello"}
        self._socket: ClientConnection | None = None
        self._seen = Seen()
        self._pending: list[Frame] = []  # sent, but the connection dropped before the reply

    def possible_steps(self) -> tuple[list[Step], list[Problem]]:
        """The steps before the first that cannot be done there, and all that is left out."""
        file, fixture = self._file, self._file.fixture
        blocked: list[tuple[Key, str]] = [
            ((name,), f"cannot set `{name}` on a running server")
            for name in _SETUP
            if name in fixture.model_fields_set
        ]
        if fixture.channel is not Channel.WEBCHAT:
            blocked.append((("channel",), "only the `webchat` channel can be played there"))
        if fixture.login and not self._target.jwt_secret:
            blocked.append((("login",), _NO_SECRET))
        steps, hidden = [], {}
        for index, step in enumerate(fixture.steps):
            for name in sorted(step.model_fields_set - _POSSIBLE):
                blocked.append((("steps", index, name), f"cannot do `{name}` on a running server"))
            if step.login and not self._target.jwt_secret:
                blocked.append((("steps", index, "login"), _NO_SECRET))
            if not blocked:
                steps.append(step)
                for name in step.expect.model_fields_set & self.cannot_see:
                    hidden[name, index] = file.line_of(("steps", index, "expect", name))
        notes = [Problem(file.line_of(key), message) for key, message in blocked]
        if hidden:
            names = ", ".join(sorted({name for name, _ in hidden}))
            message = f"not visible from outside, so not checked: {names}"
            notes.append(Problem(min(hidden.values()), message))
        return steps, sorted(notes, key=lambda note: note.line)

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        if login := self._file.fixture.login:
            self._hello["jwt"] = self._token(login)
        try:
            await self._connect()
            yield
        except TimeoutError:
            raise Diverged("", f"the server said nothing for {TURN_SECONDS} s") from None
        except WebSocketException as error:
            raise Diverged("", f"the connection was lost: {error}") from None
        finally:
            await self._disconnect()

    async def perform(self, step: Step, where: Key) -> Seen:
        seen = self._seen = Seen(self._seen.state, self._seen.asks)
        frames = self._customer.frames_for(step)
        if not frames and step.connection == "drop":
            await self._disconnect()
            return seen
        socket = await self._connect()
        if step.login:
            self._hello["jwt"] = self._token(step.login)
            await socket.send(json.dumps({"type": "login", "jwt": self._hello["jwt"]}))
            while (await self._receive(socket))["type"] not in ("status", "error"):
                pass
        # Sending an unanswered input again is how a client learns that its turn has ended.
        frames, self._pending = [*self._pending, *frames], []
        for frame in frames:
            await socket.send(json.dumps(frame))
        if step.connection == "drop":
            self._pending = frames
            await self._disconnect()
            return seen
        self._customer.unanswered = {frame["id"] for frame in frames}
        while self._customer.unanswered and not seen.error:
            await self._receive(socket)
        return seen

    def unused(self, step: Step) -> Iterable[Key]:
        return ()

    async def _connect(self) -> ClientConnection:
        if self._socket:
            return self._socket
        url, origin = self._target.url, self._file.fixture.origin
        try:
            socket = self._socket = await connect(
                url,
                origin=Origin(origin) if origin else None,
                proxy=None if is_loopback(urlsplit(url).hostname or "") else True,
            )
        except (OSError, WebSocketException) as error:
            raise SetupError(f"--url: cannot connect to {url}: {error}") from None
        await socket.send(json.dumps(self._hello | {"after": self._customer.offset}))
        welcome = await self._receive(socket)
        if welcome["type"] != "welcome":
            raise Diverged("", f"the server refused the conversation: {welcome.get('code')}")
        self._hello["resume"] = welcome["resume"]
        while self._customer.offset < welcome["offset"]:
            await self._receive(socket)
        return socket

    async def _disconnect(self) -> None:
        if self._socket:
            await self._socket.close()
            self._socket = None

    async def _receive(self, socket: ClientConnection) -> Frame:
        async with asyncio.timeout(TURN_SECONDS):
            return self._customer.receive(await socket.recv(), self._seen)

    def _token(self, claims: Claims) -> str:
        payload = claims.model_dump(exclude_none=True) | {"exp": int(time.time()) + 3600}
        return jwt.encode(payload, self._target.jwt_secret or "")
