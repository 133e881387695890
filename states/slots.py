"""What Trip can know about a customer and a trip, and how new values replace old ones."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from datetime import date, time
from decimal import Decimal
from enum import StrEnum, auto
from typing import Any


class Ask(StrEnum):
    """What a message of Trip's can ask for. Clients see these names."""

    REQUEST = auto()
    PRODUCTS = auto()
    ACCEPT_OFFER = auto()
    HAS_ACCOUNT = auto()
    ACCOUNT_TYPE = auto()
    NAME = auto()
    EMAIL = auto()
    PHONE = auto()
    COMPANY = auto()
    CNPJ = auto()
    DESTINATION = auto()
    START_DATE = auto()
    TRAVELLERS = auto()
    FLIGHTS_BOUGHT = auto()
    LODGING_BOOKED = auto()
    CONFIRM = auto()


class AccountType(StrEnum):
    TRAVELLER = "viajante"
    AGENCY = "agencia"


class Booked(StrEnum):
    YES = auto()
    NO = auto()
    UNANSWERED = auto()


class Service(StrEnum):
    GUIDE = auto()
    GUIDE_WITH_CAR = auto()
    TICKET = auto()
    REGULAR_EXPERIENCE = auto()
    PRIVATE_EXPERIENCE = auto()
    TRANSFER = auto()
    VEHICLE_AT_DISPOSAL = auto()
    OTHER = auto()


class Preference(StrEnum):
    PRIVATE = auto()
    GROUP = auto()


class Source(StrEnum):
    """Where a value came from."""

    RULES = auto()
    MODEL = auto()
    BUTTON = auto()
    LOGIN = auto()
    CALLER = auto()
    PRODUCT = auto()


@dataclass(frozen=True, slots=True)
class Budget:
    text: str  # in the customer's words
    amount: Decimal | None = None  # only when one figure is plainly the whole budget
    currency: str | None = None  # ISO 4217


@dataclass(frozen=True, slots=True)
class Slots:
    """Validated values. None, or an empty tuple, means unknown."""

    has_account: bool | None = None
    account_type: AccountType | None = None
    name: str | None = None
    email: str | None = None
    phone: str | None = None  # digits, with the country code
    company: str | None = None
    cnpj: str | None = None  # 14 characters, upper case

    destination: str | None = None
    destination_preposition: str | None = None  # "na" of "na Capadócia", for natural sentences
    extra_destinations: tuple[str, ...] = ()
    start_date: date | None = None
    period: str | None = None  # a time that names no day, with its preposition: "em maio"
    adults: int | None = None
    children: int | None = None
    party_size: int | None = None  # "4 pessoas": a total that does not say who is a child
    flights_bought: Booked | None = None
    lodging_booked: Booked | None = None

    product: str | None = None  # "passeio de balão"; None for words as vague as "passeios"
    services: tuple[Service, ...] = ()
    budget: Budget | None = None
    has_itinerary: bool | None = None
    preference: Preference | None = None
    has_special_needs: bool | None = None
    special_needs: str | None = None
    booking_id: str | None = None

    outbound_from: str | None = None
    outbound_to: str | None = None
    outbound_date: date | None = None
    outbound_time: time | None = None
    return_from: str | None = None
    return_to: str | None = None
    return_date: date | None = None
    return_time: time | None = None
    small_bags: int | None = None
    large_bags: int | None = None

    def known(self) -> dict[str, Any]:
        return {
            name: value
            for name in SLOT_NAMES
            if (value := getattr(self, name)) is not None and value != ()
        }

    def only(self, names: Iterable[str]) -> "Slots":
        return Slots(**{name: getattr(self, name) for name in names})

    @property
    def travellers(self) -> int | None:
        """How many people travel, if that is known."""
        if self.party_size is not None or self.adults is None:
            return self.party_size
        return self.adults + (self.children or 0)

    def answers(self, ask: Ask) -> bool:
        if ask is Ask.TRAVELLERS:
            return self.adults is not None
        return getattr(self, ask, None) is not None


SLOT_NAMES = tuple(field.name for field in fields(Slots))
IDENTITY_SLOTS = SLOT_NAMES[: SLOT_NAMES.index("destination")]
TRIP_SLOTS = SLOT_NAMES[len(IDENTITY_SLOTS) :]
TRANSFER_SLOTS = SLOT_NAMES[SLOT_NAMES.index("outbound_from") :]


class Why(StrEnum):
    """Why a proposed value was not taken."""

    INVALID = auto()
    PAST = auto()
    NEEDS_DAY = auto()
    NEEDS_AREA_CODE = auto()
    AMBIGUOUS = auto()
    TOO_LONG = auto()
    NOT_IN_MESSAGE = auto()  # the model's; never shown to the customer
    SET_BY_LOGIN = auto()


@dataclass(frozen=True, slots=True)
class Rejection:
    slot: str  # a slot's name, or "travellers"
    why: Why
    source: Source = Source.RULES


def merge(old: Slots, new: Slots) -> Slots:
    """Lay new values over old ones, dropping the old values that they contradict."""
    changes = new.known()
    if not changes:
        return old
    destination = new.destination or old.destination
    places = dict.fromkeys((*old.extra_destinations, *new.extra_destinations))
    if destination is None and places:
        destination = changes["destination"] = next(iter(places))
    changes["extra_destinations"] = tuple(place for place in places if place != destination)
    changes["services"] = tuple(dict.fromkeys((*old.services, *new.services)))
    if destination != old.destination:
        changes["destination_preposition"] = new.destination_preposition
    if new.start_date and old.start_date:
        changes["period"] = new.period
        if old.outbound_date == old.start_date:
            changes.setdefault("outbound_date", new.start_date)
    if new.has_special_needs is False:
        changes["special_needs"] = None
    return replace(old, **changes | _party(old, new))


def _party(old: Slots, new: Slots) -> dict[str, Any]:
    """Keep the total and its split consistent, without guessing either."""
    if new.adults is None and new.children is None:
        if new.party_size is None or new.party_size == old.travellers:
            return {}
        return {"adults": None, "children": None}
    adults, children = new.adults, new.children
    total = new.party_size or (old.party_size if old.adults is None else None)
    if children is None:
        # A party restated as adults only has no children; a first count of adults completes it.
        children = (old.children or 0) if old.adults is None else 0
    elif adults is None:
        adults = total - children if total and total > children else old.adults
    if adults is not None:
        total = new.party_size if new.party_size == adults + children else None
    return {"adults": adults, "children": children, "party_size": total}
