"""The same validators, for words that the model says hold one slot."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date

from orchestrator.understanding.rules import account, intents, names, party, transfer, wishes
from orchestrator.understanding.rules.bookings import read_bookings
from orchestrator.understanding.rules.dates import read_dates
from orchestrator.understanding.rules.destination import read_destination
from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.intake import start_draft
from orchestrator.understanding.rules.money import read_budget
from orchestrator.understanding.rules.numbers import number
from orchestrator.understanding.rules.places import Places
from orchestrator.understanding.rules.product import read_product
from states.effects import Understand
from states.reading import Intent, Reading
from states.slots import Ask, Rejection, Slots, Source, Why

_PARTY = ("adults", "children", "party_size")
_COMPANIONS = {
    "travellers": _PARTY,
    "adults": _PARTY,
    "children": ("children",),
    "party_size": _PARTY,
    "destination": ("destination", "destination_preposition", "extra_destinations"),
    "start_date": ("start_date", "period"),
    "special_needs": ("special_needs", "has_special_needs"),
    "has_special_needs": ("special_needs", "has_special_needs"),
}
_ASKED_AS = {
    **dict.fromkeys(_PARTY, Ask.TRAVELLERS),
    **dict.fromkeys(("period", "outbound_date", "return_date"), Ask.START_DATE),
    "extra_destinations": Ask.DESTINATION,
}
_LONGEST_TEXT = 200


def read_span(slot: str, span: str, today: date, places: Places) -> Reading:
    ask = _ASKED_AS.get(slot) or next((ask for ask in Ask if ask == slot), None)
    if slot == "booking_id" and "reserva" not in span.lower():
        span = f"reserva {span}"
    draft = start_draft(Understand(span, (ask,) if ask else ()), today)
    if slot in ("name", "company", "destination", "extra_destinations", "product"):
        _drop_chat(draft)
    if read := _READERS.get(slot):
        read(draft, slot, places)
    kept = {
        name: draft.values[name] for name in _COMPANIONS.get(slot, (slot,)) if name in draft.values
    }
    rejected = [
        replace(rejection, slot=slot, source=Source.MODEL)
        for rejection in draft.rejected
        if rejection.slot == (ask or slot) and slot not in kept
    ]
    if not kept and not rejected:
        rejected = [Rejection(slot, Why.INVALID, Source.MODEL)]
    return Reading(Intent.INFORM, Slots(**kept), tuple(rejected), source=Source.MODEL)


def _drop_chat(draft: Draft) -> None:
    for name in ("greeting", "person", "dont_know", "refuse", "thanks", "goodbye", "cancel"):
        draft.message.take_all(f"intents.{name}")


def _name(draft: Draft, slot: str, places: Places) -> None:
    names.read_labelled_names(draft, places)
    names.read_bare_names(draft, places)


def _destination(draft: Draft, slot: str, places: Places) -> None:
    read_dates(draft)
    party.read_party(draft)
    read_destination(draft, places)
    if slot == "extra_destinations" and "destination" in draft.values:
        draft.give(slot, (draft.values["destination"], *draft.values.get(slot, ())))


def _day(draft: Draft, slot: str, places: Places) -> None:
    days = read_dates(draft)
    if slot in ("outbound_date", "return_date") and days:
        day = days[-1 if slot == "return_date" else 0].day
        draft.give(slot if isinstance(day, date) else "start_date", day)


def _party(draft: Draft, slot: str, places: Places) -> None:
    if slot in ("adults", "children") and (count := _count(draft)) is not None:
        draft.give(slot, count if count or slot == "children" else None)
    else:
        party.read_party(draft)
        party.read_bare_count(draft)


def _count(draft: Draft) -> int | None:
    hit = draft.message.at(0, "trip.bare_count")
    return number(hit.match["count"]) if hit and hit.end == len(draft.message.words) else None


def _bags(draft: Draft, slot: str, places: Places) -> None:
    draft.give(slot, _count(draft))
    transfer.read_times_and_bags(draft, transfer=True)


def _time(draft: Draft, slot: str, places: Places) -> None:
    transfer.read_times_and_bags(draft, transfer=True)
    draft.give(slot, draft.values.get("outbound_time"))


def _free_text(draft: Draft, slot: str, places: Places) -> None:
    message = draft.message
    _drop_chat(draft)
    if (
        any(message.words[at].isalpha() for at in message.unread())
        and "#" not in message.vocabulary
    ):
        text = message.typed(0, len(message.words))
        draft.give(slot, text if len(text) <= _LONGEST_TEXT else Why.TOO_LONG)


def _needs(draft: Draft, slot: str, places: Places) -> None:
    wishes.read_wishes(draft)
    if (
        slot == "special_needs"
        and "has_special_needs" not in draft.values
        and not intents.yes_or_no(draft)
    ):
        _free_text(draft, slot, places)
        draft.give("has_special_needs", True if slot in draft.values else None)


def _product(draft: Draft, slot: str, places: Places) -> None:
    intents.plan(draft)
    party.read_party(draft)
    read_dates(draft)
    read_destination(draft, places)
    read_product(draft, unknown_words=True)


_READERS: dict[str, Callable[[Draft, str, Places], None]] = {
    "has_account": lambda draft, *_: account.read_has_account(draft),
    "account_type": lambda draft, *_: account.read_account_type(draft),
    "budget": lambda draft, *_: read_budget(draft, expected=True),
    "services": lambda draft, *_: wishes.read_services(draft, searching=False),
    "product": _product,
    **dict.fromkeys(("name", "company"), _name),
    **dict.fromkeys(("destination", "extra_destinations"), _destination),
    **dict.fromkeys(("start_date", "period", "outbound_date", "return_date"), _day),
    **dict.fromkeys(("travellers", *_PARTY), _party),
    **dict.fromkeys(("flights_bought", "lodging_booked"), lambda draft, *_: read_bookings(draft)),
    **dict.fromkeys(("has_itinerary", "preference", "has_special_needs", "special_needs"), _needs),
    **dict.fromkeys(("outbound_from", "outbound_to", "return_from", "return_to"), _free_text),
    **dict.fromkeys(("outbound_time", "return_time"), _time),
    **dict.fromkeys(("small_bags", "large_bags"), _bags),
}
