"""The persisted value of one conversation. Its size does not grow with the number of turns."""

from dataclasses import dataclass, field
from enum import StrEnum, auto

from states.events import Caller, Login
from states.handoff import Handoff, Offer
from states.party import Party
from states.products import PAGE_SIZE, Plan, Product, Query
from states.replies import Reply
from states.slots import Ask, Slots, Source


class Channel(StrEnum):
    WEBCHAT = auto()
    SSE = auto()
    A2A = auto()


class Cause(StrEnum):
    """Why the customer gets WhatsApp and not a specialist."""

    FLAG_OFF = auto()
    NO_CREDENTIALS = auto()
    CHANNEL = auto()
    WHITELABEL = auto()
    BREAKER_OPEN = auto()
    RATE_LIMITED = auto()
    EARLIER_FAILURE = auto()
    EARLIER_ESCALATION = auto()
    NOT_IDENTIFIED = auto()
    OPEN_FAILED = auto()
    RELAY_FAILED = auto()
    NO_ANSWER = auto()
    ESCALATED = auto()


@dataclass(frozen=True, slots=True)
class Exchange:
    """An earlier message of the customer's, and what Trip had asked."""

    asks: tuple[Ask, ...]
    text: str


@dataclass(frozen=True, slots=True)
class Request:
    """The trip as it stood before a change that the customer may undo."""

    slots: Slots  # without the identity
    unsure: tuple[str, ...] = ()
    briefing: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    plan: Plan | None = None
    offer: Offer | None = None


@dataclass(frozen=True)
class Conversation:
    id: str
    channel: Channel = Channel.WEBCHAT
    whitelabel: str | None = None  # the partner's origin
    state: str = "discovering"
    asks: tuple[Ask, ...] = (Ask.REQUEST,)
    login: Login | None = None
    caller: Caller | None = None

    slots: Slots = field(default_factory=Slots)
    sources: dict[str, Source] = field(default_factory=dict)
    unsure: tuple[str, ...] = ()  # slots to confirm before a hand-off
    recent: tuple[Exchange, ...] = ()
    briefing: tuple[str, ...] = ()  # the request, in the customer's words
    notes: tuple[str, ...] = ()  # wishes and questions that Trip said it would pass on
    remark: str = ""  # the last thing that Trip could not help with: M2's likely topic
    summary: str | None = None  # the model's; dropped when a value that it may hold changes
    trip_sent: bool = False  # so the next request starts a new trip

    query: Query | None = None
    request_text: str = ""  # set while a typed request is being searched
    search_failed: bool = False
    shown: tuple[Product, ...] = ()
    on_screen: int = PAGE_SIZE  # how many of them the last search gave
    more: bool = False  # the search has a further page
    focus: tuple[str, ...] = ()  # the products last spoken of, by id
    question: str = ""  # the last message's, if it was about a product
    party: Party | None = None  # whom prices are for; a question may have said it
    problem: tuple[str, ...] = ()  # with a purchase, in the customer's words
    plan_listed: bool = False  # the last list that the customer saw was the plan, not cards
    browsed: str | None = None  # a place that is being looked at, and is not part of the trip
    empty_search: str | None = None
    plan: Plan | None = None
    undo: Request | None = None

    offer: Offer | None = None  # made, and not yet answered
    handoff: Handoff | None = None  # the current one, or the last
    handoffs: int = 0
    barred: Cause | None = None  # no further hand-off in this conversation
    privacy_told: bool = False

    draft: Reply | None = None  # what the next message will carry, gathered over a turn's steps
