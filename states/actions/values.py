"""Storing what the customer said, with where each value came from and how sure it is."""

from collections.abc import Iterable

from states import policy
from states.actions import trips
from states.merging import merge
from states.party import Party
from states.slots import (
    IDENTITY_SLOTS,
    SLOTS,
    Ask,
    Group,
    Rejection,
    Slots,
    Source,
    Why,
    slots_asked_by,
    slots_in,
)
from states.turn import Turn

_LOOKED_UP_BY = {"has_account", "account_type", "email", "cnpj"}
_FIGURES = frozenset(slots_in(Group.DATES, Group.PARTY))
_SPLIT = ("adults", "children")  # repeated back together, so that neither is misread


def fill(turn: Turn, values: Slots, source: Source, unsure: Iterable[str] = ()) -> list[str]:
    """Store values, and return the names of the slots that changed."""
    conversation = turn.conversation
    before, slots = conversation.slots.known(), merge(conversation.slots, values)
    after = slots.known()
    changed = [name for name, value in after.items() if before.get(name) != value]
    sources = {name: was for name, was in conversation.sources.items() if name in after}
    # Saying a value clearly settles it.
    doubts = set(conversation.unsure) - (values.known().keys() - set(unsure))
    doubts |= set(unsure)
    turn.update(
        slots=slots,
        sources=sources | dict.fromkeys(changed, source),
        unsure=tuple(name for name in after if name in doubts),
    )
    if conversation.summary and _contradicts(conversation.slots, slots):
        turn.update(summary=None)
    if conversation.handoff and _LOOKED_UP_BY.intersection(changed):
        turn.update_handoff(account=None)
    return changed


def _contradicts(before: Slots, now: Slots) -> bool:
    replaced = any(
        name not in IDENTITY_SLOTS and name != "party_size" and getattr(now, name) != value
        for name, value in before.known().items()
    )
    added = now.extra_destinations != before.extra_destinations
    return replaced or added or before.travellers not in (None, now.travellers)


def take_values(turn: Turn, values: Slots) -> list[str]:
    """Store what the customer said, except what the login settles, and plan to repeat it back."""
    reading, before = turn.reading, turn.conversation.slots
    settled, said = policy.slots_of(turn.conversation.login).known(), values.known()
    overruled = tuple(
        Rejection(name, Why.SET_BY_LOGIN)
        for name in ("account_type", "email")
        if name in settled and name in said and str(said[name]).lower() != settled[name].lower()
    )
    source = Source.BUTTON if reading.source is Source.BUTTON else Source.RULES
    changed = fill(turn, values.without(settled), source, reading.unsure)
    if by_model := dict.fromkeys(set(changed) & set(reading.from_model), Source.MODEL):
        turn.update(sources=turn.conversation.sources | by_model)
    if reading.summary:
        turn.update(summary=reading.summary)
    replaced = tuple(name for name in changed if _replaces(name, before, turn.conversation.slots))
    shown = replaced if source is Source.BUTTON else changed
    turn.draft(
        opening=() if reading.language == "pt" else (f"language_{reading.language}",),
        noted=(*shown, *(() if set(shown).isdisjoint(_SPLIT) else _SPLIT)),
        corrected=(*replaced, *(() if set(replaced).isdisjoint(_SPLIT) else _SPLIT)),
        rejected=(*reading.faults, *overruled),
    )
    trips.apply_corrections(turn, before)
    if not _FIGURES.isdisjoint(replaced) and turn.said:
        kept = "".join((*turn.conversation.briefing, *turn.conversation.notes))
        if any(map(str.isdigit, kept)):
            trips.add_note(turn)  # the words that were kept may hold the old figure
    party = turn.conversation.party
    if party and not set(changed).isdisjoint((*_SPLIT, "party_size")):
        party = Party(ages=party.ages, apart=party.apart)  # the slots now say who goes
    turn.update(party=reading.party or party)
    return changed


def _replaces(name: str, before: Slots, now: Slots) -> bool:
    """False for a first value, and for one that only adds to the old: "Lia", then "Lia Prado"."""
    old, new = getattr(before, name), getattr(now, name)
    if (name == "children" and not old) or isinstance(old, tuple) or SLOTS[name].ask is None:
        return False
    return old is not None and not (name == "name" and new.startswith(f"{old} "))


def forget_answers(turn: Turn, asks: tuple[Ask, ...]) -> None:
    """Drop what the customer answered to these questions. A login's values stay."""
    conversation = turn.conversation
    settled = policy.slots_of(conversation.login).known()
    dropped = [name for name in slots_asked_by(asks) if name not in settled]
    trips.keep_only(turn, SLOTS.keys() - dropped)
    if not set(dropped).issubset(IDENTITY_SLOTS):
        turn.update(summary=None)
    if conversation.handoff and _LOOKED_UP_BY.intersection(dropped):
        turn.update_handoff(account=None)


def go_where_it_was_asked_about(turn: Turn) -> None:
    """With no destination yet, the trip is where the product last spoken of is."""
    conversation = turn.conversation
    places = {each.destination for each in conversation.shown if each.id in conversation.focus}
    if conversation.slots.destination is None and len(places) == 1:
        fill(turn, Slots(destination=places.pop()), Source.PRODUCT)
