"""What customers volunteer about the service: its kind, privacy, special needs."""

from orchestrator.catalog.places import gazetteer
from orchestrator.understanding.parts import Mark
from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.message import Message
from orchestrator.understanding.rules.names import as_a_name
from orchestrator.understanding.rules.products import names_a_kind
from orchestrator.understanding.rules.vocabulary import FIRST_NAMES, PARTICLES, SURNAMES, THINGS
from states.slots import AccountType, Preference, Service

_MOST_NEEDS = 5


def read_needs(draft: Draft) -> None:
    message = draft.message
    if message.take_all("trip.no_special_needs"):
        draft.give("has_special_needs", False)
    marks = draft.marked(Mark.NEEDS)[:_MOST_NEEDS]
    if needs := [marked for marked in marks if not message.before(marked.start, "trip.nobody")]:
        draft.give("has_special_needs", True)
        draft.give("special_needs", "; ".join(message.typed(m.start, m.end) for m in needs))
        for marked in needs:
            message.take(marked.start, marked.end)


def read_client(draft: Draft) -> None:
    """Whom an agency's proposal is for. Only a capitalised or a listed name after its label."""
    message = draft.message
    hits = message.find("trip.client_label", taken_too=True) + [
        hit
        for hit in message.find("trip.proposal_for", taken_too=True)
        if message.word(hit.end) in FIRST_NAMES and message.word(hit.end + 1) in SURNAMES
    ]
    for hit in hits if draft.browsing else ():
        end = hit.end
        while message.word(end).isalpha() and _continues_a_name(message, end, hit.end):
            end += 1
        span = message.trim(hit.end, end, PARTICLES)
        words = message.plain[span.start : span.end]
        # One capitalised word is as often a place or a label: "cliente VIP", "cliente: Paris".
        is_a_name = bool(words) and (words[0] in FIRST_NAMES or len(words) > 1)
        if (
            is_a_name
            and gazetteer().key(" ".join(words)) not in gazetteer().towns
            and " ".join(words) not in gazetteer().named
            and draft.known.account_type is AccountType.AGENCY
        ):
            draft.give("client", as_a_name(message, span))
            message.take(*span)


def _continues_a_name(message: Message, at: int, first: int) -> bool:
    word = message.plain[at]
    listed = word in FIRST_NAMES if at == first else word in SURNAMES or word in FIRST_NAMES
    return listed or message.capitalised(at) or (at > first and word in PARTICLES - {"e"})


def read_preference(draft: Draft) -> None:
    message = draft.message
    wishes = set()
    for name, opposite in (
        (Preference.PRIVATE, Preference.GROUP),
        (Preference.GROUP, Preference.PRIVATE),
    ):
        for hit in message.find(f"trip.{name}"):
            if not message.before(hit.start, "trip.indifferent"):
                wishes.add(opposite if message.before(hit.start, "trip.negation") else name)
    if len(wishes) == 1:
        draft.give("preference", wishes.pop())


def read_services(draft: Draft) -> None:
    """The kinds of service named. An outing that the vocabulary knows is an experience."""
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
            hits = message.find(f"trip.{service}_service")
            if any(
                not (
                    message.before(hit.start, "trip.not_needed")
                    or message.at(hit.end, "trip.not_wanted")
                )
                for hit in hits
            ):
                services.append(service)
    if Service.GUIDE_WITH_CAR in services:
        services = [s for s in services if s not in (Service.GUIDE, Service.VEHICLE_AT_DISPOSAL)]
    an_outing = not services and names_a_kind(draft.values.get("product", ""))
    tours = message.find("trip.experience")
    if any(not message.before(hit.start, "trip.not_needed") for hit in tours) or (
        an_outing and not message.says("trip.an_event")
    ):
        private = (draft.values.get("preference") or draft.known.preference) is Preference.PRIVATE
        services.append(Service.PRIVATE_EXPERIENCE if private else Service.REGULAR_EXPERIENCE)
    if services:
        draft.give("services", tuple(services))
