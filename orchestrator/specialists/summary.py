"""A hand-off in words, for any kind of specialist. The words are in `prompts/handoff.toml`."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import time
from enum import StrEnum
from typing import Any

from orchestrator.packaged import read_toml
from orchestrator.text import fold, one_line
from states.handoff import Envelope, Moment, PendingIssue, Presence, Reason
from states.products import Product
from states.reading import CONTACT_LEFT_OUT
from states.slots import TRIP_SLOTS, AccountType, Budget, Preference, Service, Slots

TEXTS: dict[str, Any] = read_toml("prompts", "handoff.toml")
LONGEST_REQUEST = 300
NEW_WORDS = 3  # a message with this many that the summary lacks is worth quoting
TOPIC_WORDS = 2  # besides those that only ask for a person
LOOSE_KEYS = (
    "trip_session_id",
    "handoff_reason",
    "account_type",
    "customer_name",
    "customer_email",
    "customer_phone",
    "summary",
    "channel",
    "whitelabel",
)

_SUMMARY, _ACCOUNT, _LABELS, _WORDS = (TEXTS[k] for k in ("summary", "account", "labels", "words"))
_TRIP_SLOTS = [name for name in _LABELS if name in TRIP_SLOTS]
_SERVICES = TEXTS["services_by_product_type"]
_PRIVATE = re.compile(
    r"privativ|privad|particular|exclusiv|fechad[oa]|so (pa?ra|p) (a )?(nos|gente)"
)
_MADE_TO_ORDER = re.compile(r"sob medida|personalizad")
_AN_ITINERARY = re.compile(r"sob medida|personaliz|roteiro|mont|organiz|planej")
_BARS = re.compile(r"[|¦│┃∣ǀ｜]")


def plain(text: str) -> str:
    """Text that can start neither a line nor a " | " field."""
    return _BARS.sub("/", one_line(text))


def line(label: str, value: str | None) -> list[str]:
    """One labelled line, or none when there is no value."""
    text = plain(value or "")
    return [f"{_LABELS[label]}: {text}"] if text else []


def summarise(envelope: Envelope) -> str:
    summary = plain(_template_summary(envelope))
    if written := plain(envelope.written_summary or ""):
        # The model says what is wanted. The figures are Trip's, as they stand now.
        figures = " ".join(_where_and_when(envelope.slots))
        summary = (
            f"{written.rstrip('.')}. {_SUMMARY['figures'].format(trip=figures)}"
            if figures
            else written
        )
    if envelope.issue:
        return f"{summary.rstrip('.')}. {line('issue', _issue(envelope.issue))[0]}"
    return summary


def wanted_products(envelope: Envelope) -> tuple[str, ...]:
    """What was chosen. Beside it, the words of a search count only if it found nothing."""
    asked, chosen = _still_sought(envelope), tuple(product.name for product in envelope.chosen)
    return (asked, *chosen) if asked else chosen


def _still_sought(envelope: Envelope) -> str | None:
    return envelope.slots.product if envelope.empty_search or not envelope.chosen else None


def services(envelope: Envelope) -> tuple[Service, ...]:
    """What was asked for by name, and what the products are."""
    slots, products = envelope.slots, envelope.chosen
    asked = list(slots.services)
    if (products or envelope.considered) and not envelope.empty_search:
        # What the shop has says which kind of outing it is, once it is chosen.
        asked = [each for each in asked if each is not Service.REGULAR_EXPERIENCE]
    alone = slots.preference is Preference.PRIVATE and Service.PRIVATE_EXPERIENCE not in asked
    kinds = [_private(each, alone) for each in asked]
    for product in products:
        if kind := _SERVICES.get(fold(product.type).removesuffix("s")):
            alone = product.per_group or _PRIVATE.search(fold(product.name)) is not None
            kinds.append(_private(Service(kind), alone))
    words = fold(" ".join((slots.product or "", *envelope.briefing, *envelope.notes)))
    if (
        _PRIVATE.search(words) or _MADE_TO_ORDER.search(words)
    ) and Service.PRIVATE_EXPERIENCE not in asked:
        # The customer may want alone what the shop sells in a group. Their words say which.
        kinds = [each for each in kinds if each is not Service.REGULAR_EXPERIENCE]
    return tuple(dict.fromkeys(kinds))


def _private(service: Service, is_private: bool) -> Service:
    return (
        Service.PRIVATE_EXPERIENCE
        if is_private and service is Service.REGULAR_EXPERIENCE
        else service
    )


def trip_of(envelope: Envelope) -> Slots:
    """The slots, with the product and the services as the Case has them."""
    return replace(envelope.slots, product=_still_sought(envelope), services=services(envelope))


def describe_request(slots: Slots) -> str | None:
    """The trip in the customer's voice, with no personal data."""
    if not (slots.product or _where_and_when(slots)):
        return None
    return str(_SUMMARY["request"].format(trip=plain(_trip(slots))[:LONGEST_REQUEST]))


def briefing(envelope: Envelope, brand: str) -> str:
    """The whole envelope, for a person or an agent that gets no Case."""
    references = [
        *line("confirmed", _words(envelope.confirmed)),
        *line("conversation", envelope.conversation_id),
        *line("key", envelope.key),
        *line("environment", envelope.environment),
    ]
    details = trip_lines(trip_of(envelope)) + request_lines(envelope) + considered_lines(envelope)
    return paragraphs(opening_lines(envelope, brand), details, references)


def variables(envelope: Envelope, names: Mapping[str, str]) -> dict[str, str]:
    """Values of `LOOSE_KEYS` under an agent's own `names`. What is unknown is left out."""
    slots = envelope.slots
    loose = {
        "trip_session_id": envelope.conversation_id,
        "handoff_reason": envelope.reason,
        "account_type": slots.account_type,
        "customer_name": slots.name,
        "customer_email": slots.email,
        "customer_phone": slots.phone,
        "summary": summarise(envelope),
        "channel": envelope.channel,
        "whitelabel": envelope.whitelabel,
    }
    return {name: one_line(value) for key, name in names.items() if (value := loose[key])}


def paragraphs(*groups: list[str]) -> str:
    return "\n\n".join("\n".join(lines) for lines in groups if lines)


def opening_lines(envelope: Envelope, brand: str) -> list[str]:
    """Why, from where, who, and the summary."""
    kind = _ACCOUNT[envelope.slots.account_type or "untyped"]
    new = envelope.account.presence is Presence.NEW
    status = _ACCOUNT["new_in_full"].format(brand=brand) if new else account_status(envelope)
    return [
        *line("reason", envelope.reason),
        *line("channel", TEXTS["channels"].get(envelope.channel, envelope.channel)),
        *line("whitelabel", envelope.whitelabel),
        *line("account", f"{kind} — {status}"),
        *id_lines(envelope, brand),
        *contact_lines(envelope.slots),
        *line("summary", summarise(envelope)),
    ]


def account_status(envelope: Envelope) -> str:
    if envelope.account.presence is not Presence.EXISTING:
        return str(_ACCOUNT[envelope.account.presence])
    return str(_ACCOUNT["logged_in" if envelope.authenticated else "unverified"])


def id_lines(envelope: Envelope, brand: str) -> list[str]:
    """What the site has on record. Only a login proves it: anyone can type an e-mail or a CNPJ."""
    account = envelope.account
    matches = (
        ("user_id", account.user, envelope.authenticated),
        ("agency_id", account.agency, False),
    )
    lines = []
    if account.agency and account.agency.presence is not account.user.presence:
        user, agency = _ACCOUNT["user"][account.user.presence], _ACCOUNT["agency"]
        lines += line("records", f"{user}; {agency[account.agency.presence]}")
    elif envelope.slots.has_account and account.user.presence is Presence.NEW:
        lines += line("records", _ACCOUNT["claimed"])
    for label, match, verified in matches:
        if match and match.id:
            text = match.id if verified else _ACCOUNT["unverified_id"].format(id=match.id)
            lines.append(f"{_ACCOUNT[label].format(brand=brand)}: {plain(text)}")
    return lines


def contact_lines(slots: Slots) -> list[str]:
    company = []
    if slots.account_type is not AccountType.TRAVELLER:
        company = line("company", slots.company) + line("cnpj", slots.cnpj)
    # A bar is legal in an address, which is useless once changed and holds no space.
    email = "".join(one_line(slots.email or "").split())
    contact = " | ".join(filter(None, (plain(slots.name or ""), email, plain(slots.phone or ""))))
    return [
        text
        for text in (" | ".join(company), contact and f"{_LABELS['contact']}: {contact}")
        if text
    ]


def trip_lines(slots: Slots, only: Iterable[str] = _TRIP_SLOTS) -> list[str]:
    """What is known of the trip, less what another line already says."""
    known = slots.known()
    implied = {
        "period": slots.start_date is not None,
        "children": slots.children == 0,
        "party_size": slots.adults is not None,
        "has_special_needs": slots.special_needs is not None,
        # The ordinary kind of tour adds nothing to the product's name.
        "services": slots.services == (Service.REGULAR_EXPERIENCE,),
    }
    names = [name for name in only if name in known and not implied.get(name)]
    return [text for name in names for text in line(name, _spell(known[name]))]


def request_lines(envelope: Envelope) -> list[str]:
    """The customer's own words, what was built, and what is left open."""
    said, search = envelope.briefing, envelope.empty_search
    if envelope.moment is Moment.M1 and envelope.slots.product:
        # The product is the search, and usually the whole request too.
        told = _long_words(_trip(envelope.slots))
        said = tuple(text for text in said if len(_long_words(text) - told) >= NEW_WORDS)
        search = None
    label = "topic" if envelope.moment is Moment.M2 else "briefing"
    lines = [text for words in said for text in line(label, words)] + line("empty_search", search)
    lines += [
        text for words in envelope.problem if words not in said for text in line("problem", words)
    ]
    notes = (words for words in envelope.notes if words not in said)
    lines += [text for words in notes for text in line("note", words)]
    if party := envelope.priced_for:
        children = _SUMMARY["of_them_children"].format(count=party.children) * bool(party.children)
        lines += line("priced_for", f"{party.size} pax{children}")
    lines += [_product_line("chosen", product) for product in envelope.chosen]
    lines += [_product_line("asked_about", product) for product in envelope.asked_about]
    if envelope.issue:
        lines += line("issue", _issue(envelope.issue))
    return lines + line("pending", _words(envelope.pending))


def considered_lines(envelope: Envelope) -> list[str]:
    others = (product for product in envelope.considered if product not in envelope.asked_about)
    return [_product_line("considered", product) for product in others]


def _template_summary(envelope: Envelope) -> str:
    slots = envelope.slots
    if envelope.problem:
        return str(_SUMMARY["problem"].format(words=envelope.problem[0][:LONGEST_REQUEST]))
    if envelope.moment is Moment.M1:
        return str(_SUMMARY["M1"].format(trip=_trip(slots)))
    if envelope.moment is Moment.M2:
        opening = _SUMMARY["person_in_quote" if envelope.reason is Reason.QUOTE else "person"]
        if envelope.chosen:
            slots = replace(slots, product=", ".join(wanted_products(envelope)))
        if slots.product or (_where_and_when(slots) and not envelope.notes):
            return f"{opening}. {_SUMMARY['M1'].format(trip=_trip(slots))}"
        asking = set(_SUMMARY["asking_words"])
        topics = (
            t
            for t in (*envelope.briefing, *envelope.notes)
            if len(_long_words(t) - asking) >= TOPIC_WORDS and CONTACT_LEFT_OUT not in t
        )
        topic = next(topics, "")[:LONGEST_REQUEST]
        return f"{opening}. {_SUMMARY['topic'].format(words=topic)}" if topic else str(opening)
    kind = "M4" if envelope.moment is Moment.M4 else envelope.reason
    words = "" if envelope.empty_search else fold(" ".join(envelope.briefing))
    if kind == Reason.CUSTOM_TOUR and envelope.chosen and words and not _AN_ITINERARY.search(words):
        kind = "chosen"  # cards were added, and no custom tour was asked for
    sentence = " ".join((_SUMMARY.get(kind, _SUMMARY[Reason.QUOTE]), *_where_and_when(slots)))
    products = ", ".join(wanted_products(envelope))
    return f"{sentence}: {products}" if products else sentence


def _trip(slots: Slots) -> str:
    if slots.outbound_from and slots.outbound_to == slots.destination and slots.product:
        route = _SUMMARY["route"].format(start=slots.outbound_from, end=slots.outbound_to)
        slots = replace(slots, product=f"{slots.product} {route}")
    if slots.destination and f" {slots.destination}" in (slots.product or ""):
        slots = replace(slots, destination=None)  # the product's name has it
    return " ".join((slots.product or _SUMMARY["anything"], *_where_and_when(slots)))


def _where_and_when(slots: Slots) -> list[str]:
    parts = []
    if slots.destination:
        parts.append(f"{slots.destination_preposition or _SUMMARY['place']} {slots.destination}")
    if slots.extra_destinations:
        parts.append(_SUMMARY["also"].format(places=", ".join(slots.extra_destinations)))
    if count := slots.travellers:
        parts.append(_SUMMARY["one" if count == 1 else "many"].format(count=count))
    start, period = slots.start_date, slots.period
    # "Em maio" stands only while the date agrees with it.
    if period and (not start or period.split()[1:] == [_SUMMARY["months"][start.month - 1]]):
        parts.append(period)
    elif start:
        parts.append(_SUMMARY["start"].format(date=start))
    return parts


def _long_words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{4,}", fold(text)))


def _issue(issue: PendingIssue) -> str:
    return " — ".join(filter(None, (_WORDS[issue.kind], issue.detail)))


def _product_line(label: str, product: Product) -> str:
    price = (
        _WORDS["unpriced"] if product.price is None else f"{product.price:.2f} {product.currency}"
    )
    parts = (f"ID {product.id}", product.name, price + _WORDS["per_group"] * product.per_group)
    return f"{_LABELS[label]}: {' | '.join(map(plain, parts))}"


def _words(names: Iterable[str]) -> str:
    return ", ".join(_WORDS.get(name, name) for name in names)


def _spell(value: object) -> str:
    match value:
        case bool():
            return str(_WORDS["yes" if value else "no"])
        case StrEnum():
            return str(_WORDS[value])
        case tuple():
            return ", ".join(map(_spell, value))
        case Budget():
            return value.text
        case time():
            return f"{value:%H:%M}"
    return str(value)
