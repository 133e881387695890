"""What must be done outside the machine. Each result comes back as an event."""

from dataclasses import dataclass, field
from typing import Literal

from states.conversation import Exchange
from states.handoff import CloseReason, Envelope, Line, Match, Session
from states.party import Party, Share
from states.products import PAGE_SIZE, Product, Query
from states.slots import Ask, Slots


@dataclass(frozen=True, slots=True)
class Understand:
    """Read the message, by a model if there is one, and look up what it asks"""

    text: str
    asks: tuple[Ask, ...] = ()  # what Trip's last message asked for, in order
    known: Slots = field(default_factory=Slots)
    shown: tuple[Product, ...] = ()  # the latest cards first, in the order displayed
    chosen: tuple[Product, ...] = ()
    caller_summary: str = ""
    on_screen: int = PAGE_SIZE  # how many of `shown` the last search gave
    plan_listed: bool = False  # the last list that the customer saw was `chosen`, not cards
    recent: tuple[Exchange, ...] = ()  # oldest first
    summary: str | None = None
    focus: tuple[str, ...] = ()  # the products last spoken of, by id
    question: str = ""  # the message before, if it asked about a product
    query: Query | None = None  # the search in play
    party: Party | None = None
    has_a_problem: bool = False  # with a purchase


@dataclass(frozen=True, slots=True)
class Search:
    """Search the catalogue"""

    query: Query


@dataclass(frozen=True, slots=True)
class WriteReply:
    """Have the model word the reply"""

    situation: Literal["found", "nothing_fits"]
    text: str  # the customer's request
    trip: Slots  # without the customer's identity
    products: tuple[Product, ...] = ()  # what fits, or the alternatives
    caller_summary: str = ""


@dataclass(frozen=True, slots=True)
class MakeProposal:
    """Make the proposal PDF"""

    slots: Slots
    products: tuple[Product, ...]
    whitelabel: str | None = None
    client: str = ""  # whom the agency's proposal is for
    ages: tuple[int, ...] = ()  # of the children
    apart: tuple[Share, ...] = ()
    briefing: tuple[str, ...] = ()  # only in format 1's journals; it is never printed


@dataclass(frozen=True, slots=True)
class LookUpAccount:
    """Look up the account and the agency"""

    user: Match | None  # from the login, or the customer's word that there is no account
    email: str
    cnpj: str | None = None


@dataclass(frozen=True, slots=True)
class OpenSession:
    """Open a session with the specialist"""

    envelope: Envelope
    line: Line = Line.FIRST


@dataclass(frozen=True, slots=True)
class Brief:
    """Send the specialist the context"""

    session: Session
    envelope: Envelope


@dataclass(frozen=True, slots=True)
class Forward:
    """Send the specialist the customer's message"""

    session: Session
    text: str  # the message, or the file's name
    attachment: str | None = None  # the file's media type


@dataclass(frozen=True, slots=True)
class CloseSession:
    """Close the specialist's session"""

    session: Session
    why: CloseReason


Effect = (
    Understand
    | Search
    | WriteReply
    | MakeProposal
    | LookUpAccount
    | OpenSession
    | Brief
    | Forward
    | CloseSession
)
