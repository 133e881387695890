"""`/ws`: one task writes the conversation's frames, another reads the client's."""

import asyncio
from contextlib import AsyncExitStack, suppress

from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket

from orchestrator.channels import limits
from orchestrator.channels.webchat.chat import REFUSED, Guest, Webchat, refusal_for
from orchestrator.channels.webchat.frames import ClientFrame, Hello, read_frame
from orchestrator.channels.webchat.refusals import Refusal
from orchestrator.runner.feed import Feed
from orchestrator.runner.frames import frame
from states.conversation import Channel

_POLICY_VIOLATION, _TRY_AGAIN_LATER = 1008, 1013


class _Gone(Exception):
    """The client has left, or has stopped reading."""


class _Socket:
    __slots__ = ("_receive", "_send")

    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive = receive
        self._send = send

    async def read(self) -> ClientFrame:
        message = await self._receive()
        if message["type"] == "websocket.disconnect":
            raise _Gone
        if (text := message.get("text")) is None:
            raise Refusal("bad_frame", "unreadable")
        return read_frame(text)

    async def write(self, *texts: str, close: int | None = None) -> None:
        try:
            async with asyncio.timeout(limits.STALL_SECONDS):
                for text in texts:
                    await self._send({"type": "websocket.send", "text": text})
                if close:
                    await self._send({"type": "websocket.close", "code": close})
        except (OSError, RuntimeError) as error:
            # uvicorn raises RuntimeError once it has closed the socket itself, as over a lost ping.
            raise _Gone from error


class WebsocketEndpoint:
    def __init__(self, chat: Webchat) -> None:
        self._chat = chat

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        websocket, socket = WebSocket(scope, receive, send), _Socket(receive, send)
        await websocket.accept()
        with suppress(_Gone):
            try:
                await self._converse(self._chat.meet(websocket), socket)
            except REFUSED as error:
                refusal = refusal_for(error)
                passing = refusal.code in ("unavailable", "rate_limited")
                code = _TRY_AGAIN_LATER if passing else _POLICY_VIOLATION
                await socket.write(refusal.as_frame(), close=code)
            else:
                # The client's next hello either resumes the conversation or is told why not.
                await socket.write(close=_TRY_AGAIN_LATER)

    async def _converse(self, guest: Guest, socket: _Socket) -> None:
        chat = self._chat
        async with AsyncExitStack() as stack:
            feed = await self._open(guest, socket, stack)
            listener = asyncio.create_task(self._listen(guest, socket, feed))
            try:
                async for frames in feed:
                    if not chat.may_read(guest):
                        break
                    await socket.write(*[sent.text for sent in frames])
                    frames.clear()  # an idle socket must not hold a page of history
            finally:
                listener.cancel()
                await asyncio.wait([listener])
            if not listener.cancelled():
                listener.result()

    async def _open(self, guest: Guest, socket: _Socket, stack: AsyncExitStack) -> Feed:
        chat, hello = self._chat, await self._hello(socket)
        await chat.admit(guest, hello, Channel.WEBCHAT)
        watching = chat.runner.watch(guest.conversation_id, max(hello.get("after") or 0, 0))
        _, feed = await stack.enter_async_context(watching)
        await socket.write(await chat.welcome(guest))
        return feed

    async def _hello(self, socket: _Socket) -> Hello:
        with suppress(TimeoutError):
            async with asyncio.timeout(limits.HELLO_SECONDS):
                while True:
                    try:
                        sent = await socket.read()
                    except Refusal as refusal:
                        await socket.write(refusal.as_frame())
                        continue
                    if sent["type"] == "hello":
                        return sent
                    early = Refusal("bad_frame", "hello_first")
                    early.input_id = sent.get("id")
                    await socket.write(early.as_frame())
        raise Refusal("hello_timeout", "silent")

    async def _listen(self, guest: Guest, socket: _Socket, feed: Feed) -> None:
        try:
            while True:
                try:
                    sent = await socket.read()
                    await self._chat.take(guest, sent, feed)
                    if sent["type"] == "login" and "id" in sent:
                        await socket.write(frame("ack", id=sent["id"]).text)
                except Refusal as refusal:
                    await socket.write(refusal.as_frame())
        except _Gone:
            pass
        finally:
            feed.close()
