"""What customers volunteer about the service: its kind, privacy, special needs, an itinerary."""

from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.message import Message
from orchestrator.understanding.rules.vocabulary import THINGS
from states.slots import Preference, Service

_MOST_NEEDS = 5


def read_wishes(draft: Draft) -> None:
    message = draft.message
    if not message.says("trip.wish_word"):
        return
    if message.take_all("trip.no_special_needs"):
        draft.give("has_special_needs", False)
    needs = message.take_all("trip.special_need")[:_MOST_NEEDS]
    if needs := [hit for hit in needs if not _is_denied(message, hit.start)]:
        draft.give("has_special_needs", True)
        draft.give("special_needs", "; ".join(message.typed(hit.start, hit.end) for hit in needs))
    if message.take_all("trip.no_itinerary"):
        draft.give("has_itinerary", False)
    elif message.take_all("trip.has_itinerary"):
        draft.give("has_itinerary", True)
    wishes = set()
    for name, opposite in (
        (Preference.PRIVATE, Preference.GROUP),
        (Preference.GROUP, Preference.PRIVATE),
    ):
        for hit in message.find(f"trip.{name}", taken_too=True):
            if message.before(hit.start, "trip.indifferent"):
                message.take(hit.start, hit.end)
                continue
            denial = message.before(hit.start, "intents.negation")
            wishes.add(opposite if denial else name)
            message.take(denial.start if denial else hit.start, hit.end)
    if len(wishes) == 1:
        draft.give("preference", wishes.pop())


def _is_denied(message: Message, start: int) -> bool:
    return any(message.before(start, name) for name in ("intents.negation", "trip.nobody"))


def read_services(draft: Draft, *, searching: bool) -> None:
    """The kinds of service named. A search for anything else is for an experience."""
    message = draft.message
    services = []
    if not THINGS.isdisjoint(message.vocabulary) or "disposicao" in message.vocabulary:
        for service in (
            Service.GUIDE_WITH_CAR,
            Service.GUIDE,
            Service.TICKET,
            Service.TRANSFER,
            Service.VEHICLE_AT_DISPOSAL,
            Service.OTHER,
        ):
            hits = message.find(f"trip.{service}_service", taken_too=True)
            if any(not message.before(hit.start, "trip.not_needed") for hit in hits):
                services.append(service)
    if Service.GUIDE_WITH_CAR in services:
        services = [s for s in services if s not in (Service.GUIDE, Service.VEHICLE_AT_DISPOSAL)]
    if message.says("trip.experience") or (searching and not services):
        private = (draft.values.get("preference") or draft.known.preference) is Preference.PRIVATE
        services.append(Service.PRIVATE_EXPERIENCE if private else Service.REGULAR_EXPERIENCE)
    if services:
        draft.give("services", tuple(services))
