"""Performing an effect, and turning its result or failure into the next event."""

import asyncio
import logging
from collections.abc import Awaitable, Mapping
from dataclasses import dataclass, replace

from orchestrator import metrics
from orchestrator.catalog import Accounts, SiteUnavailable
from orchestrator.clock import Clock
from orchestrator.proposals.shelf import Proposals
from orchestrator.runner.visitor import Visitor
from orchestrator.shopping.shop import Shop
from orchestrator.specialists import Specialist, SpecialistError
from orchestrator.store.records import StoreUnavailable
from orchestrator.understanding import Understander, Writer
from orchestrator.wording import attachment_notice
from states import effects as fx
from states import events as ev
from states.handoff import Account, ErrorCode, Line, Match, Presence, conversation_of

log = logging.getLogger(__name__)

_CLOSE_SECONDS = 10  # the customer's next input waits behind a close
_UNKNOWN = Match(Presence.UNKNOWN)
_EXPECTED = (SiteUnavailable, SpecialistError, StoreUnavailable, TimeoutError)

SpecialistCall = fx.OpenSession | fx.Brief | fx.Forward
# The effects that have a result: all but a close.
Request = (
    SpecialistCall | fx.Understand | fx.Search | fx.WriteReply | fx.MakeProposal | fx.LookUpAccount
)


def report_bug(conversation_id: str) -> None:
    metrics.BUGS.inc()
    log.exception("bug in a turn", extra={"conversation": conversation_id})


def _report(effect: fx.Effect, conversation_id: str, error: Exception) -> ErrorCode:
    if not isinstance(error, _EXPECTED):
        report_bug(conversation_id)
        return ErrorCode.INTERNAL
    handoff = getattr(effect, "session", None) or getattr(effect, "envelope", None)
    facts = {
        "conversation": conversation_id,
        "external_key": handoff.key if handoff else None,
        "effect": type(effect).__name__,
        "cause": repr(error),
    }
    log.warning("effect failed", extra=facts)
    return getattr(error, "code", ErrorCode.TIMEOUT)


def line_of(call: SpecialistCall) -> Line:
    return call.line if isinstance(call, fx.OpenSession) else call.session.line


def _failure(effect: Request, code: ErrorCode) -> ev.Event:
    match effect:
        case fx.Understand():
            return ev.Interrupted()
        case fx.Search():
            return ev.SearchFailed()
        case fx.WriteReply():
            return ev.ReplyWritten()
        case fx.MakeProposal():
            return ev.ProposalFailed()
        case fx.LookUpAccount():
            return ev.AccountLookedUp(Account(effect.user or _UNKNOWN))
    return ev.SpecialistFailed(code)


@dataclass(frozen=True)
class Performer:
    clock: Clock
    understander: Understander
    writer: Writer | None  # set when a model is configured
    shop: Shop
    accounts: Accounts | None
    proposals: Proposals
    specialists: Mapping[Line, Specialist]

    def leaves_the_process(self, effect: fx.Effect) -> bool:
        """Only such an effect needs a commit before it. The others are instant and repeatable."""
        match effect:
            case fx.Understand():
                return self.writer is not None or self.shop.catalog.remote
            case fx.Search():
                return self.shop.catalog.remote
            case fx.LookUpAccount():
                return self.accounts is not None and self.accounts.remote
        return True

    async def perform(
        self, effect: Request, conversation_id: str, visitor: Visitor, *, again: bool
    ) -> ev.Event:
        """`again` says that a worker died while this effect was next, so it may have happened."""
        try:
            return await self._perform(effect, conversation_id, visitor, again)
        except Exception as error:
            return _failure(effect, _report(effect, conversation_id, error))

    async def close(self, effect: fx.CloseSession) -> bool:
        """Whether the session is now closed."""
        try:
            async with asyncio.timeout(_CLOSE_SECONDS):
                await self._specialist(effect.session.line).close(effect.session, effect.why)
        except Exception as error:
            _report(effect, conversation_of(effect.session.key), error)
            return False
        return True

    async def _perform(
        self, effect: Request, conversation_id: str, visitor: Visitor, again: bool
    ) -> ev.Event:
        match effect:
            case fx.Forward() | fx.Brief() | fx.OpenSession():
                return await self._call_specialist(effect, visitor, again)
            case fx.Understand():
                reading = await self.understander.understand(effect, self.clock.today())
                return ev.Understood(reading, effect.text)
            case fx.Search():
                return ev.Searched(await self.shop.catalog.search(effect.query))
            case fx.WriteReply():
                return await self.writer.write(effect) if self.writer else ev.ReplyWritten()
            case fx.MakeProposal():
                # The conversation keeps only a product's name and price, which may be stale too.
                products = tuple(await self.shop.catalog.in_full(effect.products))
                if len(products) < len(effect.products):
                    raise SiteUnavailable("a chosen product is no longer sold")
                proposal = replace(effect, products=products)
                url = await self.proposals.make(proposal, conversation_id, visitor.base_url)
                return ev.ProposalMade(url)
            case fx.LookUpAccount():
                return ev.AccountLookedUp(await self._look_up(effect))

    def _specialist(self, line: Line) -> Specialist:
        if line not in self.specialists:
            raise SpecialistError(ErrorCode.UNREACHABLE, "its settings were removed")
        return self.specialists[line]

    async def _call_specialist(
        self, effect: SpecialistCall, visitor: Visitor, again: bool
    ) -> ev.Event:
        line = line_of(effect)
        specialist = self._specialist(line)
        if again and not specialist.can_repeat:
            lost_message = isinstance(effect, fx.Forward)
            return ev.Interrupted() if lost_message else ev.SpecialistFailed(ErrorCode.UNCONFIRMED)
        match effect:
            case fx.Forward(session, text, attachment):
                if attachment is not None:
                    text = attachment_notice(text, attachment)
                return ev.SpecialistAnswered(await specialist.forward(session, text, again=again))
            case fx.Brief(session, envelope):
                return ev.SpecialistAnswered(await specialist.brief(session, envelope, again=again))
            case fx.OpenSession(envelope):
                visitor.count_handoff()
                return ev.SessionOpened(await specialist.open(envelope, again=again), line)

    async def _look_up(self, request: fx.LookUpAccount) -> Account:
        accounts = self.accounts
        if accounts is None:
            return Account(request.user or _UNKNOWN, _UNKNOWN if request.cnpj else None)
        user = request.user
        if user is None or user.presence is not Presence.EXISTING:
            # People forget that they have an account, and a second one would be made.
            user = await _or_unknown(accounts.by_email(request.email))
        agency = await _or_unknown(accounts.by_cnpj(request.cnpj)) if request.cnpj else None
        return Account(user, agency)


async def _or_unknown(look_up: Awaitable[Match]) -> Match:
    try:
        return await look_up
    except SiteUnavailable as error:
        log.warning("account look-up failed", extra={"cause": str(error)})
        return _UNKNOWN
