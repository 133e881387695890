"""What Trip can know about a customer and a trip."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, fields
from datetime import date, time
from decimal import Decimal
from enum import StrEnum, auto
from typing import Any

AND_ALSO = " + "  # between several products in one slot; a search is for the first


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


class Kind(StrEnum):
    """The sort of value that a slot holds, which decides how it is read and shown."""

    YES_NO = auto()
    CHOICE = auto()
    NAME = auto()
    COMPANY = auto()
    EMAIL = auto()
    PHONE = auto()  # digits, with the country code
    CNPJ = auto()  # 14 characters, upper case
    CODE = auto()
    PLACE = auto()
    TEXT = auto()
    DATE = auto()
    PERIOD = auto()  # a time that names no day, with its preposition: "em maio"
    TIME = auto()
    COUNT = auto()
    MONEY = auto()


class Group(StrEnum):
    """Slots that are kept or dropped together when the customer's request changes."""

    IDENTITY = auto()
    PLACE = auto()
    DATES = auto()
    PARTY = auto()
    BOOKINGS = auto()
    PRODUCT = auto()
    WISHES = auto()
    TRANSFER = auto()


@dataclass(frozen=True, slots=True)
class Slot:
    kind: Kind
    group: Group
    ask: Ask | None = None  # the question that it answers
    personal: bool = False  # hidden from staff and from the model, and replaced in exports


def _slot(
    kind: Kind, group: Group, ask: Ask | None = None, *, personal: bool = False, many: bool = False
) -> Any:
    return field(default=() if many else None, metadata={"slot": Slot(kind, group, ask, personal)})


@dataclass(frozen=True, slots=True)
class Slots:
    """Every slot, declared once. Values are validated; None, or an empty tuple, means unknown."""

    has_account: bool | None = _slot(Kind.YES_NO, Group.IDENTITY, Ask.HAS_ACCOUNT)
    account_type: AccountType | None = _slot(Kind.CHOICE, Group.IDENTITY, Ask.ACCOUNT_TYPE)
    name: str | None = _slot(Kind.NAME, Group.IDENTITY, Ask.NAME, personal=True)
    email: str | None = _slot(Kind.EMAIL, Group.IDENTITY, Ask.EMAIL, personal=True)
    phone: str | None = _slot(Kind.PHONE, Group.IDENTITY, Ask.PHONE, personal=True)
    company: str | None = _slot(Kind.COMPANY, Group.IDENTITY, Ask.COMPANY, personal=True)
    cnpj: str | None = _slot(Kind.CNPJ, Group.IDENTITY, Ask.CNPJ, personal=True)

    destination: str | None = _slot(Kind.PLACE, Group.PLACE, Ask.DESTINATION)
    # "na" of "na Capadócia", for natural sentences
    destination_preposition: str | None = _slot(Kind.TEXT, Group.PLACE, Ask.DESTINATION)
    extra_destinations: tuple[str, ...] = _slot(Kind.PLACE, Group.PLACE, Ask.DESTINATION, many=True)
    start_date: date | None = _slot(Kind.DATE, Group.DATES, Ask.START_DATE)
    end_date: date | None = _slot(Kind.DATE, Group.DATES, Ask.START_DATE)
    period: str | None = _slot(Kind.PERIOD, Group.DATES, Ask.START_DATE)
    adults: int | None = _slot(Kind.COUNT, Group.PARTY, Ask.TRAVELLERS)
    children: int | None = _slot(Kind.COUNT, Group.PARTY, Ask.TRAVELLERS)
    # "4 pessoas": a total that does not say who is a child
    party_size: int | None = _slot(Kind.COUNT, Group.PARTY, Ask.TRAVELLERS)
    flights_bought: Booked | None = _slot(Kind.CHOICE, Group.BOOKINGS, Ask.FLIGHTS_BOUGHT)
    lodging_booked: Booked | None = _slot(Kind.CHOICE, Group.BOOKINGS, Ask.LODGING_BOOKED)

    # "passeio de balão"; None for words as vague as "passeios"
    product: str | None = _slot(Kind.TEXT, Group.PRODUCT)
    services: tuple[Service, ...] = _slot(Kind.CHOICE, Group.PRODUCT, many=True)
    budget: Budget | None = _slot(Kind.MONEY, Group.WISHES)
    has_itinerary: bool | None = _slot(Kind.YES_NO, Group.WISHES)
    preference: Preference | None = _slot(Kind.CHOICE, Group.WISHES)
    has_special_needs: bool | None = _slot(Kind.YES_NO, Group.PARTY)
    special_needs: str | None = _slot(Kind.TEXT, Group.PARTY, personal=True)
    client: str | None = _slot(Kind.NAME, Group.WISHES, personal=True)  # an agency's, for its PDF
    booking_id: str | None = _slot(Kind.CODE, Group.WISHES, personal=True)

    outbound_from: str | None = _slot(Kind.TEXT, Group.TRANSFER)
    outbound_to: str | None = _slot(Kind.TEXT, Group.TRANSFER)
    outbound_date: date | None = _slot(Kind.DATE, Group.TRANSFER)
    outbound_time: time | None = _slot(Kind.TIME, Group.TRANSFER)
    return_from: str | None = _slot(Kind.TEXT, Group.TRANSFER)
    return_to: str | None = _slot(Kind.TEXT, Group.TRANSFER)
    return_date: date | None = _slot(Kind.DATE, Group.TRANSFER)
    return_time: time | None = _slot(Kind.TIME, Group.TRANSFER)
    small_bags: int | None = _slot(Kind.COUNT, Group.TRANSFER)
    large_bags: int | None = _slot(Kind.COUNT, Group.TRANSFER)

    def known(self) -> dict[str, Any]:
        return {
            name: value
            for name in SLOTS
            if (value := getattr(self, name)) is not None and value != ()
        }

    def only(self, names: Iterable[str]) -> "Slots":
        return Slots(**{name: getattr(self, name) for name in names})

    def without(self, names: Iterable[str]) -> "Slots":
        return self.only(SLOTS.keys() - names)

    @property
    def travellers(self) -> int | None:
        """How many people travel, if that is known."""
        if self.party_size is not None or self.adults is None:
            return self.party_size
        return self.adults + (self.children or 0)

    @property
    def places(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.destination, *self.extra_destinations)))

    def answers(self, ask: Ask) -> bool:
        if ask is Ask.TRAVELLERS:
            return self.adults is not None
        return getattr(self, ask, None) is not None


SLOTS: dict[str, Slot] = {each.name: each.metadata["slot"] for each in fields(Slots)}


def slots_in(*groups: Group) -> tuple[str, ...]:
    return tuple(name for name, slot in SLOTS.items() if slot.group in groups)


def slots_asked_by(asks: Collection[Ask]) -> tuple[str, ...]:
    return tuple(name for name, slot in SLOTS.items() if slot.ask in asks)


def asks_for(names: Collection[str]) -> tuple[Ask, ...]:
    """The questions that these slots answer."""
    asks = (slot.ask for name, slot in SLOTS.items() if name in names)
    return tuple(dict.fromkeys(filter(None, asks)))


IDENTITY_SLOTS = slots_in(Group.IDENTITY)
TRIP_SLOTS = tuple(name for name in SLOTS if name not in IDENTITY_SLOTS)
PERSONAL_SLOTS = tuple(name for name, slot in SLOTS.items() if slot.personal)


class Why(StrEnum):
    """Why a proposed value was not taken."""

    INVALID = auto()
    PAST = auto()
    NEEDS_DAY = auto()
    NEEDS_AREA_CODE = auto()
    AMBIGUOUS = auto()
    NEEDS_NUMBER = auto()  # an area code alone
    TOO_LONG = auto()
    NOT_IN_MESSAGE = auto()  # the model's; never shown to the customer
    SET_BY_LOGIN = auto()


@dataclass(frozen=True, slots=True)
class Rejection:
    slot: str  # a slot's name, or "travellers"
    why: Why
    source: Source = Source.RULES
