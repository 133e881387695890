"""What lies under the SDK's client: credentials, retries, a size limit, and CX's dialect."""

import json
from typing import Any

import httpx

from orchestrator.clock import Clock
from orchestrator.http import Client
from orchestrator.specialists import SpecialistError, calls
from orchestrator.specialists.remote_agent.credentials import Credentials
from orchestrator.specialists.remote_agent.settings import RemoteAgentSettings

LARGEST_REPLY = 4 << 20  # a task repeats all its artifacts


class Transport(httpx.AsyncBaseTransport):
    """A failed exchange leaves here as `SpecialistError`, which the SDK lets through."""

    def __init__(self, settings: RemoteAgentSettings, clock: Clock, audience: str) -> None:
        self._settings = settings
        self._clock = clock
        self._http = Client()
        self._credentials = Credentials(settings, clock, self._http, audience)

    async def authorise(self) -> None:
        await self._credentials.headers.get()

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        # In 0.3's HTTP+JSON, `content` is the right name, and the SDK reads and writes it.
        modern = request.headers.get("A2A-Version") != "0.3"
        content = request.content
        if modern and self._settings.parts_field == "content" and content:
            body = json.loads(content)
            if "message" in body:
                body["message"]["content"] = body["message"].pop("parts")
                content = json.dumps(body).encode()
        reply = await self._exchange(request, content)
        if modern and b'"content"' in reply:
            reply = json.dumps(_with_parts(calls.parse(reply))).encode()
        return httpx.Response(200, content=reply)

    async def aclose(self) -> None:
        await self._credentials.headers.aclose()
        await self._http.aclose()

    async def _exchange(self, request: httpx.Request, content: bytes) -> bytes:
        """A 401 or a 429 was refused unread, so only those are sent again."""
        own = {name: value for name, value in request.headers.items() if name != "content-length"}
        pauses = iter(calls.RETRY_PAUSES)
        may_renew = self._credentials.renewable
        while True:
            proof = await self._credentials.headers.get()
            sent = httpx.Request(request.method, request.url, headers=own | proof, content=content)
            status, reply = await calls.send(
                self._http, sent, self._settings.timeout, LARGEST_REPLY
            )
            if 200 <= status < 300:
                return reply
            if status == 401 and may_renew:
                may_renew = False
                self._credentials.headers.discard(proof)
            elif status == 429 and (pause := next(pauses, None)):
                await self._clock.sleep(pause)
            else:
                raise SpecialistError(calls.code_of(status), f"HTTP {status}")


def _with_parts(value: Any, depth: int = 5) -> Any:
    """Rename `content` wherever a reply can hold a message. The SDK would read it as empty."""
    if depth and isinstance(value, dict):
        if "parts" not in value and isinstance(value.get("content"), list):
            value["parts"] = value.pop("content")
        for name in ("result", "task", "status", "message"):
            _with_parts(value.get(name), depth - 1)
    return value
