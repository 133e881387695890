"""What is kept, and what is dropped, when the customer's trip changes."""

from collections.abc import Collection
from dataclasses import replace

from states.conversation import Request
from states.merging import merge
from states.products import MOST_REMEMBERED, Product
from states.slots import (
    IDENTITY_SLOTS,
    SLOTS,
    TRIP_SLOTS,
    Ask,
    Booked,
    Group,
    Rejection,
    Slots,
    Why,
    slots_in,
)
from states.turn import Turn

BRIEFING_LINES = 6
MOST_NOTES = 20  # with the briefing, they fit the Case's 32,000 characters
LINE_LENGTH = 1000

# True of the travellers wherever they go.
_TRAVELLERS = slots_in(Group.DATES, Group.PARTY)


def add_to_briefing(turn: Turn, text: str) -> None:
    if text and turn.conversation.briefing[-1:] != (text[:LINE_LENGTH],):
        lines = (*turn.conversation.briefing, text[:LINE_LENGTH])
        # The first line is the request itself, so it is the one that always stays.
        turn.update(briefing=(lines[0], *lines[1:][1 - BRIEFING_LINES :]))


def add_note(turn: Turn) -> bool:
    """Keep the message for the specialist. False when there is no room for it."""
    text = turn.reading.rest or turn.said
    pieces = (text[at : at + LINE_LENGTH] for at in range(0, len(text), LINE_LENGTH))
    notes = tuple(dict.fromkeys((*turn.conversation.notes, *pieces)))
    if fits := len(notes) <= MOST_NOTES:
        turn.update(notes=notes)
    return fits


def put_on_screen(turn: Turn, products: tuple[Product, ...]) -> None:
    ids = {product.id for product in products}
    earlier = (product for product in turn.conversation.shown if product.id not in ids)
    turn.update(shown=(*map(Product.in_brief, products), *earlier)[:MOST_REMEMBERED])
    if products:
        turn.update(on_screen=len(products), plan_listed=False, focus=())


def keep_only(turn: Turn, names: Collection[str]) -> None:
    old = turn.conversation
    turn.update(
        slots=old.slots.only(names),
        sources={name: was for name, was in old.sources.items() if name in names},
        unsure=tuple(name for name in old.unsure if name in names),
    )


def forget_trip(turn: Turn, but: tuple[str, ...] = ()) -> None:
    """Drop the trip and keep the customer. What is kept of the trip is repeated back."""
    keep_only(turn, (*IDENTITY_SLOTS, *but))
    turn.draft(noted=but)
    turn.update(
        briefing=(),
        notes=(),
        remark="",
        summary=None,
        trip_sent=False,
        query=None,
        search_failed=False,
        shown=(),
        more=False,
        focus=(),
        party=turn.conversation.party if "adults" in but else None,
        browsed=None,
        empty_search=None,
        plan=None,
        offer=None,
    )


def remember_for_undo(turn: Turn) -> None:
    now = turn.conversation
    trip, unsure = now.slots.only(TRIP_SLOTS), tuple(n for n in now.unsure if n in TRIP_SLOTS)
    if not now.trip_sent and (trip.known() or now.plan):
        turn.update(undo=Request(trip, unsure, now.briefing, now.notes, now.plan, now.offer))


def set_aside(turn: Turn) -> None:
    """Drop the trip in a way that can be undone."""
    remember_for_undo(turn)
    forget_trip(turn)


def bring_back(turn: Turn) -> None:
    earlier = turn.conversation.undo
    assert earlier
    keep_only(turn, IDENTITY_SLOTS)
    now = turn.conversation
    turn.update(
        slots=merge(earlier.slots, now.slots),
        unsure=(*now.unsure, *earlier.unsure),
        briefing=earlier.briefing,
        notes=earlier.notes,
        plan=earlier.plan,
        offer=earlier.offer,
        summary=None,
        trip_sent=False,
        undo=None,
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
        answered = tuple(
            n for n in slots_in(Group.BOOKINGS) if getattr(slots, n) is not Booked.UNANSWERED
        )
        forget_trip(turn, but=(*slots_in(Group.PLACE), *_TRAVELLERS, *answered))


def continues(turn: Turn) -> bool:
    """A correction, "e em Roma?" and the answer to "where?" go on with the same request."""
    reading = turn.reading
    amends = reading.corrects or reading.follows_on or bool(reading.values.extra_destinations)
    return amends or turn.conversation.slots.destination is None


def make_room(turn: Turn) -> Slots:
    """Drop what the message's request replaces, and give the values to take from it."""
    conversation, reading = turn.conversation, turn.reading
    said, plan = reading.values, conversation.plan
    if plan and (plan.products or (said.product and conversation.slots.destination)):
        if not reading.corrects:  # the tour keeps its places, and gains this one
            return replace(said.without(slots_in(Group.PLACE)), extra_destinations=said.places)
    elif moves_elsewhere(turn) and not continues(turn):
        forget_trip(turn, but=_TRAVELLERS)
        turn.update(plan=plan, shown=conversation.shown, notes=conversation.notes)
    elif conversation.slots.product and said.product not in (None, conversation.slots.product):
        if conversation.offer and not reading.corrects:  # unmet, and never given up
            turn.update(notes=(*conversation.notes, *conversation.briefing[-1:])[:MOST_NOTES])
        keep_only(turn, SLOTS.keys() - slots_in(Group.PRODUCT, Group.TRANSFER))
        turn.update(empty_search=None, briefing=conversation.briefing if plan else ())
    return said


def apply_corrections(turn: Turn, before: Slots) -> None:
    """Drop what a correction, already merged into the slots, has made untrue."""
    reading, slots = turn.reading, turn.conversation.slots
    said = reading.values
    if reading.corrects and said.period and slots.start_date and not said.start_date:
        outbound = None if slots.outbound_date == slots.start_date else slots.outbound_date
        slots = replace(slots, start_date=None, outbound_date=outbound)
        turn.draft(rejected=(Rejection(Ask.START_DATE, Why.NEEDS_DAY),))
    if reading.dropped_places:
        left = tuple(place for place in slots.places if place not in reading.dropped_places)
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
        turn.update(slots=slots, summary=reading.summary)
        keep_only(turn, slots.known())
    if reading.dropped_places or before.destination not in (None, slots.destination):
        if "destination" not in reading.unsure:
            _drop_products_left_behind(turn)
        turn.update(empty_search=None)
        add_to_briefing(turn, turn.said)  # its earlier lines name the old place


def _drop_products_left_behind(turn: Turn) -> None:
    plan, slots = turn.conversation.plan, turn.conversation.slots
    if plan is None:
        return
    kept = tuple(product for product in plan.products if product.is_in(slots.places))
    if kept != plan.products:
        turn.update(plan=replace(plan, products=kept))
        turn.draft(phrases=("products_dropped",))
