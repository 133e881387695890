"""`/sse`: frames go up as POSTs and come down as server-sent events."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route
from starlette.types import Receive, Scope, Send

from orchestrator.channels import limits
from orchestrator.channels.logins import bearer_token
from orchestrator.channels.webchat.chat import REFUSED, Guest, Webchat, refusal_for
from orchestrator.channels.webchat.frames import ClientFrame, read_frame, too_large
from orchestrator.channels.webchat.refusals import Refusal
from orchestrator.runner.feed import Feed
from orchestrator.runner.frames import frame
from orchestrator.store.records import Frame
from states.conversation import Channel

KEEP_ALIVE_SECONDS = 15

_KEEP_ALIVE = Frame("")
_STATUS = {
    "bad_frame": 400,
    "bad_jwt": 401,
    "bad_resume": 401,
    "origin": 403,
    "hello_timeout": 408,
    "too_long": 413,
    "too_large": 413,
    "rate_limited": 429,
    "queue_full": 429,
    "unavailable": 503,
}
_HEADERS = {
    "cache-control": "no-store, no-transform",
    "vary": "Origin",
    "x-content-type-options": "nosniff",
}
_PREFLIGHT = {
    "access-control-allow-methods": "GET, POST",
    "access-control-allow-headers": "Authorization, Content-Type, Last-Event-ID, X-Trip-Jwt",
    "access-control-max-age": "7200",
}

Handler = Callable[[Webchat, Guest, Request], Awaitable[Response]]


def routes(chat: Webchat) -> list[BaseRoute]:
    return [
        _route(chat, "POST", "/sse/send", _send),
        _route(chat, "POST", "/sse/hello", _hello),
        _route(chat, "GET", "/sse/events", _events),
    ]


def _route(chat: Webchat, method: str, path: str, handler: Handler) -> Route:
    async def endpoint(request: Request) -> Response:
        guest = None
        try:
            guest = chat.meet(request)
            if request.method == method:
                response = await handler(chat, guest, request)
            else:
                response = Response(status_code=204, headers=_PREFLIGHT)
        except REFUSED as error:
            response = _refused(refusal_for(error))
        response.headers.update(_HEADERS)
        if guest and guest.origin:
            response.headers["access-control-allow-origin"] = guest.origin
        elif guest is None and request.method == "POST" and handler is _hello:
            # A refused site may read why, and nothing else: to it, no header looks like no network.
            response.headers["access-control-allow-origin"] = "*"
        return response

    return Route(path, endpoint, methods=[method, "OPTIONS"])


def _refused(refusal: Refusal) -> Response:
    response = Response(refusal.as_frame(), _STATUS[refusal.code], media_type="application/json")
    if refusal.retry_after:
        response.headers["retry-after"] = str(refusal.retry_after)
    if response.status_code == 401:
        response.headers["www-authenticate"] = "Bearer"
    return response


async def _frame_in(request: Request) -> ClientFrame:
    try:
        async with asyncio.timeout(limits.HELLO_SECONDS):
            text = (await limits.read_body(request)).decode()
    except limits.TooLarge:
        raise too_large() from None
    except TimeoutError:
        raise Refusal("hello_timeout", "silent") from None
    except (ClientDisconnect, UnicodeDecodeError):
        raise Refusal("bad_frame", "unreadable") from None
    return read_frame(text)


async def _readmit(chat: Webchat, guest: Guest, request: Request) -> None:
    await chat.readmit(guest, bearer_token(request) or "", request.headers.get("x-trip-jwt"))


async def _hello(chat: Webchat, guest: Guest, request: Request) -> Response:
    hello = await _frame_in(request)
    if hello["type"] != "hello":
        raise Refusal("bad_frame", "hello_first")
    await chat.admit(guest, hello, Channel.SSE)
    async with chat.runner.watch(guest.conversation_id):
        return Response(await chat.welcome(guest), media_type="application/json")


async def _send(chat: Webchat, guest: Guest, request: Request) -> Response:
    sent = await _frame_in(request)
    input_id = None if sent["type"] == "hello" else sent.get("id")
    try:
        await _readmit(chat, guest, request)
    except REFUSED as error:
        refusal = refusal_for(error)
        refusal.input_id = input_id
        raise refusal from None
    turn = await chat.take(guest, sent, None)
    # The stream may be on another worker, which would never hear of a repeat.
    ack = frame("ack", id=input_id, turn=json.loads(turn)) if turn else frame("ack", id=input_id)
    return Response(ack.text, media_type="application/json")


async def _events(chat: Webchat, guest: Guest, request: Request) -> Response:
    after = request.headers.get("last-event-id") or "0"
    if not (after.isdecimal() and len(after) <= 10):
        raise Refusal("bad_frame", "field", field="Last-Event-ID")
    await _readmit(chat, guest, request)
    # Watching starts before the headers go, so that a client who has them misses no frame.
    stack = AsyncExitStack()
    _, feed = await stack.enter_async_context(chat.runner.watch(guest.conversation_id, int(after)))
    return _EventStream(chat, guest, feed, stack)


def _event(sent: Frame) -> str:
    if sent is _KEEP_ALIVE:
        return ": keep-alive\n\n"
    return f"id: {sent.offset}\ndata: {sent.text}\n\n" if sent.offset else f"data: {sent.text}\n\n"


class _EventStream(Response):
    media_type = "text/event-stream"

    def __init__(self, chat: Webchat, guest: Guest, feed: Feed, stack: AsyncExitStack) -> None:
        self._chat, self._guest, self._feed, self._stack = chat, guest, feed, stack
        self.init_headers({"x-accel-buffering": "no"})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with self._stack:
            self._stack.callback(asyncio.create_task(self._attend(receive)).cancel)
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            # Some proxies hold the headers back until the body begins.
            self._feed.push(_KEEP_ALIVE)
            with suppress(OSError):
                with suppress(*REFUSED):
                    async for frames in self._feed:
                        if not self._chat.may_read(self._guest):
                            break
                        await self._write(send, "".join(map(_event, frames)))
                        frames.clear()  # an idle stream must not hold a page of history
                await self._write(send, "", more=False)

    async def _write(self, send: Send, text: str, *, more: bool = True) -> None:
        async with asyncio.timeout(limits.STALL_SECONDS):
            await send({"type": "http.response.body", "body": text.encode(), "more_body": more})

    async def _attend(self, receive: Receive) -> None:
        """Keep the stream alive until the client leaves."""
        while True:
            try:
                async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                    if (await receive())["type"] == "http.disconnect":
                        return self._feed.close()
            except TimeoutError:
                self._feed.push(_KEEP_ALIVE)
