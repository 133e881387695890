"""What the websocket and SSE share: who may join a conversation, and what their frames do."""

import logging
import secrets
from dataclasses import dataclass

from starlette.requests import HTTPConnection

from orchestrator.channels.limits import MOST_TEXT_CHARACTERS
from orchestrator.channels.logins import BadToken, CannotVerify, Logins, Verified
from orchestrator.channels.rates import LimitedVisitor, RateLimited, Rates
from orchestrator.channels.webchat import resume
from orchestrator.channels.webchat.frames import ClientFrame, Hello, event_of
from orchestrator.channels.webchat.refusals import Refusal
from orchestrator.channels.webchat.sites import Sites
from orchestrator.core import Core
from orchestrator.recap import noted
from orchestrator.runner.feed import Feed
from orchestrator.runner.frames import frame
from orchestrator.runner.runner import ShuttingDown, UnknownConversation
from orchestrator.store.records import QueueFull, Record, StoreUnavailable
from states.conversation import Channel, Conversation
from states.events import LoggedIn
from states.step import begin

log = logging.getLogger(__name__)

REFUSED = (Refusal, QueueFull, ShuttingDown, StoreUnavailable, UnknownConversation)


def refusal_for(error: Exception) -> Refusal:
    """Of one of `REFUSED`."""
    match error:
        case Refusal():
            return error
        case QueueFull():
            return Refusal("queue_full", "waiting")
        case UnknownConversation():
            return Refusal("bad_resume", "unknown")
    return Refusal("unavailable", "now")


@dataclass(slots=True)
class Guest:
    """One connection, and what it has proved so far."""

    visitor: LimitedVisitor
    origin: str | None
    conversation_id: str = ""
    secret: str = ""
    token: Verified | None = None

    def owns(self, conversation: Conversation) -> bool:
        """Once a conversation has a login, its secret alone is not enough."""
        owner = conversation.login
        return owner is None or bool(self.token and self.token.login.subject == owner.subject)


class Webchat:
    """Its methods raise one of `REFUSED`."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self.runner = core.runner
        self._logins = Logins(core.environ, core.clock)
        self._rates = Rates(core.environ, core.clock)
        self._sites = Sites(core.environ, core.settings)

    def meet(self, connection: HTTPConnection) -> Guest:
        visitor, origin = self._rates.visitor(connection), connection.headers.get("origin")
        if not self._sites.allows(origin, visitor.base_url):
            log.info("origin refused", extra={"origin": (origin or "")[:200]})
            raise Refusal("origin", "foreign")
        return Guest(visitor, origin)

    async def admit(self, guest: Guest, hello: Hello, channel: Channel) -> None:
        """Put the guest in the conversation that the hello names, or in a new one."""
        if not self.runner.accepting:
            raise ShuttingDown
        if secret := hello.get("resume"):
            await self.readmit(guest, secret, hello.get("jwt"))
            return
        if token := hello.get("jwt"):
            guest.token = await self._verify(token)
        try:
            guest.visitor.count_conversation()
        except RateLimited as limit:
            raise Refusal("rate_limited", "conversations", retry_after=limit.seconds) from None
        guest.conversation_id, guest.secret = resume.new_secret()
        conversation = begin(
            guest.conversation_id,
            channel,
            login=guest.token.login if guest.token else None,
            whitelabel=self._sites.whitelabel(guest.origin),
        )
        await self.runner.create(conversation, resume.hashed(guest.secret))

    async def readmit(self, guest: Guest, secret: str, token: str | None) -> None:
        """Every way of failing looks the same, so that nobody learns which ids exist."""
        guest.token = await self._verify(token) if token else None
        conversation_id = resume.conversation_of(secret)
        record = await self._record(conversation_id) if conversation_id else None
        if record is None or not resume.opens(secret, record.resume_hash):
            raise UnknownConversation
        conversation = record.conversation
        elsewhere = guest.origin and self._sites.whitelabel(guest.origin) != conversation.whitelabel
        if elsewhere or conversation.channel is Channel.A2A or not guest.owns(conversation):
            raise UnknownConversation
        guest.conversation_id, guest.secret = conversation.id, secret

    async def welcome(self, guest: Guest) -> str:
        """Call this while watching, so that the frames of a new login follow it."""
        await self._adopt_login(guest)
        record = await self._own_record(guest)
        conversation = record.conversation
        return frame(
            "welcome",
            conversation=conversation.id,
            resume=guest.secret,
            state=conversation.state,
            asks=conversation.asks,
            offset=record.last_offset,
            greeting=self._core.words.welcome(),
            brand=self._core.settings.brand,
            noted=noted(conversation),
            limits={"message_length": MOST_TEXT_CHARACTERS},
        ).text

    async def take(self, guest: Guest, sent: ClientFrame, sender: Feed | None) -> str | None:
        """Store the frame's input. A finished one's repeat gives its `turn`. Raises `Refusal`."""
        if sent["type"] == "hello":
            raise Refusal("bad_frame", "hello_again")
        try:
            self._count(guest)
            if sent["type"] == "login":
                await self._log_in(guest, sent["jwt"])
                return None
            if self._has_expired(guest):
                raise Refusal("bad_jwt", "expired")
            await self._own_record(guest)
            return await self.runner.submit(
                guest.conversation_id,
                sent["id"],
                event_of(sent),
                sender=sender,
                visitor=guest.visitor,
            )
        except REFUSED as error:
            refusal = refusal_for(error)
            refusal.input_id = sent.get("id")
            raise refusal from None

    def may_read(self, guest: Guest) -> bool:
        """False once another tab has logged in or the token has run out. Call it while watching."""
        record = self.runner.current(guest.conversation_id)
        return bool(record and guest.owns(record.conversation)) and not self._has_expired(guest)

    def _has_expired(self, guest: Guest) -> bool:
        return guest.token is not None and guest.token.expires <= self._core.clock.now().timestamp()

    def _count(self, guest: Guest) -> None:
        try:
            guest.visitor.count_message(guest.conversation_id)
        except RateLimited as limit:
            raise Refusal("rate_limited", "messages", retry_after=limit.seconds) from None

    async def _record(self, conversation_id: str) -> Record | None:
        return self.runner.current(conversation_id) or await self.runner.find(conversation_id)

    async def _own_record(self, guest: Guest) -> Record:
        record = await self._record(guest.conversation_id)
        if record is None or not guest.owns(record.conversation):
            raise UnknownConversation
        return record

    async def _verify(self, token: str) -> Verified:
        try:
            return await self._logins.read(token)
        except CannotVerify:
            raise Refusal("unavailable", "now") from None
        except BadToken:
            raise Refusal("bad_jwt", "invalid") from None

    async def _log_in(self, guest: Guest, token: str) -> None:
        verified = await self._verify(token)
        if guest.token and guest.token.login.subject != verified.login.subject:
            raise UnknownConversation
        guest.token = verified
        await self._adopt_login(guest)

    async def _adopt_login(self, guest: Guest) -> None:
        stored = (await self._own_record(guest)).conversation.login
        if guest.token is None or guest.token.login == stored:
            return
        if stored:
            self._count(guest)
        # Every first login has the same id, so that of two at once only one takes the conversation.
        input_id = f"login:{secrets.token_hex(8)}" if stored else "login"
        event = LoggedIn(guest.token.login)
        await self.runner.submit(guest.conversation_id, input_id, event, visitor=guest.visitor)
