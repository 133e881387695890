"""A loopback server that speaks the OpenAI and Gemini formats, and a model scripted in process."""

import asyncio
import json
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from aiohttp import web

USAGE = (120, 30)  # tokens in and out, reported for every answer


class ScriptedModel:
    """A `Completer` that always gives one answer: a dict, raw text or an exception."""

    def __init__(self, answer):
        self.answer = answer
        self.calls = []

    async def complete(self, purpose, messages, schema):
        self.calls.append(messages)
        if isinstance(self.answer, Exception):
            raise self.answer
        return self.answer if isinstance(self.answer, str) else json.dumps(self.answer)


@dataclass
class Request:
    path: str
    headers: dict
    body: dict


@dataclass
class ModelServer:
    """Set the fields to script the next answers."""

    url: str = ""
    text: str | None = "{}"
    cut_off: bool = False
    status: int = 200
    raw: str | None = None  # the whole body, in place of the provider's format
    hang: bool = False
    drop: bool = False  # close the connection without answering
    requests: list[Request] = field(default_factory=list)
    _stopping: asyncio.Event = field(default_factory=asyncio.Event)

    async def handle(self, request):
        body = await request.json()
        headers = {name.lower(): value for name, value in request.headers.items()}
        self.requests.append(Request(request.path, headers, body))
        if self.hang:
            await self._stopping.wait()
        if self.drop:
            request.transport.close()
        if self.status != 200:
            # Providers do quote the request in their errors.
            error = {"code": self.status, "message": f"Refused: {json.dumps(body)}"}
            return web.json_response({"error": error}, status=self.status)
        if self.raw is not None:
            return web.Response(text=self.raw, content_type="application/json")
        gemini = request.path.endswith(":generateContent")
        return web.json_response(self._gemini() if gemini else self._openai(body["model"]))

    def _openai(self, model):
        choice = {
            "index": 0,
            "message": {"role": "assistant", "content": self.text},
            "finish_reason": "length" if self.cut_off else "stop",
        }
        names = ("prompt_tokens", "completion_tokens", "total_tokens")
        return {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 1,
            "model": model,
            "choices": [choice],
            "usage": dict(zip(names, (*USAGE, sum(USAGE)), strict=True)),
        }

    def _gemini(self):
        # A budget spent on thinking leaves a candidate with no parts.
        parts = {} if self.text is None else {"parts": [{"text": self.text}]}
        candidate = {
            "content": {"role": "model", **parts},
            "finishReason": "MAX_TOKENS" if self.cut_off else "STOP",
        }
        names = ("promptTokenCount", "candidatesTokenCount", "totalTokenCount")
        return {
            "candidates": [candidate],
            "usageMetadata": dict(zip(names, (*USAGE, sum(USAGE)), strict=True)),
        }


@asynccontextmanager
async def model_server(server=None):
    server = server or ModelServer()
    app = web.Application()
    app.router.add_post("/{path:.*}", server.handle)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    server.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    try:
        yield server
    finally:
        server._stopping.set()
        await runner.cleanup()
