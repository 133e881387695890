"""A transfer's two legs and its luggage."""

from datetime import date, time

from orchestrator.understanding.parts import LIKELY, TELLING, Mark
from orchestrator.understanding.rules.days import Mention
from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.message import Hit, Message
from orchestrator.understanding.rules.numbers import number
from states.slots import Service

_LONGEST_STOP = 120
_CLOCK_WORDS = frozenset(
    {"h", ":", "as", "horas", "meio", "meia", "manha", "tarde", "noite", "madrugada"}
)


def is_about_a_transfer(draft: Draft) -> bool:
    return Service.TRANSFER in draft.known.services or bool(
        draft.message.find("trip.transfer_service")
    )


def read_times_and_bags(draft: Draft, *, transfer: bool) -> None:
    """Taken in any message, so that "às 14h" or "2 malas" is never a day or a party."""
    message = draft.message
    if not message.vocabulary.isdisjoint(_CLOCK_WORDS):
        back = _return_leg(message)
        both_ways = back == len(message.words) and message.says("trip.round_trip")
        for at, hour in _times(message, transfer):
            second = both_ways and "outbound_time" in draft.values
            slot = "return_time" if at >= back or second else "outbound_time"
            if transfer and slot not in draft.values:
                draft.give(slot, hour)
    if not message.vocabulary.isdisjoint(("mala", "malas", "bagagem", "bagagens")):
        for hit in message.take_all("trip.bags"):
            if transfer and (hit.match["small"] or hit.match["large"]):
                slot = "small_bags" if hit.match["small"] else "large_bags"
                draft.give(slot, number(hit.match["count"]))


def _times(message: Message, transfer: bool) -> list[tuple[int, time | None]]:
    """Take each time of day, and give it with its place in the message."""
    found = []
    for hit in message.find("dates.time"):
        in_a_date = message.word(hit.start - 1) in ("dia", "/")
        if not in_a_date and not message.before(hit.start, "trip.lasting"):
            message.take(hit.start, hit.end)
            found.append((hit.start, _time(hit)))
    for hit in message.take_all("dates.noon"):
        hour = 12 if hit.match["which"].startswith("meio") else 0
        found.append((hit.start, time(hour, 30 if hit.match["thirty"] else 0)))
    for hit in message.take_all("dates.hour_alone") if transfer else ():
        hour = int(hit.match["hour"])
        found.append((hit.start, time(hour) if hour < 24 else None))
    return sorted(found, key=lambda each: each[0])


def read_days(draft: Draft, days: list[Mention]) -> None:
    """The trip's first day is the transfer's only when the customer speaks of the transfer."""
    message = draft.message
    if not (
        message.says("trip.transfer_service")
        or "outbound_time" in draft.values
        or "return_time" in draft.values
    ):
        return
    back = _return_leg(message)
    both_ways = len(days) == 2 and not draft.corrects and message.says("trip.round_trip")
    for mention in days:
        later = (both_ways or mention.start >= back) and mention is not days[0]
        returns = mention.returns or later
        if returns and isinstance(mention.day, date):
            draft.give("return_date", mention.day)
    if "outbound_date" not in draft.values:
        draft.give("outbound_date", draft.values.get("start_date"))


def read_route(draft: Draft) -> None:
    """Runs last: the route's words may also have given the destination."""
    message, values = draft.message, draft.values
    back = _return_leg(message)
    for part in draft.parts:
        for marked in part.marks:
            if marked.mark in (Mark.FROM, Mark.TO) and part.chance(*TELLING) >= LIKELY:
                returns = marked.start >= back and f"outbound_{marked.mark}" in values
                slot = f"{'return' if returns else 'outbound'}_{marked.mark}"
                stop = message.typed(marked.start, _end_of_the_name(message, marked.end))[
                    :_LONGEST_STOP
                ]
                draft.give(slot, stop, sure=draft.is_sure(marked))
    if message.says("trip.round_trip") or "return_date" in values:
        for there, back_again in (("from", "to"), ("to", "from")):
            if f"return_{back_again}" not in values:
                draft.give(f"return_{back_again}", values.get(f"outbound_{there}"))


def _end_of_the_name(message: Message, end: int) -> int:
    """A mark may stop short of the capitals of "Lago di Como"."""
    at = end + (message.word(end) in ("de", "da", "do", "di", "del"))
    goes_on = message.word(at).isalpha() and message.capitalised(at) and not message.text.isupper()
    return _end_of_the_name(message, at + 1) if goes_on else end


def _return_leg(message: Message) -> int:
    """Where the words about the way back begin."""
    hits = message.find("trip.way_back", taken_too=True)
    return hits[0].start if hits else len(message.words)


def _time(hit: Hit) -> time | None:
    hour, minute = (
        int(hit.match["hour"]),
        int(hit.match["minute"] or (30 if hit.match["thirty"] else 0)),
    )
    if hit.match["half"] in ("tarde", "noite") and hour < 12:
        hour += 12
    return time(hour, minute) if hour < 24 and minute < 60 else None
