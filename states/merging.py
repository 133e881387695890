"""How new values replace old ones."""

from dataclasses import replace
from typing import Any

from states.slots import Slots


def merge(old: Slots, new: Slots) -> Slots:
    """Lay new values over old ones, dropping the old values that they contradict."""
    changes = new.known()
    if not changes:
        return old
    destination = new.destination or old.destination
    places = dict.fromkeys((*old.extra_destinations, *new.extra_destinations))
    if destination is None and places:
        destination = changes["destination"] = next(iter(places))
    named = (destination or "").split(" ou ")
    changes["extra_destinations"] = tuple(p for p in places if p not in (destination, *named))
    another_product = old.product and new.product and old.product not in new.product
    services = () if another_product else old.services
    changes["services"] = tuple(dict.fromkeys((*services, *new.services)))
    if destination != old.destination:
        changes["destination_preposition"] = new.destination_preposition
    if new.start_date and old.start_date:
        changes["period"] = new.period
        if old.outbound_date == old.start_date:
            changes.setdefault("outbound_date", new.start_date)
    if new.start_date and old.end_date and old.end_date < new.start_date:
        changes.setdefault("end_date", None)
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
        # Counting the adults, or counting them again, says nothing new about the children.
        children = old.children or 0
    elif adults is None:
        adults = total - children if total and total > children else old.adults
    if adults is not None:
        total = new.party_size if new.party_size == adults + children else None
    return {"adults": adults, "children": children, "party_size": total}
