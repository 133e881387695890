"""What every peer's server shares, so that only the framework and its storage differ.

It has Trip's uvicorn settings, Trip's frames and Trip's HTTP transport, with the same savings
(addresses parsed once, no client layer). The peers get that transport as documented too: their docs
name no HTTP client, and the cost of httpx's own pool would not be theirs.

Trip does more in a turn, and is charged for it: it validates the frame, masks card numbers, refuses
a repeated id, guards the commit with a version, and keeps a journal, a timer, metrics and a log.

A peer is an async context manager, given the mode and a database's path. It yields an object with:

- `start(chat)`: store a conversation that is already in the relay;
- `turn(chat, text)`: store the input, call `chat.forward`, store the reply and return it;
- `transcript(key)`: the stored texts;
- `connection()`: an async context manager for one of its own aiosqlite connections.
"""

import asyncio
import gc
import json
import sys
import time
import uuid
from contextlib import asynccontextmanager
from itertools import count

import httpx
import uvicorn
from httpx_aiohttp import AiohttpTransport
from starlette.applications import Starlette
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.routing import Route, WebSocketRoute

FIRST_SEQUENCE = 2  # the specialist's first message was the summary of the hand-off
CUSTOMER = {"name": "Beatriz Lima", "email": "bia.lima@example.com", "phone": "5541998765432"}
HEADERS = {
    "Accept": "application/json",
    "Content-Type": "application/json",
    "Authorization": "Bearer token",
}


class Chat:
    """One customer's socket, and the way to their specialist."""

    def __init__(self, socket, http, stand_in):
        self.key = uuid.uuid4().hex
        self.input_id = None
        self._socket, self._http, self._offsets = socket, http, count(1)
        self._url = httpx.URL(f"{stand_in}/einstein/ai-agent/v1/sessions/{self.key}/messages")

    async def send(self, kind, **fields):
        await self._socket.send_text(json.dumps({"type": kind, **fields}))

    async def show(self, author, text, **fields):
        offset, at = next(self._offsets), int(time.time())
        await self.send("message", offset=offset, author=author, text=text, at=at, **fields)

    async def forward(self, sequence, text):
        """Acknowledge the input, which must be on disk by now, and ask the specialist."""
        await self.send("ack", id=self.input_id)
        await self.show("customer", text, id=self.input_id)
        body = json.dumps({"message": {"type": "Text", "sequenceId": sequence, "text": text}})
        async with asyncio.timeout(60):
            request = httpx.Request("POST", self._url, headers=HEADERS, content=body.encode())
            response = await self._http.handle_async_request(request)
            reply = b"".join([chunk async for chunk in response.stream])
            await response.stream.aclose()
        assert response.status_code == 200
        return json.loads(reply)["messages"][0]["message"]


class Transcript:
    """A table beside a framework's state, on the framework's own connection."""

    def __init__(self, connection):
        self._connection = connection

    async def create(self):
        await self._connection.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA cache_size=-16000; PRAGMA wal_autocheckpoint=4000; "
            "CREATE TABLE IF NOT EXISTS transcript ("
            "conversation TEXT, position INTEGER, author TEXT, text TEXT, at REAL, "
            "PRIMARY KEY (conversation, position)) WITHOUT ROWID"
        )

    async def add_input(self, key, sequence, text):
        await self._add(key, 2 * sequence, "customer", text)
        await self._connection.commit()

    async def add_reply(self, key, sequence, text):
        """The framework's commit of its state takes this row with it: one flush for both."""
        await self._add(key, 2 * sequence + 1, "specialist", text)

    async def _add(self, *row):
        await self._connection.execute(
            "INSERT INTO transcript VALUES (?, ?, ?, ?, ?)", (*row, time.time())
        )

    async def read(self, key):
        query = "SELECT text FROM transcript WHERE conversation = ? ORDER BY position"
        return [text for (text,) in await self._connection.execute_fetchall(query, (key,))]


async def converse(socket):
    peer = socket.state.peer
    await socket.accept()
    chat = Chat(socket, socket.state.http, socket.state.stand_in)
    if key := (await socket.receive_json()).get("resume"):
        texts = await peer.transcript(key)
        await chat.send("welcome", resume=key, offset=len(texts))
        for position, text in enumerate(texts):
            await chat.show("specialist" if position % 2 else "customer", text)
    else:
        await peer.start(chat)
        await chat.send("welcome", resume=chat.key, state="relaying", offset=0)
    async for frame in socket.iter_json():
        chat.input_id = frame["id"]
        await chat.show("specialist", await peer.turn(chat, frame["text"]))
        await chat.send("turn", id=frame["id"], state="relaying", asks=[])


async def pragmas(request):
    async with request.state.peer.connection() as connection:
        query = "SELECT * FROM pragma_journal_mode, pragma_synchronous"
        return JSONResponse(list(*await connection.execute_fetchall(query)))


def serve(open_peer):
    mode, port, stand_in = sys.argv[1:]

    @asynccontextmanager
    async def lifespan(_):
        limits = httpx.Limits(max_connections=None, keepalive_expiry=4)
        async with (
            AiohttpTransport(limits=limits) as http,
            open_peer(mode == "best", "peer.db") as peer,
        ):
            if mode == "best":  # Trip's own setting of the collector
                gc.freeze()
                gc.set_threshold(50_000, 1, 100)
            yield {"http": http, "peer": peer, "stand_in": stand_in}

    routes = [
        WebSocketRoute("/ws", converse),
        Route("/readyz", lambda _: PlainTextResponse("ok")),
        Route("/pragmas", pragmas),
    ]
    uvicorn.run(
        Starlette(routes=routes, lifespan=lifespan),
        host="127.0.0.1",
        port=int(port),
        loop="uvloop",
        http="httptools",
        ws="websockets-sansio",
        ws_per_message_deflate=False,
        proxy_headers=False,
        server_header=False,
        access_log=False,
        log_level="warning",
    )
