"""Stand-ins for the human desk and the remote agent. Each starts when a fixture first needs it."""

import json
from collections import deque
from collections.abc import Mapping
from contextlib import AsyncExitStack
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from orchestrator.channels import desk_webhook
from orchestrator.core import Core
from orchestrator.demo.chatwoot import Desk
from orchestrator.demo.hosting import hosted
from orchestrator.replay.format import Push, RemoteReply, Step
from orchestrator.replay.loop import skip
from orchestrator.replay.outside import Outside
from orchestrator.replay.results import Call
from orchestrator.settings import HandoffSettings
from orchestrator.specialists.remote_agent.settings import RemoteAgentSettings
from states.handoff import Status

if TYPE_CHECKING:
    from orchestrator.demo.remote_agent import SdkAgent

_DESK_CALLS = {"contacts": "contact", "conversations": "ticket", "toggle_status": "resolve"}


class OtherSpecialists:
    def __init__(self, outside: Outside, serving: AsyncExitStack) -> None:
        self._outside, self._serving = outside, serving
        self._desk = Desk(outside.clock)
        self._agent: SdkAgent | None = None
        self._desk_environ: dict[str, str] = {}
        self._agent_environ: dict[str, str] = {}
        self._agent_timeout = 0.0
        self._webhook: ASGIApp = Response(status_code=404)
        self._webhook_url = ""
        self.unused_replies: deque[RemoteReply] = deque()

    def reset(self) -> None:
        self._desk.reset()
        if self._agent:
            self._agent.reset()

    def begin(self, step: Step) -> None:
        self.unused_replies = deque(step.remote_agent)

    async def added_to(self, environ: Mapping[str, str]) -> dict[str, str]:
        """The settings, with the addresses of the stand-ins that they call for."""
        handoff = HandoffSettings.load(environ)
        more: dict[str, str] = {}
        if "chatwoot" in (handoff.specialist, handoff.escalation):
            if not self._desk_environ:
                self._desk_environ = self._desk.environ(await self._host(self._serve_desk))
                self._webhook_url = await self._host(self._serve_webhook) + desk_webhook.PATH
            more |= self._desk_environ
        if handoff.specialist == "a2a":
            if self._agent is None:
                from orchestrator.demo.remote_agent import SdkAgent  # the SDK is slow to import

                self._agent = SdkAgent()
                self._agent_environ = self._agent.environ(await self._host(self._serve_agent))
            self._agent_timeout = RemoteAgentSettings.load(environ).timeout
            more |= self._agent_environ
        more.pop("ENABLE_AGENTFORCE_HANDOFF", None)
        return more | dict(environ)

    async def write_at_the_desk(self, core: Core, key: str, push: Push) -> bool:
        """Have the team act in the hand-off's ticket. False if it has none, or no desk could."""
        desk = self._desk
        tickets = [t for t in desk.tickets.values() if t.contact["identifier"].endswith(key)]
        if not tickets or push.status not in (None, Status.COMPLETED):
            return False
        self._webhook = Starlette(routes=desk_webhook.routes(core))
        desk.webhook_url = self._webhook_url
        try:
            for text in push.texts:
                await desk.reply(text, tickets[-1], private=push.private)
            if push.status:
                await desk.resolve(tickets[-1])
        finally:
            desk.webhook_url = None  # echoes of Trip's own writes would race with the next step
        return True

    async def _host(self, app: ASGIApp) -> str:
        async def without_lifespan(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["type"] == "http":
                await app(scope, receive, send)

        return await self._serving.enter_async_context(hosted(without_lifespan))

    async def _serve_webhook(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._webhook(scope, receive, send)

    async def _serve_desk(self, scope: Scope, receive: Receive, send: Send) -> None:
        body, again = await _read(scope, receive)
        if scope["method"] == "GET":
            kind = "read"
        else:
            ending = scope["path"].rpartition("/")[2]
            kind = _DESK_CALLS.get(ending) or ("note" if body.get("private") else "message")
        self._note(f"desk {kind}", scope, body, body.get("content", ""))
        if self._outside.fails("desk"):
            await Response(status_code=503)(scope, again, send)
        elif self._outside.crashes_during({"ticket": "start", "resolve": "end"}.get(kind, kind)):
            await self._desk.app(scope, again, _discard)
            await receive()
        else:
            await self._desk.app(scope, again, send)

    async def _serve_agent(self, scope: Scope, receive: Receive, send: Send) -> None:
        assert self._agent
        body, again = await _read(scope, receive)
        if message := body.get("params", {}).get("message"):
            text = "\n".join(part["text"] for part in message["parts"] if "text" in part)
            self._note("agent message", scope, body, text)
            if self._outside.crashes_during("message"):
                await receive()
                return
            reply = self.unused_replies.popleft() if self.unused_replies else None
            if reply and reply.hang:
                self._outside.clock.advance(timedelta(seconds=self._agent_timeout))
                skip(self._agent_timeout)
                await receive()
                return
            if reply:
                self._agent.script(reply.model_dump(exclude_unset=True))
        else:
            self._note("agent cancel" if body else "agent card", scope, body, "")
        await self._agent.app(scope, again, send)

    def _note(self, name: str, scope: Scope, body: Any, text: str) -> None:
        request = {"method": scope["method"], "path": scope["path"], "body": body}
        self._outside.seen.calls.append(Call(name, request, text))


async def _read(scope: Scope, receive: Receive) -> tuple[dict[str, Any], Receive]:
    """A request's JSON, and a way for the app to receive it again."""
    body = await Request(scope, receive).body()
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def again() -> Message:
        return unread.pop() if unread else await receive()

    return json.loads(body or "{}"), again


async def _discard(message: Message) -> None:
    pass
