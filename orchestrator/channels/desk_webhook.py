"""The human desk's replies: pushed by webhook, and fetched when a webhook was missed.

Chatwoot tries each webhook once. Both ways submit a reply under its own id, so it is shown once.
"""

import hmac
import logging
import re
from contextlib import suppress
from enum import Enum
from typing import Any

from sqlalchemy import select
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from orchestrator.channels import limits
from orchestrator.core import Core
from orchestrator.runner.runner import ShuttingDown, UnknownConversation
from orchestrator.specialists import SpecialistError
from orchestrator.specialists.chatwoot.api import TICKETS_PER_PAGE, Api
from orchestrator.specialists.chatwoot.client import Chatwoot
from orchestrator.specialists.chatwoot.records import Message, Ticket
from orchestrator.specialists.chatwoot.settings import ChatwootSettings
from orchestrator.store import codec
from orchestrator.store.records import StoreUnavailable
from orchestrator.store.tables import JournalRow, MetaRow, table
from states.effects import Brief, OpenSession
from states.events import SpecialistWrote
from states.handoff import Answer, Line, Session, Status, conversation_of

PATH = "/desk/webhook"
CATCH_UP_SECONDS = 30
SIGNATURE_SECONDS = 300
OVERLAP_SECONDS = 60  # the desk may list a message some time after the time that it gives it
RESOLVED = Answer(status=Status.COMPLETED, outcome="atendido", session_closed=True)

_READ_UNTIL = "desk_read_until"
_journal, _meta = table(JournalRow), table(MetaRow)

log = logging.getLogger(__name__)


class Receipt(Enum):
    """Chatwoot marks a reply as failed, for its author to see, on any status but a success."""

    TAKEN = 200, "taken"
    IGNORED = 200, "ignored"
    MALFORMED = 400, "not a Chatwoot event"
    UNSIGNED = 401, "the signature is missing, wrong or old"
    NO_SUCH_TICKET = 404, "no conversation has this ticket"
    TOO_LARGE = 413, "too long for the chat"
    UNAVAILABLE = 503, "not stored; Trip will fetch it when it can"


def routes(core: Core) -> list[BaseRoute]:
    settings = ChatwootSettings.load(core.environ)
    desk = _desk(core)
    if desk is None or settings.webhook_secret is None:
        return []
    inbox = _Inbox(core, desk[0])
    secret = settings.webhook_secret.get_secret_value().encode()

    async def receive(request: Request) -> Receipt:
        try:
            body = await limits.read_body(request)
            if not _is_signed(request, body, secret, core.clock.now().timestamp()):
                return Receipt.UNSIGNED
            ticket, message = _read_event(limits.parse_json(body))
        except limits.TooLarge:
            return Receipt.TOO_LARGE
        except (ValueError, ClientDisconnect):
            return Receipt.MALFORMED
        if ticket is None or ticket.inbox_id != settings.inbox_id:
            return Receipt.IGNORED
        try:
            return await (inbox.reply(ticket, message) if message else inbox.status(ticket))
        except (StoreUnavailable, ShuttingDown):
            return Receipt.UNAVAILABLE

    async def webhook(request: Request) -> Response:
        status, text = (await receive(request)).value
        if status != 200:
            log.warning("desk webhook refused", extra={"status": status, "cause": text})
        return PlainTextResponse(text, status)

    return [Route(PATH, webhook, methods=["POST"])]


async def catch_up(core: Core) -> None:
    """Take what the desk did since the last look. Run it at start and every `CATCH_UP_SECONDS`."""
    if desk := _desk(core):
        try:
            await _catch_up(core, _Inbox(core, desk[0]), desk[1].api)
        except SpecialistError as error:
            log.warning("cannot read the desk", extra={"cause": str(error)})
        except ShuttingDown:
            pass


def _desk(core: Core) -> tuple[Line, Chatwoot] | None:
    lines = core.specialists.items()
    return next(((line, desk) for line, desk in lines if isinstance(desk, Chatwoot)), None)


def _is_signed(request: Request, body: bytes, secret: bytes, now: float) -> bool:
    at = request.headers.get("x-chatwoot-timestamp", "")
    if not re.fullmatch(r"[0-9]{1,12}", at) or abs(now - int(at)) > SIGNATURE_SECONDS:
        return False
    expected = "sha256=" + hmac.digest(secret, f"{at}.".encode() + body, "sha256").hex()
    given = request.headers.get("x-chatwoot-signature", "")
    return hmac.compare_digest(expected.encode(), given.encode())


def _read_event(event: Any) -> tuple[Ticket | None, Message | None]:
    """Raises `ValueError`."""
    match event:
        # An agent's "retry" of a failed reply arrives as an update.
        case {"event": "message_created" | "message_updated"}:
            return Ticket.model_validate(event.get("conversation")), Message.model_validate(event)
        case {"event": "conversation_status_changed"}:
            return Ticket.model_validate(event), None
        case {"event": str()}:
            return None, None
    raise ValueError


class _Inbox:
    """Hands what happened in a ticket to the conversation that opened it, and to no other."""

    def __init__(self, core: Core, line: Line) -> None:
        self._core = core
        self._line = line

    async def reply(self, ticket: Ticket, message: Message) -> Receipt:
        text = message.reply
        if not (text and ticket.key):
            return Receipt.IGNORED
        if len(text) > limits.MOST_TEXT_CHARACTERS:
            return Receipt.TOO_LARGE
        if not (await self._is_open(ticket) or await self._was_open(ticket)):
            return Receipt.NO_SUCH_TICKET
        return await self._submit(ticket, str(message.id), Answer((text,)))

    async def status(self, ticket: Ticket) -> Receipt:
        """When Trip resolves a ticket, its session is already over, so the echo does nothing."""
        if ticket.status == "resolved" and ticket.key and await self._is_open(ticket):
            return await self._submit(ticket, "resolved", RESOLVED)
        return Receipt.IGNORED

    async def _submit(self, ticket: Ticket, name: str, answer: Answer) -> Receipt:
        event = SpecialistWrote(ticket.key or "", answer)
        try:
            await self._core.runner.submit(_conversation(ticket), f"desk:{ticket.id}:{name}", event)
        except UnknownConversation:
            return Receipt.NO_SUCH_TICKET
        return Receipt.TAKEN

    def _holds(self, session: Session | None, ticket: Ticket) -> bool:
        wanted = (ticket.key, str(ticket.id), self._line)
        return session is not None and (session.key, session.id, session.line) == wanted

    async def _is_open(self, ticket: Ticket) -> bool:
        record = await self._core.runner.find(_conversation(ticket))
        handoff = record.conversation.handoff if record else None
        return handoff is not None and self._holds(handoff.session, ticket)

    async def _was_open(self, ticket: Ticket) -> bool:
        """A finished session is on record only in the journal, where it was briefed."""
        query = select(_journal.c.effects).where(
            _journal.c.conversation_id == _conversation(ticket),
            _journal.c.effects.contains(f'"{Brief.__name__}"'),
        )
        steps = await self._core.store.run(lambda connection: connection.scalars(query).all())
        effects = (effect for step in steps for effect in codec.load_items(step))
        return any(isinstance(e, Brief) and self._holds(e.session, ticket) for e in effects)


def _conversation(ticket: Ticket) -> str:
    return conversation_of(ticket.key or "")


async def _catch_up(core: Core, inbox: _Inbox, api: Api) -> None:
    """Times are the desk's own, so the two clocks need not agree."""
    query = select(_meta.c.value).where(_meta.c.name == _READ_UNTIL)
    until = float(await core.store.run(lambda connection: connection.scalar(query)) or 0)
    since = until - OVERLAP_SECONDS
    active = await _active_since(api, since)
    if not active:
        return
    newest = active[0].last_activity_at
    if len(active) >= TICKETS_PER_PAGE:  # one may have jumped to a page that was already read
        active += await _active_since(api, newest)
    whole = [await _read_ticket(core, inbox, api, ticket, since) for ticket in active]
    if all(whole) and newest > until:
        insert = core.database.insert(MetaRow).values(name=_READ_UNTIL, value=str(newest))
        upsert = insert.on_conflict_do_update(index_elements=["name"], set_={"value": str(newest)})
        await core.store.run(lambda connection: connection.execute(upsert).close())


async def _active_since(api: Api, since: float) -> list[Ticket]:
    active = []
    async for ticket in api.tickets():
        if ticket.last_activity_at < since:
            break
        active.append(ticket)
    return active


async def _read_ticket(core: Core, inbox: _Inbox, api: Api, ticket: Ticket, since: float) -> bool:
    """False if it must be read again."""
    record = ticket.key and await core.runner.find(_conversation(ticket))
    if not record:
        return True
    if any(isinstance(item, OpenSession) for item in record.pending):
        return False  # the conversation has yet to learn of its ticket
    recent = []
    try:
        async for message in api.messages(str(ticket.id)):
            if message.created_at < since:
                break
            recent.append(message)
    except SpecialistError as error:
        log.warning("cannot read a ticket", extra={"ticket": ticket.id, "cause": str(error)})
        return False
    for message in reversed(recent):
        if await inbox.reply(ticket, message) is Receipt.TAKEN and message.status == "failed":
            log.warning("missed desk reply recovered", extra={"ticket": ticket.id})
            # Left marked as failed, its author would write it again.
            with suppress(SpecialistError):
                await api.mark_delivered(str(ticket.id), message.id)
    await inbox.status(ticket)
    return True
