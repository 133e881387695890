"""What a customer requires of the products that a search shows."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum, auto


class Aspect(StrEnum):
    """What a condition is about. A new condition replaces those of its aspect."""

    PRICE = auto()  # `amount`, in the currency `word` if one was named
    DURATION = auto()  # `amount` minutes
    DAY_PART = auto()  # `word`: any of morning, afternoon and night
    WEEKDAY = auto()  # `word`: any of monday to sunday
    AGE = auto()  # of the youngest: `amount` years
    ACCESSIBILITY = auto()
    LANGUAGE = auto()  # `word`, in Portuguese
    INCLUSION = auto()  # `word`, as the customer typed it
    ON_SALE = auto()
    ORDER = auto()  # `word`: cheapest, dearest, shortest or longest


class Bound(StrEnum):
    AT_MOST = auto()
    UNDER = auto()
    AT_LEAST = auto()
    OVER = auto()


@dataclass(frozen=True, slots=True)
class Condition:
    aspect: Aspect
    word: str = ""
    amount: Decimal | None = None
    bound: Bound = Bound.AT_MOST


# These belong to one search. The others hold until the customer lifts them.
PASSING = (Aspect.ORDER, Aspect.INCLUSION, Aspect.ON_SALE)
OF_THE_TRAVELLERS = (Aspect.AGE, Aspect.ACCESSIBILITY)
_MOST = 12


def revised(
    old: Iterable[Condition], new: Collection[Condition], lifted: Iterable[Aspect] = ()
) -> tuple[Condition, ...]:
    """Inclusions add up: "com almoço", then "e com transfer", wants both."""
    replaced = {each.aspect for each in new} - {Aspect.INCLUSION}
    dropped = replaced.union(lifted)
    kept = (each for each in old if each.aspect not in dropped)
    return tuple(dict.fromkeys((*kept, *new)))[-_MOST:]
