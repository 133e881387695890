"""What is kept, and what is dropped, when the customer's trip changes. Stale values are lies."""

from dataclasses import replace

from states.products import Product
from states.slots import (
    IDENTITY_SLOTS,
    SLOT_NAMES,
    TRANSFER_SLOTS,
    Ask,
    Booked,
    Rejection,
    Slots,
    Why,
)
from states.turn import Turn

BRIEFING_LINES = 6
LINE_LENGTH = 1000

# True of the travellers wherever they go.
_PARTY = (
    "start_date",
    "period",
    "adults",
    "children",
    "party_size",
    "has_special_needs",
    "special_needs",
)
_PLACE = ("destination", "destination_preposition", "extra_destinations")
_BOOKINGS = ("flights_bought", "lodging_booked")


def add_to_briefing(turn: Turn, text: str) -> None:
    if text and turn.conversation.briefing[-1:] != (text[:LINE_LENGTH],):
        lines = (*turn.conversation.briefing, text[:LINE_LENGTH])
        # The first line is the request itself, so it is the one that always stays.
        turn.update(briefing=(lines[0], *lines[1:][1 - BRIEFING_LINES :]))


def _keep_only(turn: Turn, names: tuple[str, ...]) -> None:
    old = turn.conversation
    sources = {name: was for name, was in old.sources.items() if name in names}
    turn.update(slots=old.slots.only(names), sources=sources)


def forget_trip(turn: Turn, but: tuple[str, ...] = ()) -> None:
    """Drop the trip and keep the customer. What is kept of the trip is repeated back."""
    _keep_only(turn, (*IDENTITY_SLOTS, *but))
    turn.draft(noted=but)
    turn.update(
        briefing=(),
        remark="",
        summary=None,
        trip_sent=False,
        query=None,
        search_failed=False,
        shown=(),
        empty_search=None,
        plan=None,
        offer=None,
    )


def moves_elsewhere(turn: Turn) -> bool:
    said, known = turn.reading.values.destination, turn.conversation.slots.destination
    return None not in (said, known) and said != known


def leave_the_sent_trip(turn: Turn) -> None:
    """A request after a hand-off or a proposal is a new one, for the same trip or for another."""
    slots = turn.conversation.slots
    if moves_elsewhere(turn):
        forget_trip(turn)
    else:
        answered = tuple(n for n in _BOOKINGS if getattr(slots, n) is not Booked.UNANSWERED)
        forget_trip(turn, but=(*_PLACE, *_PARTY, *answered))


def continues(turn: Turn) -> bool:
    """A correction, "e em Roma?" and the answer to "where?" go on with the same request."""
    reading = turn.reading
    amends = reading.corrects or reading.follows_on or bool(reading.values.extra_destinations)
    return amends or turn.conversation.slots.destination is None


def make_room(turn: Turn) -> Slots:
    """Drop what the message's request replaces, and give the values to take from it."""
    conversation, reading = turn.conversation, turn.reading
    said, plan = reading.values, conversation.plan
    if plan and plan.products:
        if not reading.corrects:  # the chosen products keep their place in the trip
            places = tuple(filter(None, (said.destination, *said.extra_destinations)))
            return replace(said, destination=None, extra_destinations=places)
    elif moves_elsewhere(turn) and not continues(turn):
        forget_trip(turn, but=_PARTY)
        turn.update(plan=plan, shown=conversation.shown)
    elif conversation.slots.product and said.product not in (None, conversation.slots.product):
        _forget_product(turn)
        turn.update(empty_search=None, briefing=conversation.briefing if plan else ())
    return said


def _forget_product(turn: Turn) -> None:
    dropped = ("product", "services", *TRANSFER_SLOTS)
    _keep_only(turn, tuple(name for name in SLOT_NAMES if name not in dropped))


def apply_corrections(turn: Turn, before: Slots) -> None:
    """Drop what a correction, already merged into the slots, has made untrue."""
    reading, slots = turn.reading, turn.conversation.slots
    said = reading.values
    if reading.corrects and said.period and slots.start_date and not said.start_date:
        outbound = None if slots.outbound_date == slots.start_date else slots.outbound_date
        slots = replace(slots, start_date=None, outbound_date=outbound)
        turn.draft(rejected=(Rejection(Ask.START_DATE, Why.NEEDS_DAY),))
    if reading.dropped_places:
        everywhere = filter(None, (slots.destination, *slots.extra_destinations))
        left = tuple(place for place in everywhere if place not in reading.dropped_places)
        first = left[0] if left else None
        preposition = slots.destination_preposition if first == slots.destination else None
        slots = replace(
            slots,
            destination=first,
            destination_preposition=preposition,
            extra_destinations=left[1:],
        )
        turn.draft(opening=("place_dropped",), noted=("destination", "extra_destinations"))
    if slots is not turn.conversation.slots:
        turn.update(slots=slots, summary=None)
    if reading.dropped_places or before.destination not in (None, slots.destination):
        _drop_products_left_behind(turn)
        turn.update(empty_search=None)
        add_to_briefing(turn, turn.said)  # its earlier lines name the old place


def _drop_products_left_behind(turn: Turn) -> None:
    plan, slots = turn.conversation.plan, turn.conversation.slots
    places = [place.casefold() for place in (slots.destination, *slots.extra_destinations) if place]

    def on_the_way(product: Product) -> bool:
        there = product.destination.casefold()
        return any(place in there or there in place for place in places)

    if plan and (kept := tuple(filter(on_the_way, plan.products))) != plan.products:
        turn.update(plan=replace(plan, products=kept))
        turn.draft(phrases=("products_dropped",))
