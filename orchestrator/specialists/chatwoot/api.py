"""Chatwoot's application API: one method for each endpoint that Trip calls."""

import json
from collections.abc import AsyncIterator
from itertools import count
from typing import Any, TypeVar

import httpx
from pydantic import TypeAdapter, ValidationError

from orchestrator.http import Client
from orchestrator.specialists import SpecialistError, calls
from orchestrator.specialists.chatwoot.records import KEY, Contact, ListedMessage, Ticket
from orchestrator.specialists.chatwoot.settings import ChatwootSettings
from states.handoff import ErrorCode

T = TypeVar("T")

MESSAGES_PER_PAGE = 20
TICKETS_PER_PAGE = 25
LARGEST_PAGE = 16 << 20  # a message may hold 150,000 characters

_CONTACT, _CONTACTS = TypeAdapter(Contact), TypeAdapter(list[Contact])
_TICKET, _TICKETS = TypeAdapter(Ticket), TypeAdapter(list[Ticket])
_MESSAGE, _MESSAGES = TypeAdapter(ListedMessage), TypeAdapter(list[ListedMessage])


class Api:
    def __init__(self, settings: ChatwootSettings) -> None:
        self._settings = settings
        self._base = f"{settings.url}/api/v1/accounts/{settings.account_id}"
        token = settings.api_token.get_secret_value() if settings.api_token else ""
        self._headers = {"api_access_token": token, "Content-Type": "application/json"}
        self._http = Client()

    async def aclose(self) -> None:
        await self._http.aclose()

    async def add_contact(self, identifier: str, name: str) -> Contact:
        """Refused, as `REJECTED`, when the identifier is taken."""
        body = {"inbox_id": self._settings.inbox_id, "identifier": identifier, "name": name}
        return _read(_CONTACT, await self._call("POST", "/contacts", body), "payload", "contact")

    async def find_contact(self, identifier: str) -> Contact | None:
        reply = await self._call("GET", f"/contacts/search?{httpx.QueryParams(q=identifier)}")
        found = _read(_CONTACTS, reply, "payload")
        return next((contact for contact in found if contact.identifier == identifier), None)

    async def add_ticket(self, contact: Contact, source_id: str, key: str) -> Ticket:
        body = {
            "source_id": source_id,
            "inbox_id": self._settings.inbox_id,
            "contact_id": contact.id,
            "status": "open",
            "additional_attributes": {KEY: key},  # unlike custom ones, agents cannot edit these
        }
        return _read(_TICKET, await self._call("POST", "/conversations", body))

    async def find_ticket(self, contact: Contact, key: str) -> Ticket | None:
        reply = await self._call("GET", f"/contacts/{contact.id}/conversations")
        return next((t for t in _read(_TICKETS, reply, "payload") if t.key == key), None)

    async def tickets(self) -> AsyncIterator[Ticket]:
        """The inbox's tickets, the latest active first."""
        for page in count(1):
            query = f"inbox_id={self._settings.inbox_id}&status=all&assignee_type=all&page={page}"
            reply = await self._call("GET", f"/conversations?{query}")
            tickets = _read(_TICKETS, reply, "data", "payload")
            if not tickets:
                return
            for ticket in tickets:
                yield ticket

    async def resolve(self, ticket: str) -> None:
        await self._call("POST", f"/conversations/{ticket}/toggle_status", {"status": "resolved"})

    async def add_message(
        self, ticket: str, source_id: str, content: str, *, note: bool
    ) -> ListedMessage:
        kind = "outgoing" if note else "incoming"
        body = {"content": content, "message_type": kind, "private": note, "source_id": source_id}
        return _read(_MESSAGE, await self._call("POST", f"/conversations/{ticket}/messages", body))

    async def messages(self, ticket: str) -> AsyncIterator[ListedMessage]:
        """The newest first."""
        query = ""
        while True:
            reply = await self._call("GET", f"/conversations/{ticket}/messages{query}")
            page = sorted(_read(_MESSAGES, reply, "payload"), key=lambda message: -message.id)
            for message in page:
                yield message
            if len(page) < MESSAGES_PER_PAGE:
                return
            query = f"?before={page[-1].id}"

    async def mark_delivered(self, ticket: str, message: int) -> None:
        path = f"/conversations/{ticket}/messages/{message}"
        await self._call("PATCH", path, {"status": "delivered"})

    async def _call(self, method: str, path: str, body: Any = None) -> Any:
        content = None if body is None else json.dumps(body).encode()
        url = calls.parsed_url(self._base + path)
        request = httpx.Request(method, url, headers=self._headers, content=content)
        status, reply = await calls.send(self._http, request, self._settings.timeout, LARGEST_PAGE)
        if not 200 <= status < 300:
            raise SpecialistError(calls.code_of(status), f"HTTP {status}")
        return calls.parse(reply)


def _read(adapter: TypeAdapter[T], reply: Any, *path: str) -> T:
    try:
        for name in path:
            reply = reply[name]
        return adapter.validate_python(reply)
    except (ValidationError, KeyError, TypeError):
        raise SpecialistError(ErrorCode.BAD_REPLY, "not the object that Chatwoot sends") from None
