"""The hand-off contract, the same for every kind of specialist."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum, auto

from states.party import Party
from states.products import Product
from states.slots import Ask, Slots


class Moment(StrEnum):
    M1 = "M1"  # nothing in the catalogue fits
    M2 = "M2"  # the customer asks for a person
    M3 = "M3"  # a custom tour or quote, without proposal access
    M4 = "M4"  # a pending issue in a proposal


class Reason(StrEnum):
    PRODUCT_NOT_FOUND = "produto_nao_encontrado"
    PERSON_REQUESTED = "pedido_humano"
    CUSTOM_TOUR = "tour_personalizado"
    QUOTE = "orcamento"
    AFTER_SALES = "pos_venda"  # only ever for the human desk


class IssueKind(StrEnum):
    UNPRICED_ITEM = auto()
    COMMERCIAL_DOUBT = auto()
    PROPOSAL_ERROR = auto()


@dataclass(frozen=True, slots=True)
class PendingIssue:
    kind: IssueKind
    detail: str = ""  # the products' names, or the customer's words


@dataclass(frozen=True, slots=True)
class Offer:
    """Why a specialist is offered or wanted."""

    moment: Moment
    reason: Reason
    issue: PendingIssue | None = None


class Presence(StrEnum):
    EXISTING = auto()
    NEW = auto()
    UNKNOWN = auto()  # the look-up failed, or there is nowhere to look


@dataclass(frozen=True, slots=True)
class Match:
    presence: Presence
    id: str | None = None


@dataclass(frozen=True, slots=True)
class Account:
    """What the site knows of the customer. Never shown to the customer."""

    user: Match = Match(Presence.UNKNOWN)
    agency: Match | None = None  # by CNPJ, so always unverified; None for a traveller

    @property
    def presence(self) -> Presence:
        found = {match.presence for match in (self.user, self.agency) if match}
        return next(p for p in (Presence.EXISTING, Presence.UNKNOWN, Presence.NEW) if p in found)


@dataclass(frozen=True, slots=True)
class Envelope:
    """All that a specialist is told. It holds no token and no transcript."""

    key: str  # "{conversation}:{8 hex}"
    conversation_id: str
    environment: str
    channel: str
    moment: Moment
    reason: Reason
    slots: Slots
    account: Account = field(default_factory=Account)
    authenticated: bool = False  # by login; otherwise a match of the user is unverified
    whitelabel: str | None = None
    chosen: tuple[Product, ...] = ()
    considered: tuple[Product, ...] = ()  # shown and not chosen
    asked_about: tuple[Product, ...] = ()  # those of them that were last spoken of
    priced_for: Party | None = None  # whom a question named, if the slots do not say who goes
    briefing: tuple[str, ...] = ()  # the request in the customer's own words
    notes: tuple[str, ...] = ()  # the customer's further wishes and questions
    problem: tuple[str, ...] = ()  # with a purchase
    empty_search: str | None = None
    issue: PendingIssue | None = None
    written_summary: str | None = None  # the model's, already checked
    confirmed: tuple[str, ...] = ()  # required values that are known
    pending: tuple[str, ...] = ()  # required values that are not


def conversation_of(key: str) -> str:
    """The conversation that a hand-off's key belongs to."""
    return key.rpartition(":")[0]


class Line(StrEnum):
    """Which specialist: the one that takes hand-offs, or the one that takes its escalations."""

    FIRST = auto()
    ESCALATION = auto()


@dataclass(frozen=True, slots=True)
class Session:
    """An open conversation with a specialist."""

    key: str
    id: str
    line: Line = Line.FIRST
    sequence: int = 1  # of the last message sent; 1 is the briefing
    memory: str = ""  # the specialist adapter's own, carried from each answer to the next call


class Status(StrEnum):
    COMPLETED = "COMPLETED"
    RETURN_TO_TRIAGE = "RETURN_TO_TRIAGE"
    ESCALATED = "ESCALATED"
    FAILED = "FAILED"


class ErrorCode(StrEnum):
    TIMEOUT = auto()
    UNREACHABLE = auto()
    NOT_AUTHORISED = auto()
    REJECTED = auto()
    SESSION_GONE = auto()
    OVERLOADED = auto()
    SERVER_ERROR = auto()
    BAD_REPLY = auto()
    BREAKER_OPEN = auto()
    AGENT_ERROR = auto()
    SILENT = auto()
    NO_ANSWER = auto()
    UNCONFIRMED = auto()
    NOT_ELIGIBLE = auto()
    INTERNAL = auto()


class NextAction(StrEnum):
    NONE = auto()
    RESUME_TRIP = auto()
    WHATSAPP = auto()


class CloseReason(StrEnum):
    FINISHED = auto()  # by the specialist's marker, or by the customer
    TRANSFER = auto()
    IDLE = auto()
    ERROR = auto()


@dataclass(frozen=True, slots=True)
class Answer:
    """What a specialist said or signalled."""

    texts: tuple[str, ...] = ()  # for the customer, unchanged
    status: Status | None = None  # None: the relay goes on
    outcome: str = ""  # the specialist's word for its ending, such as "case_criado"
    session_closed: bool = False  # the specialist closed the session itself
    awaiting: bool = False  # taken; a reply will be pushed later
    memory: str | None = None  # replaces Session.memory


@dataclass(frozen=True, slots=True)
class Result:
    """How a hand-off ended."""

    status: Status
    summary: str  # the specialist's outcome, or our own short word for the cause
    next_action: NextAction
    error_code: ErrorCode | None = None


@dataclass(frozen=True)
class Handoff:
    """A hand-off from the customer's consent to its result."""

    key: str
    offer: Offer
    partial: bool = False  # the customer chose to go on without a required value
    account: Account | None = None  # None until it has been looked up
    asked: tuple[str, ...] = ()  # optional questions that are not to be put again
    failed_tries: tuple[str, ...] = ()  # one entry for each failed try at a value
    questions: tuple[tuple[Ask, ...], ...] = ()  # the latest ones put, for going back
    line: Line = Line.FIRST
    session: Session | None = None
    silent_turns: int = 0
    awaiting_answer: bool = False
    answered: bool = False  # the specialist has said something in this session
    deadline: datetime | None = None
    result: Result | None = None
    outcome: str = ""  # the lead's, once there is a result


class Outcome(StrEnum):
    """Where a lead stands. A specialist's own ending, such as "case_criado", is kept as it came."""

    COLLECTING = auto()
    RELAYING = auto()
    ABANDONED = auto()
    WHATSAPP = auto()  # never sent to a specialist
    ESCALATED = auto()
    FAILED = auto()
    UNKNOWN = auto()  # the specialist may or may not have made the Case


@dataclass(frozen=True, slots=True)
class Lead:
    envelope: Envelope
    outcome: str
    result: Result | None = None
