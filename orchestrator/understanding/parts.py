"""What every reader proposes: a message cut into parts, each with what it does and its values.

`docs/examples.md` defines the acts and the marks.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

Act = StrEnum(
    "Act",
    """
    SEARCH BROWSE CUSTOM_TOUR QUOTE MORE RETRY ADD REMOVE DONE SHOW_PLAN NOTE NARROW LIFT BOOK
    INFORM CORRECT JOINS LEAVES YES NO OK LIKEWISE DONT_KNOW REFUSE HAS_ACCOUNT NO_ACCOUNT
    PERSONAL AGENCY FLIGHTS_YES FLIGHTS_NO LODGING_YES LODGING_NO BOTH_YES BOTH_NO ONLY_FLIGHTS
    ONLY_LODGING ITINERARY_YES ITINERARY_NO
    PERSON WAIT BACK REPEAT MENU CANCEL RESTART GREETING THANKS GOODBYE CHATTER
    UPSET MAY_I_ASK WHO_ARE_YOU WHAT_CAN_YOU_DO WHY_MY_DATA PRICE PAYMENT CANCELLATION HOW_LONG
    PRODUCT_QUESTION QUESTION COMMERCIAL_DOUBT PROPOSAL_PROBLEM AFTER_SALES
    """,
)

Mark = StrEnum(
    "Mark",
    """
    NAME COMPANY PLACE EXTRA REGION FROM TO PRODUCT DATE END PARTY BUDGET NEEDS OLD
    """,
)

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
