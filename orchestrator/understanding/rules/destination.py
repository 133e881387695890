"""Where the customer is going: known names first, then any name that the phrasing points to."""

import re
from itertools import pairwise
from typing import NamedTuple

from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.message import Message, Span
from orchestrator.understanding.rules.names import is_pronounceable, proper
from orchestrator.understanding.rules.places import Place, Places, key, names_a_sight
from orchestrator.understanding.rules.product import names_a_thing
from orchestrator.understanding.rules.spelling import KNOWN
from orchestrator.understanding.rules.vocabulary import FILLER, FIRST_NAMES, PARTICLES, THINGS
from states.slots import Ask

_PREPOSITIONS = {
    **{word: word for word in ("em", "na", "no", "nas", "nos")},
    "pela": "na",
    "pelo": "no",
    "pelas": "nas",
    "pelos": "nos",
    "pro": "no",
    "pros": "nos",
    "pras": "nas",
    "ao": "no",
    "aos": "nos",
}
_COMMON_ENDING = re.compile(
    r"(?:cao|coes|agem|dade|mento|mente|ndo|ismo|ista|[aei]r|eir[oa]s?|ad[oa]s?)$"
)
_LIST_WORDS = ("e", "ou", ",", "/", "-")
_MOST_WORDS = 5
_MOST_PLACES = 12
_MOST_GUESSES = 20  # each costs a search among look-alike names


class Mention(NamedTuple):
    span: Span
    place: Place
    known: bool = True


def take_dropped_places(draft: Draft, places: Places) -> tuple[str, ...]:
    """The trip's places that the customer gives up: "tira Roma", "não vou mais a Paris"."""
    message, known = draft.message, draft.known
    if known.destination is None:
        return ()
    stops = {key(name): name for name in (known.destination, *known.extra_destinations)}
    dropped = []
    for hit in message.find("intents.drops_a_place", taken_too=True)[:_MOST_PLACES]:
        start = hit.end
        while span_and_name := _stop_at(message, start, stops, places):
            span, name = span_and_name
            if message.at(span.end, "intents.not_then"):
                break
            dropped.append(name)
            message.take(hit.start, span.end)
            if message.word(span.end) != "e":
                break
            start = span.end + 1
    return tuple(dict.fromkeys(dropped))


def _stop_at(
    message: Message, start: int, stops: dict[str, str], places: Places
) -> tuple[Span, str] | None:
    for end in range(min(len(message.words), start + _MOST_WORDS), start, -1):
        span = Span(start, end)
        place = places.exactly(message, span)
        if name := stops.get(key(place.name) if place else " ".join(message.plain[start:end])):
            return span, name
    return None


def read_destination(draft: Draft, places: Places, *, adds: bool = False) -> None:
    message = draft.message
    asked = Ask.DESTINATION in draft.asks
    found = [Mention(*each) for each in places.mentioned(message)]
    found = [m for m in found if _is_a_place_here(message, m, asked, found)][: 3 * _MOST_PLACES]
    found = _whole_names(message, found)
    if len(found) > 1 and _names_a_speciality(message, found[0], found[1]):
        found = found[1:]
    for mention in found:
        message.take(*mention.span)
    found += _from_phrasing(draft, places, found)
    found = [m for m in sorted(found) if not _is_elsewhere(message, m, found)]
    if asked and not found:
        found = _bare_answer(draft, places)
    if not found:
        return
    for mention in found:
        start = mention.span.start
        lead = message.before(start, "intents.kind_of_place") or message.before(
            start, "trip.place_lead"
        )
        message.take(lead.start if lead else start, mention.span.end)
    adds = adds or (message.says("trip.also") and draft.known.destination is not None)
    # Beside an answer, "vamos pela Gol" or "vou ficar no Ibis" does not move the trip.
    going = "trip.heading_for" if draft.known.destination and draft.values else "trip.going_to"
    stated = any(message.before(m.span.start, going) for m in found)
    wanted = found[0].known and names_a_thing(message) and message.says("trip.request")
    amends = draft.corrects or adds or message.says("intents.follow_up")
    if asked or draft.browsing or amends or stated or wanted:
        stops = _itinerary(message, found)
        _give(draft, stops, adds)
        for stop in stops:
            if not (asked or stop.known or message.capitalised(stop.span.start)):
                draft.guessed += range(*stop.span)


def _give(draft: Draft, stops: list[Mention], adds: bool) -> None:
    message = draft.message
    names = list(dict.fromkeys(stop.place.name for stop in stops))[:_MOST_PLACES]
    if not adds:
        first = stops[0]
        typed = message.plain[first.span.start - 1] if first.span.start else ""
        draft.give("destination", names.pop(0))
        draft.give("destination_preposition", first.place.preposition or _PREPOSITIONS.get(typed))
    if names:
        draft.give("extra_destinations", tuple(names))


def _itinerary(message: Message, found: list[Mention]) -> list[Mention]:
    """The places to visit, without those that only say where another one is."""
    if len(found) > 1 and _only_describes(message, found[0], found[1]):
        found = found[1:]
    stops = [found[0]]
    for previous, mention in pairwise(found):
        between = (previous.span.end, mention.span.start)
        words = message.words[slice(*between)]
        located = bool(words) and words[-1] in ("em", "na", "no", "nas", "nos")
        listed = message.within(*between, "trip.next_stop") is not None
        if message.within(*between, "intents.self_correction"):
            stops[-1] = mention
        elif mention.place.country and not previous.place.country and not listed:
            continue  # "San Andrés, na Colômbia"
        elif len(stops) == 1 and located and not listed and not (previous.known and mention.known):
            stops = [mention if mention.known and not previous.known else previous]
        elif len(stops) == 1 and previous.place.country and not mention.place.country and located:
            stops = [mention]  # "vou à Itália e quero um guia em Roma"
        elif listed or words in ([","], ["/"], [":"], ["-"]) or (located and len(words) > 2):
            stops.append(mention)
    return stops


def _only_describes(message: Message, first: Mention, second: Mention) -> bool:
    """In "doces de Belém em Lisboa", the first name says what kind, and the second where."""
    if message.word(first.span.start - 1) != "de" or second.place.country:
        return False
    apart = first.place.ambiguous or second.span.start - first.span.end > 2
    return apart and message.word(second.span.start - 1) in _PREPOSITIONS


def _names_a_speciality(message: Message, first: Mention, second: Mention) -> bool:
    """In "pastéis de Belém em Lisboa", the first name is left for the product."""
    adjacent = second.span.start == first.span.end + 1
    origin = message.before(first.span.start, "trip.origin")
    return adjacent and not origin and _only_describes(message, first, second)


def _is_a_place_here(
    message: Message, mention: Mention, asked: bool, others: list[Mention]
) -> bool:
    start, end = mention.span
    if message.before(start, "trip.named_after") or message.before(start, "intents.brand"):
        return False
    around = (message.plain[start : end + 1], message.plain[max(0, start - 1) : end])
    if any(names_a_sight(" ".join(words), whole=True) for words in around):  # "London Eye"
        return False
    if not mention.place.ambiguous or message.before(start, "trip.region_of"):
        return True
    if message.is_word(end) and message.plain[start] in ("rio", "porto", "colonia", "belem"):
        following = message.words[end]
        named = (
            following not in KNOWN
            or following in ("sao", "grande")
            or (following in ("de", "do") and message.word(end + 1) not in KNOWN)
        )
        if named and not message.word(end + (following in ("de", "do")))[0].isdigit():
            return False  # "no rio Sena", "Porto de Pedras"
    if message.plain[start] == "porto" and message.says("trip.harbour"):
        return False
    if message.word(start - 1) in ("de", "do", "da") and not (asked or message.capitalised(start)):
        return (
            message.before(start, "trip.origin") is not None
            or message.before(start, "trip.outing_to") is not None
            or (message.word(end) == "para" and len(others) > 1)
            or (message.word(start - 2) in THINGS and message.words[start] in FIRST_NAMES)
        )
    if message.stands_alone(start, end) or message.before(start, "trip.at_a_place"):
        return True
    neighbours = [other.span for other in others[: 3 * _MOST_PLACES] if other is not mention]
    beside = any(
        (other.start == end + 1 and message.word(end) in _LIST_WORDS)
        or (other.end == start - 1 and message.word(start - 1) in _LIST_WORDS)
        for other in neighbours
    )
    after_a_thing = message.word(start - 1) in THINGS and len(others) == 1
    return beside or (asked and not message.is_word(end)) or after_a_thing


def _whole_names(message: Message, found: list[Mention]) -> list[Mention]:
    """A known name may be only part of the place's: "sul da França", "Santiago de Cuba"."""
    whole: list[Mention] = []
    starts = {mention.span.start: mention.place for mention in found}
    for mention in found:
        start, end = mention.span
        if whole and start < whole[-1].span.end:
            continue
        if region := message.before(start, "trip.region_of"):
            start = region.start
        elif message.word(end) in ("de", "do", "da", "das", "dos") and message.is_word(end + 1):
            other = starts.get(end + 1)
            named = message.capitalised(end + 1) or message.words[end] != "de"
            new = named and message.words[end + 1] not in KNOWN and message.words[end + 1].isalpha()
            if (other.country if other else new) or message.words[end + 1] in ("sul", "norte"):
                end += 2
        if (start, end) != mention.span:
            place = Place(proper(message.typed(start, end)))
            mention = Mention(Span(start, end), place, known=message.words[start] != "rio")
        whole.append(mention)
    return whole


def _is_elsewhere(message: Message, mention: Mention, found: list[Mention]) -> bool:
    """Whether it is where the customer comes from, or does not want to go."""
    start, end = mention.span
    lead = message.before(start, "trip.origin") or message.before(start, "trip.not_there")
    if lead and len(found) == 1 and _starts_an_outing(message, start):
        message.take(lead.start, end)
        return False
    onward = any(0 < other.span.start - end <= 3 for other in found) and message.at(
        end, "trip.onward"
    )
    if not lead and onward:
        lead = message.before(start, "trip.from") or message.before(start, "trip.moving")
        if not lead and message.words[end] == "para" and not message.is_word(start - 1):
            return True
    if lead:
        message.take(lead.start, end)
    return lead is not None or message.at(end, "trip.ruled_out") is not None


def _starts_an_outing(message: Message, start: int) -> bool:
    leaves = message.before(start, "intents.outing_from") and not message.says("intents.elsewhere")
    return bool((leaves and names_a_thing(message)) or message.says("intents.right_here"))


def _from_phrasing(draft: Draft, places: Places, known: list[Mention]) -> list[Mention]:
    message = draft.message
    found = []
    starts = [hit.end for hit in message.find("trip.place_lead")]
    starts += [m.span.end + 1 for m in known if message.word(m.span.end) in ("e", ",")]
    starts += [run.start for run in message.runs() if run.end - run.start <= 2]
    for start in sorted(set(starts))[:_MOST_GUESSES]:
        span = _name_from(message, start)
        if not span:
            continue
        spelling = " ".join(message.plain[slice(*span)])
        if place := places.mistyped(spelling):
            found.append(Mention(span, place))
        elif _reads_as_a_place(draft, span, spelling, known):
            found.append(Mention(span, Place(proper(message.typed(*span))), known=False))
        else:
            continue
        message.take(*span)
    return found


def _reads_as_a_place(draft: Draft, span: Span, spelling: str, known: list[Mention]) -> bool:
    message = draft.message
    start = span.start
    if names_a_sight(spelling) or not is_pronounceable(spelling):
        return False
    if Ask.DESTINATION not in draft.asks and message.before(start, "trip.lodged_in"):
        return False  # as likely a neighbourhood as a town
    capital = message.capitalised(start) and not message.text.isupper()
    if not capital and any(message.at(at, "trip.somebodys") for at in (start + 1, span.end)):
        return False  # "pro retiro da empresa" is an occasion
    if message.before(start, "trip.going_to") or message.before(start, "trip.origin"):
        return capital or not _COMMON_ENDING.search(spelling) or " " in spelling
    if message.word(start - 1) == "para" and any(
        message.before(mention.span.start, name)
        for mention in known
        for name in ("trip.origin", "intents.setting_off")
    ):
        return capital or not _COMMON_ENDING.search(spelling)  # "saio de Manaus para Santarém"
    if message.word(start - 1) == "e":
        return capital or Ask.DESTINATION in draft.asks
    if message.word(start - 1) in ("em", "in", "en"):
        if not capital and message.before(start, "intents.keen_on"):
            return False
        return (
            capital
            or all(mention.place.country for mention in known)
            or message.word(start - 2) == "e"
        )
    if known or spelling in FIRST_NAMES:
        return False
    if message.word(start - 1) in _PREPOSITIONS:
        venue = " " in spelling and message.says("intents.at_a_venue")
        geographic = message.at(start, "trip.land") is not None
        return (
            capital
            or geographic
            or not (venue or _COMMON_ENDING.search(spelling) or spelling.endswith("s"))
        )
    # "Passeio para Piranhas", but not "ingresso para o Rock in Rio".
    return message.before(start, "trip.outing_to") is not None


def _name_from(message: Message, start: int) -> Span | None:
    """The words from `start` on that can be a place's name."""
    if not message.is_word(start):
        return None
    at = end = start
    if land := message.at(start, "trip.land"):
        at = land.end
    elif (
        (
            message.words[start] in KNOWN
            and not (
                message.is_word(start + 1)
                and message.capitalised(start)
                and message.capitalised(start + 1)
            )
        )
        or message.words[start] in THINGS
        or message.words[start] in FILLER
    ):
        return None
    while at < start + _MOST_WORDS and message.is_word(at) and message.words[at][0].isalpha():
        word = message.words[at]
        after_land = land is not None and at == land.end and word not in FILLER
        capital = message.capitalised(at) and not message.text.isupper() and word not in PARTICLES
        part = after_land and message.at(start, "trip.named_land")
        if word not in KNOWN or capital or part or (end > start and _closes_a_name(message, at)):
            end = at + 1
        elif word not in PARTICLES or word == "e":
            break
        at += 1
    return Span(start, end) if end > start else None


def _closes_a_name(message: Message, at: int) -> bool:
    """An everyday word may end one: "Caxias do Sul", "Capão da Canoa"."""
    word = message.words[at]
    last = word in ("sul", "norte") or not (word in FILLER or message.is_word(at + 1))
    return last and message.words[at - 1] in ("do", "da")


def _bare_answer(draft: Draft, places: Places) -> list[Mention]:
    """Asked where to, the customer gives a name and little else."""
    message = draft.message
    if "?" in message.vocabulary:
        return []
    for run in message.runs():
        start, end = message.trim(*run)
        if message.word(start - 1) == "sao":
            start -= 1
        words = message.words[start:end]
        if not 0 < len(words) <= _MOST_WORDS or message.within(*run, "trip.not_an_answer"):
            continue
        if not all(word[0].isalpha() for word in message.plain[start:end]) or not is_pronounceable(
            words[-1]
        ):
            continue
        titled = len(words) > 1 and message.capitalised(end - 1)
        land = len(words) > 1 and message.at(start, "trip.land")
        if (not KNOWN.issuperset(words) or titled or land) and (
            words[0] not in THINGS or land or titled or words[0] in ("praia", "parque")
        ):
            place = places.mistyped(" ".join(message.plain[start:end]))
            return [Mention(Span(start, end), place or Place(proper(message.typed(start, end))))]
    return []
