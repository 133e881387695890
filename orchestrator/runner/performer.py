"""Performing an effect, and turning its result or failure into the next event."""

import asyncio
import logging
from collections.abc import Awaitable, Mapping
from dataclasses import dataclass

from orchestrator import metrics
from orchestrator.catalog import Accounts, Catalog, SiteUnavailable
from orchestrator.clock import Clock
from orchestrator.proposals.shelf import Proposals
from orchestrator.runner.visitor import Visitor
from orchestrator.specialists import Specialist, SpecialistError
from orchestrator.store.records import StoreUnavailable
from orchestrator.understanding import Understander, Writer
from orchestrator.wording import attachment_notice
from states import effects as fx
from states import events as ev
from states.handoff import Account, ErrorCode, Line, Match, Presence

log = logging.getLogger(__name__)

_CLOSE_SECONDS = 10  # the customer's next input waits behind a close
_UNKNOWN = Match(Presence.UNKNOWN)
_EXPECTED = (SiteUnavailable, SpecialistError, StoreUnavailable, TimeoutError)

SpecialistCall = fx.OpenSession | fx.Brief | fx.Forward


def report_bug(conversation_id: str) -> None:
    metrics.BUGS.inc()
    log.exception("bug in a turn", extra={"conversation": conversation_id})


def _failure(effect: fx.Effect, code: ErrorCode) -> ev.Event | None:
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
        case fx.CloseSession():
            return None
    return ev.SpecialistFailed(code)


@dataclass(frozen=True)
class Performer:
    clock: Clock
    understander: Understander
    writer: Writer | None  # set when a model is configured
    catalog: Catalog
    accounts: Accounts | None
    proposals: Proposals
    specialists: Mapping[Line, Specialist]

    def leaves_the_process(self, effect: fx.Effect) -> bool:
        """Only such an effect needs a commit before it. The others are instant and repeatable."""
        match effect:
            case fx.Understand():
                return self.writer is not None
            case fx.Search():
                return self.catalog.remote
            case fx.LookUpAccount():
                return self.accounts is not None and self.accounts.remote
        return True

    async def perform(
        self, effect: fx.Effect, conversation_id: str, visitor: Visitor, *, again: bool
    ) -> ev.Event | None:
        """`again` says that a worker died while this effect was next, so it may have happened."""
        try:
            return await self._perform(effect, conversation_id, visitor, again)
        except _EXPECTED as error:
            facts = {"conversation": conversation_id, "effect": type(effect).__name__}
            log.warning("effect failed", extra=facts | {"cause": repr(error)})
            return _failure(effect, getattr(error, "code", ErrorCode.TIMEOUT))
        except Exception:
            report_bug(conversation_id)
            return _failure(effect, ErrorCode.INTERNAL)

    async def _perform(
        self, effect: fx.Effect, conversation_id: str, visitor: Visitor, again: bool
    ) -> ev.Event | None:
        match effect:
            case fx.Forward() | fx.Brief() | fx.OpenSession():
                return await self._call_specialist(effect, visitor, again)
            case fx.Understand():
                reading = await self.understander.understand(effect, self.clock.today())
                return ev.Understood(reading, effect.text)
            case fx.Search():
                return ev.Searched(await self.catalog.search(effect.query))
            case fx.WriteReply():
                return await self.writer.write(effect) if self.writer else ev.ReplyWritten()
            case fx.MakeProposal():
                url = await self.proposals.make(effect, conversation_id, visitor.base_url)
                return ev.ProposalMade(url)
            case fx.LookUpAccount():
                return ev.AccountLookedUp(await self._look_up(effect))
            case fx.CloseSession():
                async with asyncio.timeout(_CLOSE_SECONDS):
                    await self._specialist(effect.session.line).close(effect.session, effect.why)
                return None

    def _specialist(self, line: Line) -> Specialist:
        if line not in self.specialists:
            raise SpecialistError(ErrorCode.UNREACHABLE, "its settings were removed")
        return self.specialists[line]

    async def _call_specialist(
        self, effect: SpecialistCall, visitor: Visitor, again: bool
    ) -> ev.Event:
        line = effect.line if isinstance(effect, fx.OpenSession) else effect.session.line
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
        user = request.user or await _or_unknown(accounts.by_email(request.email))
        agency = await _or_unknown(accounts.by_cnpj(request.cnpj)) if request.cnpj else None
        return Account(user, agency)


async def _or_unknown(look_up: Awaitable[Match]) -> Match:
    try:
        return await look_up
    except SiteUnavailable as error:
        log.warning("account look-up failed", extra={"cause": str(error)})
        return _UNKNOWN
