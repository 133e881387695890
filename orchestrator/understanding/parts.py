"""What every reader proposes: a message cut into parts, each with what it does and its values.

`docs/examples.md` defines the acts and the marks.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto


class Act(StrEnum):
    SEARCH = auto()
    BROWSE = auto()
    CUSTOM_TOUR = auto()
    QUOTE = auto()
    MORE = auto()
    RETRY = auto()
    ADD = auto()
    REMOVE = auto()
    DONE = auto()
    SHOW_PLAN = auto()
    NOTE = auto()

    INFORM = auto()
    CORRECT = auto()
    JOINS = auto()
    LEAVES = auto()
    YES = auto()
    NO = auto()
    OK = auto()
    LIKEWISE = auto()
    DONT_KNOW = auto()
    REFUSE = auto()
    HAS_ACCOUNT = auto()
    NO_ACCOUNT = auto()
    PERSONAL = auto()
    AGENCY = auto()
    FLIGHTS_YES = auto()
    FLIGHTS_NO = auto()
    LODGING_YES = auto()
    LODGING_NO = auto()
    BOTH_YES = auto()
    BOTH_NO = auto()
    ONLY_FLIGHTS = auto()
    ONLY_LODGING = auto()
    ITINERARY_YES = auto()
    ITINERARY_NO = auto()

    PERSON = auto()
    WAIT = auto()
    BACK = auto()
    REPEAT = auto()
    MENU = auto()
    CANCEL = auto()
    RESTART = auto()
    GREETING = auto()
    THANKS = auto()
    GOODBYE = auto()
    CHATTER = auto()

    UPSET = auto()
    MAY_I_ASK = auto()
    WHO_ARE_YOU = auto()
    WHAT_CAN_YOU_DO = auto()
    WHY_MY_DATA = auto()
    PRICE = auto()
    PAYMENT = auto()
    CANCELLATION = auto()
    HOW_LONG = auto()
    PRODUCT_QUESTION = auto()
    QUESTION = auto()
    COMMERCIAL_DOUBT = auto()
    PROPOSAL_PROBLEM = auto()
    AFTER_SALES = auto()


class Mark(StrEnum):
    NAME = auto()
    COMPANY = auto()
    PLACE = auto()
    EXTRA = auto()
    REGION = auto()
    FROM = auto()
    TO = auto()
    PRODUCT = auto()
    DATE = auto()
    END = auto()
    PARTY = auto()
    BUDGET = auto()
    NEEDS = auto()
    OLD = auto()


REQUESTS = (Act.SEARCH, Act.BROWSE, Act.CUSTOM_TOUR, Act.QUOTE)
AMENDMENTS = (Act.CORRECT, Act.JOINS, Act.LEAVES)
TELLING = (Act.INFORM, *AMENDMENTS, *REQUESTS)  # whose point is to give values
QUESTIONS = (
    *(Act.WHO_ARE_YOU, Act.WHAT_CAN_YOU_DO, Act.WHY_MY_DATA, Act.PRICE, Act.PAYMENT),
    *(Act.CANCELLATION, Act.HOW_LONG, Act.PRODUCT_QUESTION, Act.QUESTION, Act.COMMERCIAL_DOUBT),
)
ASIDES = (*QUESTIONS, Act.PROPOSAL_PROBLEM, Act.AFTER_SALES, Act.MAY_I_ASK, Act.UPSET, Act.CHATTER)

# A reading is acted on from the first chance, and needs no confirmation from the second.
LIKELY = 0.5
SURE = 0.8


@dataclass(frozen=True, slots=True)
class Marked:
    """Words that hold a value. Positions count the message's words."""

    mark: Mark
    start: int
    end: int
    chance: float = 1.0
    means: str = ""  # what a model worked out from them


@dataclass(frozen=True, slots=True)
class Part:
    start: int
    end: int
    act: Act  # the likeliest
    chances: Mapping[Act, float]
    marks: tuple[Marked, ...] = ()

    def chance(self, *acts: Act) -> float:
        """That the part does any of these."""
        return sum(self.chances.get(act, 0.0) for act in acts)
