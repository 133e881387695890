"""What happened. Class and field names are stored in the journal."""

from dataclasses import dataclass, field
from enum import StrEnum, auto

from states.handoff import Account, Answer, ErrorCode, Line
from states.products import Matches
from states.reading import Reading
from states.slots import Slots


@dataclass(frozen=True, slots=True)
class Login:
    """The verified claims of a token."""

    subject: str
    name: str | None = None
    email: str | None = None
    roles: tuple[str, ...] = ()
    partner_code: str | None = None


@dataclass(frozen=True, slots=True)
class Caller:
    """What another agent told us about its customer."""

    summary: str = ""  # one line; all that the model sees of it
    values: Slots = field(default_factory=Slots)
    context: str = ""  # the channel's own JSON, kept for it and never read here


class Action(StrEnum):
    """What a button does."""

    ACCEPT = auto()
    DECLINE = auto()
    PERSON = auto()
    CANCEL = auto()
    MORE = auto()
    RETRY = auto()
    ADD = auto()  # value: a product id
    REMOVE = auto()
    DONE = auto()
    PLAN = auto()
    ANSWER = auto()  # value: a key of states.buttons.ANSWERS
    END = auto()
    BACK = auto()
    FIX = auto()  # value: the question to put again
    ASK = auto()  # value: words, which count as typed
    LIFT = auto()  # value: the aspect of a condition


@dataclass(frozen=True, slots=True)
class CustomerWrote:
    """The customer writes"""

    text: str
    caller: Caller | None = None


@dataclass(frozen=True, slots=True)
class ButtonPressed:
    """The customer presses a button"""

    action: Action
    value: str = ""


@dataclass(frozen=True, slots=True)
class FileAttached:
    """The customer attaches a file"""

    name: str
    mime: str


@dataclass(frozen=True, slots=True)
class LoggedIn:
    """The customer logs in"""

    login: Login


@dataclass(frozen=True, slots=True)
class DeadlineReached:
    """Time runs out"""


@dataclass(frozen=True, slots=True)
class SpecialistWrote:
    """The specialist writes unprompted"""

    key: str  # of the hand-off that it belongs to
    answer: Answer


@dataclass(frozen=True, slots=True)
class Understood:
    """The message is understood"""

    reading: Reading
    text: str = ""  # empty for a button


@dataclass(frozen=True, slots=True)
class Searched:
    """The catalogue answers"""

    matches: Matches


@dataclass(frozen=True, slots=True)
class SearchFailed:
    """The catalogue fails"""


@dataclass(frozen=True, slots=True)
class ReplyWritten:
    """The model has written"""

    reply: str | None = None  # None: the template stands
    summary: str | None = None  # only in stored journals: a reading brings the summary


@dataclass(frozen=True, slots=True)
class ProposalMade:
    """The proposal is ready"""

    url: str


@dataclass(frozen=True, slots=True)
class ProposalFailed:
    """The proposal fails"""


@dataclass(frozen=True, slots=True)
class AccountLookedUp:
    """The account look-up ends"""

    account: Account


@dataclass(frozen=True, slots=True)
class SessionOpened:
    """The specialist's session opens"""

    session_id: str
    line: Line = Line.FIRST


@dataclass(frozen=True, slots=True)
class SpecialistAnswered:
    """The specialist answers"""

    answer: Answer


@dataclass(frozen=True, slots=True)
class SpecialistFailed:
    """The call to the specialist fails"""

    code: ErrorCode


@dataclass(frozen=True, slots=True)
class Interrupted:
    """Trip itself crashed or hit a bug"""


CustomerInput = CustomerWrote | ButtonPressed | FileAttached
Input = CustomerInput | LoggedIn | DeadlineReached | SpecialistWrote
Event = (
    Input
    | Understood
    | Searched
    | SearchFailed
    | ReplyWritten
    | ProposalMade
    | ProposalFailed
    | AccountLookedUp
    | SessionOpened
    | SpecialistAnswered
    | SpecialistFailed
    | Interrupted
)
