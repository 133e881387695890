"""The endpoints and webhooks of one API inbox, and the team that works in it."""

import asyncio
import hmac
import json
import uuid
from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Any, Literal, get_args

import httpx
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from orchestrator.clock import Clock
from orchestrator.demo.chatwoot.records import ACCOUNT_ID, INBOX_ID, Message, Ticket
from orchestrator.demo.faults import Fault
from orchestrator.http import Client

API_TOKEN = "stand-in-token"
WEBHOOK_SECRET = "stand-in-secret"
WEBHOOK_SECONDS = 5

Kind = Literal["contact", "ticket", "message", "status", "read"]
Handler = Callable[[Request, Any], Any]


class Desk:
    """Serve `app` with `hosted`, and set `webhook_url`.

    As in Chatwoot, nothing but a contact's identifier is unique, Trip's own writes are echoed,
    and a webhook is tried once: if it fails, its message is marked as failed.
    """

    def __init__(self, clock: Clock | None = None) -> None:
        self._clock = clock or Clock()
        self.webhook_url: str | None = None
        self._echoes: set[asyncio.Task[int | None]] = set()
        self.reset()
        ticket = "/conversations/{ticket:int}"
        routes: tuple[tuple[Kind, str, str, Handler], ...] = (
            ("message", "POST", ticket + "/messages", self._add_message),
            ("read", "GET", ticket + "/messages", self._messages),
            ("status", "PATCH", ticket + "/messages/{message:int}", self._mark_message),
            ("status", "POST", ticket + "/toggle_status", self._toggle_status),
            ("ticket", "POST", "/conversations", self._add_ticket),
            ("read", "GET", "/conversations", self._tickets),
            ("contact", "POST", "/contacts", self._add_contact),
            ("read", "GET", "/contacts/search", self._search_contacts),
            ("read", "GET", "/contacts/{contact:int}/conversations", self._tickets_of_contact),
        )
        base = f"/api/v1/accounts/{ACCOUNT_ID}"
        self.app = Starlette(
            routes=[
                Route(base + path, partial(self._serve, kind, handler), methods=[method], name=kind)
                for kind, method, path, handler in routes
            ]
        )

    def reset(self) -> None:
        self.contacts: dict[int, dict[str, Any]] = {}
        self.tickets: dict[int, Ticket] = {}  # by id, oldest first
        self.calls: list[Kind] = []
        self._scripts: defaultdict[Kind, deque[Fault]] = defaultdict(deque)
        self._message_ids = count(1)

    def environ(self, base_url: str) -> dict[str, str]:
        """Add `TRIP_SPECIALIST` or `TRIP_ESCALATION`."""
        return {
            "ENABLE_AGENTFORCE_HANDOFF": "true",
            "CHATWOOT_URL": base_url,
            "CHATWOOT_ACCOUNT_ID": str(ACCOUNT_ID),
            "CHATWOOT_INBOX_ID": str(INBOX_ID),
            "CHATWOOT_API_TOKEN": API_TOKEN,
            "CHATWOOT_WEBHOOK_SECRET": WEBHOOK_SECRET,
        }

    def script(self, kind: Kind, *faults: Fault | Mapping[str, Any]) -> None:
        """Queue faults for the next requests of one kind."""
        if kind not in get_args(Kind):
            raise ValueError(f"{kind!r} is not one of {', '.join(get_args(Kind))}")
        for fault in map(Fault.model_validate, faults):
            self._scripts[kind].extend([fault] * fault.times)

    @property
    def unused(self) -> dict[Kind, int]:
        return {kind: len(queue) for kind, queue in self._scripts.items() if queue}

    @property
    def ticket(self) -> Ticket:
        """The newest."""
        return self.tickets[len(self.tickets)]

    # What the team does, in the newest ticket unless another is given.

    async def reply(self, text: str | None, ticket: Ticket | None = None, **fields: Any) -> Message:
        """`private=True` makes it a note."""
        ticket = ticket or self.ticket
        message = self._append(ticket, text, **{"message_type": "outgoing"} | fields)
        await self.deliver(message, ticket)
        return message

    async def deliver(self, message: Message, ticket: Ticket | None = None) -> int | None:
        """Send a message's webhook, perhaps again."""
        status = await self.push(message.pushed(ticket or self.ticket))
        if status != 200:
            message.status = "failed"
        return status

    async def resolve(self, ticket: Ticket | None = None) -> int | None:
        return await self.push(self._set_status(ticket or self.ticket, "resolved"))

    async def push(self, event: Any) -> int | None:
        """Sign and send a webhook. Returns Trip's status, or None if there was no reply."""
        body = event if isinstance(event, bytes) else json.dumps(event, ensure_ascii=False).encode()
        if self.webhook_url:
            with suppress(httpx.HTTPError, TimeoutError):
                async with Client() as http, asyncio.timeout(WEBHOOK_SECONDS):
                    reply = await http.post(self.webhook_url, content=body, headers=self.sign(body))
                    return reply.status_code
        return None

    def sign(self, body: bytes) -> dict[str, str]:
        at = str(self._now())
        digest = hmac.digest(WEBHOOK_SECRET.encode(), at.encode() + b"." + body, "sha256")
        return {
            "Content-Type": "application/json",
            "X-Chatwoot-Delivery": str(uuid.uuid4()),
            "X-Chatwoot-Timestamp": at,
            "X-Chatwoot-Signature": f"sha256={digest.hex()}",
        }

    async def settle(self) -> None:
        """Wait for the echoes of Trip's own writes."""
        while self._echoes:
            await asyncio.wait(self._echoes)

    async def _serve(self, kind: Kind, handler: Handler, request: Request) -> Response:
        self.calls.append(kind)
        if request.headers.get("api_access_token") != API_TOKEN:
            return JSONResponse({"error": "Invalid Access Token"}, 401)

        async def work() -> Response:
            return JSONResponse(handler(request, json.loads(await request.body() or "{}")))

        queue = self._scripts[kind]
        return await (queue.popleft().apply(request, work) if queue else work())

    def _add_contact(self, request: Request, body: Any) -> Any:
        if body.get("inbox_id") != INBOX_ID:
            raise HTTPException(404)
        if any(other["identifier"] == body["identifier"] for other in self.contacts.values()):
            raise HTTPException(422, "Identifier has already been taken")
        id = len(self.contacts) + 1
        self.contacts[id] = {"id": id, "name": body["name"], "identifier": body["identifier"]}
        return {"payload": {"contact": self.contacts[id]}}

    def _search_contacts(self, request: Request, body: Any) -> Any:
        wanted = request.query_params["q"]
        return {"payload": [c for c in self.contacts.values() if wanted in c["identifier"]]}

    def _add_ticket(self, request: Request, body: Any) -> Any:
        if body.get("inbox_id") != INBOX_ID or body.get("contact_id") not in self.contacts:
            raise HTTPException(404)
        contact, attributes = self.contacts[body["contact_id"]], body["additional_attributes"]
        ticket = Ticket(len(self.tickets) + 1, contact, attributes, self._now())
        self.tickets[ticket.id] = ticket
        self._echo(ticket.listed() | {"event": "conversation_created"})
        return ticket.listed()

    def _tickets(self, request: Request, body: Any) -> Any:
        status = request.query_params.get("status", "open")
        tickets = [ticket for ticket in self.tickets.values() if status in ("all", ticket.status)]
        tickets.sort(key=lambda ticket: -ticket.last_activity_at)
        start = 25 * (int(request.query_params.get("page", 1)) - 1)
        return {"data": {"payload": [ticket.listed() for ticket in tickets[start : start + 25]]}}

    def _tickets_of_contact(self, request: Request, body: Any) -> Any:
        id = request.path_params["contact"]
        return {"payload": [t.listed() for t in self.tickets.values() if t.contact["id"] == id]}

    def _toggle_status(self, request: Request, body: Any) -> Any:
        ticket = self._find(request)
        if ticket.status != body["status"]:
            self._echo(self._set_status(ticket, body["status"]))
        return {"payload": {"success": True, "current_status": ticket.status}}

    def _add_message(self, request: Request, body: Any) -> Any:
        ticket = self._find(request)
        message = self._append(ticket, **{"message_type": "outgoing"} | body)
        self._echo(message.pushed(ticket))
        if message.message_type == "incoming" and ticket.status == "resolved":
            self._echo(self._set_status(ticket, "open"))
        return message.listed()

    def _messages(self, request: Request, body: Any) -> Any:
        before = float(request.query_params.get("before", "inf"))
        older = [message for message in self._find(request).messages if message.id < before]
        return {"payload": [message.listed() for message in older[-20:]]}

    def _mark_message(self, request: Request, body: Any) -> Any:
        ticket = self._find(request)
        message = next(m for m in ticket.messages if m.id == request.path_params["message"])
        message.status = body["status"]
        self._echo(message.pushed(ticket, "message_updated"))
        return message.listed()

    def _find(self, request: Request) -> Ticket:
        if request.path_params["ticket"] not in self.tickets:
            raise HTTPException(404)
        return self.tickets[request.path_params["ticket"]]

    def _append(self, ticket: Ticket, content: str | None, **fields: Any) -> Message:
        ticket.last_activity_at = self._now()
        message = Message(next(self._message_ids), self._now(), content=content, **fields)
        ticket.messages.append(message)
        return message

    def _set_status(self, ticket: Ticket, status: str) -> dict[str, Any]:
        ticket.status = status
        self._append(ticket, f"Conversation was marked {status}", message_type="activity")
        return ticket.listed() | {"event": "conversation_status_changed"}

    def _echo(self, event: dict[str, Any]) -> None:
        if self.webhook_url:
            task = asyncio.create_task(self.push(event))
            self._echoes.add(task)
            task.add_done_callback(self._echoes.discard)

    def _now(self) -> int:
        return int(self._clock.now().timestamp())
