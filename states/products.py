"""Catalogue products, and the tour or quote that a customer builds from them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum, auto

from states.conditions import Condition

PAGE_SIZE = 4
MOST_REMEMBERED = 5 * PAGE_SIZE
MOST_CHOSEN = 30


@dataclass(frozen=True, slots=True)
class Facts:
    """The catalogue's cells, as the shop typed them. An empty one is unknown."""

    child_price: str = ""
    price_unit: str = ""
    duration: str = ""
    includes: str = ""
    excludes: str = ""
    min_age: str = ""  # empty is no limit
    meeting_point: str = ""
    times: str = ""
    days: str = ""
    languages: str = ""
    cancellation: str = ""
    accessibility: str = ""
    bring: str = ""
    tags: str = ""


NO_FACTS = Facts()


@dataclass(frozen=True, slots=True)
class Product:
    id: str
    name: str
    destination: str
    type: str = ""
    price: Decimal | None = None  # what is charged, so a sale's price; None is "unpriced"
    currency: str = "BRL"
    description: str = ""
    url: str = ""
    image: str = ""
    full_price: Decimal | None = None  # the usual price, during a sale
    child_price: Decimal | None = None  # only when the cell holds one amount
    per_group: bool = False  # otherwise the price is per person
    group_size: int | None = None  # the most people that a group's price covers
    facts: Facts = NO_FACTS

    @property
    def sold_online(self) -> bool:
        return bool(self.url) and self.price is not None

    def is_in(self, places: Iterable[str]) -> bool:
        """Its destination is one of these places, or its name has one."""
        there, name = self.destination.casefold(), self.name.casefold()
        return any(p in there or there in p or p in name for p in map(str.casefold, places))

    def in_brief(self) -> "Product":
        """What a later pick or the Case needs. The conversation is stored on every turn."""
        return replace(self, description="", image="", facts=NO_FACTS)


@dataclass(frozen=True, slots=True)
class Query:
    terms: str | None = None  # what the customer wants; None asks for all of a destination
    destinations: tuple[str, ...] = ()  # any of these; none means anywhere
    offset: int = 0
    limit: int = PAGE_SIZE
    conditions: tuple[Condition, ...] = ()
    words: str = ""  # the whole request: what `terms` leaves out only orders the products
    also: tuple[str, ...] = ()  # further things asked for in the same message
    place_assumed: bool = False  # the destinations come from an earlier message
    only_if_plain: bool = False  # the words may be no request at all
    picked: tuple[str, ...] | None = None  # the ids that a model chose, if it was asked


@dataclass(frozen=True, slots=True)
class Matches:
    fits: tuple[Product, ...] = ()
    alternatives: tuple[Product, ...] = ()  # right place, other kind; only when nothing fits
    more: bool = False
    elsewhere: bool = False  # what fits is not in the query's destinations
    unmet: tuple[Condition, ...] = ()  # these leave nothing; the alternatives fit without them
    currency: str = ""  # that in which prices were compared
    other_currencies: bool = False  # so some products were left out


class PlanKind(StrEnum):
    CUSTOM_TOUR = auto()
    QUOTE = auto()


@dataclass(frozen=True, slots=True)
class Plan:
    """A custom tour or quote under way."""

    kind: PlanKind
    products: tuple[Product, ...] = ()
    finished: bool = False  # the customer has said that the choice is complete
    delivered: bool = False  # as a PDF, so a request for a proposal now means another one

    @property
    def unpriced(self) -> tuple[Product, ...]:
        return tuple(product for product in self.products if product.price is None)
