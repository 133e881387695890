"""Who may hand off, and what each moment requires."""

import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from states.conversation import Cause, Conversation
from states.events import Login
from states.handoff import Account, Envelope, Handoff, Line, Moment
from states.slots import IDENTITY_SLOTS, AccountType, Ask, Slots

MOST_TRIES = 2
TRIP_REQUIRED = (Ask.DESTINATION, Ask.START_DATE)
BOOKINGS = (Ask.FLIGHTS_BOUGHT, Ask.LODGING_BOOKED)
OPTIONAL_ASKS = (Ask.HAS_ACCOUNT, Ask.TRAVELLERS, *BOOKINGS)

_NO_REQUEST: dict[str, Any] = {
    **dict.fromkeys(("plan", "empty_search", "summary", "party")),
    **dict.fromkeys(("shown", "briefing"), ()),
}
_PROPOSAL_ROLE = re.compile(r"ROLE_AFFILIATED_(PARENT|EMPLOYEE)|ROLE_.+_ADMIN")


@dataclass(frozen=True, slots=True)
class Policy:
    """The operator's settings, as far as the machine needs them."""

    environment: str = "production"
    enabled: bool = True
    configured: bool = True
    channels: tuple[str, ...] = ("sse", "webchat")
    allow_whitelabel: bool = False
    has_escalation_line: bool = False
    desk: Line | None = None  # the line that people answer
    model_writes: bool = False
    idle_after: timedelta = timedelta(minutes=30)
    answer_within: timedelta = timedelta(minutes=5)


@dataclass(frozen=True, slots=True)
class World:
    """All that a step knows besides the conversation and the event."""

    now: datetime
    policy: Policy = Policy()
    breaker_open: bool = False
    rate_limited: bool = False


def account_type_of(login: Login) -> AccountType:
    affiliated = any(role.startswith("ROLE_AFFILIATED") for role in login.roles)
    return AccountType.AGENCY if affiliated or login.partner_code else AccountType.TRAVELLER


def has_proposal_access(login: Login | None) -> bool:
    return login is not None and any(map(_PROPOSAL_ROLE.fullmatch, login.roles))


def slots_of(login: Login | None) -> Slots:
    """What a login settles. Chat never overrides it."""
    if login is None:
        return Slots()
    kind = account_type_of(login)
    return Slots(has_account=True, account_type=kind, name=login.name, email=login.email)


def obstacle(conversation: Conversation, world: World) -> Cause | None:
    """Why this conversation cannot go to a specialist now, if it cannot."""
    policy = world.policy
    checks = (
        (not policy.enabled, Cause.FLAG_OFF),
        (not policy.configured, Cause.NO_CREDENTIALS),
        (conversation.channel not in policy.channels, Cause.CHANNEL),
        (conversation.whitelabel and not policy.allow_whitelabel, Cause.WHITELABEL),
        (conversation.barred, conversation.barred),
        (world.breaker_open, Cause.BREAKER_OPEN),
        (world.rate_limited, Cause.RATE_LIMITED),
    )
    return next((cause for applies, cause in checks if applies), None)


def identity_required(slots: Slots) -> tuple[Ask, ...]:
    agency = (Ask.COMPANY, Ask.CNPJ) if slots.account_type is AccountType.AGENCY else ()
    return (Ask.ACCOUNT_TYPE, Ask.NAME, Ask.EMAIL, Ask.PHONE, *agency)


def missing(slots: Slots, asks: tuple[Ask, ...]) -> tuple[Ask, ...]:
    return tuple(ask for ask in asks if not slots.answers(ask))


def unanswered(conversation: Conversation) -> tuple[Ask, ...]:
    """What is left of the last question."""
    return missing(conversation.slots, conversation.asks)


def _given_up(handoff: Handoff, ask: Ask) -> bool:
    return ask in OPTIONAL_ASKS and (ask in handoff.asked or exhausted(handoff, (ask,)))


def exhausted(handoff: Handoff, asks: tuple[Ask, ...]) -> bool:
    return any(handoff.failed_tries.count(ask) >= MOST_TRIES for ask in asks)


def identity_question(slots: Slots, handoff: Handoff) -> tuple[Ask, ...]:
    """The next question about who the customer is; empty once they are identified."""
    if (
        slots.has_account is None
        and slots.email is None
        and not _given_up(handoff, Ask.HAS_ACCOUNT)
    ):
        return (Ask.HAS_ACCOUNT, Ask.EMAIL)
    if slots.account_type is None:
        repair_email = slots.email is None and Ask.EMAIL in handoff.failed_tries
        return (Ask.EMAIL,) if repair_email else (Ask.ACCOUNT_TYPE,)
    return missing(slots, identity_required(slots))


def case_question(slots: Slots, handoff: Handoff) -> tuple[Ask, ...]:
    """The next question about the trip; empty once the Case can go."""
    if handoff.offer.moment is Moment.M2 or handoff.partial:
        return ()
    for group in ((*TRIP_REQUIRED, Ask.TRAVELLERS), BOOKINGS):
        if asks := tuple(ask for ask in missing(slots, group) if not _given_up(handoff, ask)):
            return asks
    return ()


def confirms_values(conversation: Conversation) -> bool:
    """`confirm` also asks for leave to go on without a value, which comes first."""
    handoff = conversation.handoff
    if conversation.asks != (Ask.CONFIRM,) or handoff is None:
        return False
    return not case_question(conversation.slots, handoff)


def envelope_of(conversation: Conversation, handoff: Handoff, policy: Policy) -> Envelope:
    # A lead may be pushed as it stands. Of its unconfirmed values it keeps only the contacts.
    slots = conversation.slots.without(set(conversation.unsure) - {"email", "phone"})
    offer = handoff.offer
    if conversation.problem:  # whatever the customer was browsing is beside the point
        slots = slots.only((*IDENTITY_SLOTS, "booking_id"))
        conversation = replace(conversation, **_NO_REQUEST)
    required = () if conversation.problem else (*identity_required(slots), *TRIP_REQUIRED)
    chosen = conversation.plan.products if conversation.plan else ()
    chosen_ids, party = {product.id for product in chosen}, conversation.party
    # Cards of a place that the trip has left were not considered for it.
    there = {p.destination for p in conversation.shown if p.is_in(slots.places)}
    seen = [p for p in conversation.shown if p.destination in there or not slots.places]
    return Envelope(
        key=handoff.key,
        conversation_id=conversation.id,
        environment=policy.environment,
        channel=conversation.channel,
        moment=offer.moment,
        reason=offer.reason,
        slots=slots,
        account=handoff.account or Account(),
        authenticated=conversation.login is not None,
        whitelabel=conversation.whitelabel,
        chosen=chosen,
        considered=tuple(p for p in seen if p.id not in chosen_ids),
        asked_about=tuple(p for p in seen if p.id in {*conversation.focus} - chosen_ids),
        priced_for=party if party and party.adults and not slots.travellers else None,
        briefing=conversation.briefing,
        notes=conversation.notes,
        problem=conversation.problem,
        empty_search=conversation.empty_search,
        issue=offer.issue,
        written_summary=conversation.summary,
        confirmed=tuple(ask for ask in required if slots.answers(ask)),
        pending=missing(slots, required),
    )
