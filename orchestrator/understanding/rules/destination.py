"""Where the trip goes. The gazetteer and the catalogue only spell a place: any may be named."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

from orchestrator.catalog.places import Place, gazetteer
from orchestrator.understanding.parts import (
    ASIDES,
    LIKELY,
    REQUESTS,
    SURE,
    TELLING,
    Act,
    Mark,
    Marked,
    Part,
)
from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.message import Message, Span
from orchestrator.understanding.rules.names import capitalised
from orchestrator.understanding.rules.periods import MONTH_WORDS
from orchestrator.understanding.rules.places import MOST_WORDS, Places, key
from orchestrator.understanding.rules.spelling import KNOWN
from orchestrator.understanding.rules.vocabulary import FILLER, FIRST_NAMES, word_set
from states.slots import Ask

_START = attrgetter("start")
_MOST_PLACES = 12
_LONGEST_NAME = 80
_PREPOSITIONS = ("em", "na", "no", "nas", "nos")
_OF = ("de", "da", "do", "das", "dos")
_LEADS = word_set("before_a_place")
_AFTER_A_PLACE = frozenset(("em", "no", "na", "para", "dia", "com", "e"))
_LISTING = frozenset(("e", "/", "-", "mais", "depois", "para", "a", "o", "em", "na", "no", "de"))
_EDGES = FILLER - {"sao", "el", "la", "los", "las"}
_SMALL_TALK = (*ASIDES, Act.OK, Act.YES, Act.THANKS, Act.GREETING, Act.WAIT, Act.DONT_KNOW)
_WHEN_OR_WHERE = {Ask.START_DATE, Ask.DESTINATION}
_PLACE_MARKS = (Mark.PLACE, Mark.EXTRA, Mark.OLD, Mark.REGION)


class _Stop(NamedTuple):
    place: Place
    span: Span
    sure: bool
    extra: bool  # "também Roma"


def mark_listed_places(draft: Draft, places: Places) -> None:
    """Marks each listed name that stands where only a place can.

    The examples cannot hold every town, and many look like a date, a party or a remark:
    "Domingos Martins", "Dois Irmãos", "Espera Feliz".
    """
    if draft.message.says("destination.is_named"):
        draft.parts = [_with_towns_as_places(part, draft.message, places) for part in draft.parts]
    if not (Ask.DESTINATION in draft.due or draft.browsing):
        return
    draft.parts = [replace(part, marks=_less_things(draft, part.marks)) for part in draft.parts]
    for span, kind in places.names.find(draft.message.plain):
        part = draft.part_at(span.start)
        if part and kind != "sight" and (act := _act_around(draft, part, span)):
            marks = sorted((*_outside(part.marks, span), Marked(Mark.PLACE, *span)), key=_START)
            marked = replace(part, end=max(part.end, span.end), marks=tuple(marks))
            if part.chance(*TELLING) < SURE and act is not part.act:
                chance = LIKELY if _is_everyday(draft.message, span) else 1.0
                marked = replace(marked, act=act, chances={act: chance})
            others = (each for each in draft.parts if not part.start <= each.start < marked.end)
            draft.parts = sorted((*others, marked), key=_START)


def _with_towns_as_places(part: Part, message: Message, places: Places) -> Part:
    marks = (
        replace(each, mark=Mark.PLACE)
        if each.mark is Mark.PRODUCT and places.named(message.typed(each.start, each.end))
        else each
        for each in part.marks
    )
    return replace(part, marks=tuple(marks))


def _less_things(draft: Draft, marks: tuple[Marked, ...]) -> tuple[Marked, ...]:
    """In "com fotógrafo e flores", Flores is no town."""
    message, first = draft.message, next((m for m in marks if m.mark in _PLACE_MARKS), None)
    if first is None or first.chance >= SURE or Ask.DESTINATION in draft.due:
        return marks
    listed = first.start > 1 and message.word(first.start - 1) in ("e", "com")
    a_thing = listed and not message.capitalised(first.start) and bool(draft.known.destination)
    return tuple(marked for marked in marks if marked is not first or not a_thing)


def _is_everyday(message: Message, span: Span) -> bool:
    word = message.words[span.start]
    return span.end - span.start == 1 and (word in KNOWN or word in MONTH_WORDS)


def _act_around(draft: Draft, part: Part, span: Span) -> Act | None:
    """What the part does if these words must be a place; None if they need not be."""
    message, (start, end) = draft.message, span
    asked, everyday = Ask.DESTINATION in draft.due, _is_everyday(message, span)
    dated = draft.chance_of(Mark.DATE, *span) > 0
    a_day = dated and (everyday or Ask.START_DATE in draft.due)
    if a_day or draft.chance_of(Mark.FROM, *span) >= SURE:
        return None
    proper = message.capitalised(start) and not message.text.isupper()
    told = part.act if part.chance(*TELLING) >= LIKELY else None
    holders = [m for m in part.marks if m.mark in _PLACE_MARKS and m.start <= start < end <= m.end]
    if message.at(end, "destination.in_a_state"):  # "os dinossauros de Sousa na Paraíba"
        lead = not dated and message.before(start, "destination.leads_to_a_town")
        longer = start > 2 and message.word(start - 1) == "de" and message.capitalised(start - 2)
        longer |= any(marked.start < start for marked in holders)
        if (asked and not start) or (lead and not longer and (proper or not everyday)):
            return told if start else Act.INFORM
    if message.is_word(end) and message.words[end] not in _AFTER_A_PLACE:
        return None
    if message.before(start, "trip.and_in") and not everyday:
        return Act.BROWSE
    exact = {marked.mark for marked in part.marks if (marked.start, marked.end) == span}
    if Mark.PRODUCT in exact and not everyday and part.act is Act.SEARCH:
        return part.act  # a town is no tour
    alone = _LEADS.issuperset(message.words[:start]) and not message.is_word(end)
    if alone and (asked or end == len(message.words)):
        plain = not everyday or (asked and part.chance(*_SMALL_TALK) < LIKELY)
        return Act.INFORM if plain else None
    led = message.word(start - 1) in ("em", "para") and (proper or not everyday)
    return told if led and not holders else None


def _outside(marks: Sequence[Marked], span: Span) -> Iterator[Marked]:
    for marked in marks:
        if marked.end <= span.start or marked.start >= span.end:
            yield marked
        elif marked.start < span.start and marked.mark is Mark.PRODUCT:
            yield replace(marked, end=span.start)


def read_destination(draft: Draft, places: Places) -> None:
    message = draft.message
    if message.words[-1:] == ["natal"] and draft.due & _WHEN_OR_WHERE == {Ask.START_DATE}:
        return  # the holiday
    draft.parts = [_with_each_choice_as_a_place(part, message) for part in draft.parts]
    _drop_places(draft, places)
    for marked in (named := draft.marked(Mark.PLACE, Mark.OLD)):
        left = marked is not named[-1] and message.before(marked.start, "destination.left_behind")
        listed = message.word(marked.end) == "e"
        starts_there = message.before(marked.start, "trip.leaving_from")
        home = message.before(marked.start, "trip.origin") and not starts_there
        hotel = draft.known.destination and message.before(marked.start, "trip.a_hotel")
        if (
            (left and not listed)
            or home
            or hotel
            or message.before(marked.start, "destination.unwanted")
        ):
            message.take(marked.start, marked.end)
    stops: list[_Stop] = []
    marks = draft.marked(Mark.PLACE, Mark.EXTRA)
    if marks and not (draft.corrects or "nao" in message.words):  # then nothing is taken back
        marks = draft.marked(Mark.PLACE, Mark.EXTRA, Mark.OLD)
    for marked in _joined(message, (marks or _unmarked(draft, places))[:_MOST_PLACES]):
        stop = _stop(draft, places, marked) if message.is_free(marked.start) else None
        if stop and _is_a_venue(draft, places, stop):
            draft.give("product", None if draft.marked(Mark.PRODUCT) else stop.place.name)
        elif stop:
            stops[-1:] = _after(draft, stops[-1], stop) if stops else [stop]
            message.take(*stop.span)
    for marked in draft.marked(Mark.REGION):
        message.take(marked.start, marked.end)
    if stops:
        _give(draft, list({stop.place.name: stop for stop in stops}.values()))


def _with_each_choice_as_a_place(part: Part, message: Message) -> Part:
    """In "na Noruega ou Islândia", the first is no region around the second."""
    marks = (
        replace(each, mark=Mark.PLACE)
        if each.mark is Mark.REGION
        and "ou" in (message.word(each.start - 1), message.word(each.end))
        else each
        for each in part.marks
    )
    return replace(part, marks=tuple(marks))


def _is_a_venue(draft: Draft, places: Places, stop: _Stop) -> bool:
    """With a destination known, the unlisted name of "queria ir na Bombonera" is a sight there."""
    unlisted = places.named(stop.place.name) is None and stop.place.preposition in ("na", "no")
    return unlisted and draft.browsing and bool(draft.known.destination) and not draft.corrects


def _unmarked(draft: Draft, places: Places) -> list[Marked]:
    """Where a place is expected and the reader marked none, the gazetteer may know one."""
    message = draft.message
    searches = draft.browsing or draft.chance(Act.SEARCH) >= SURE
    if not (Ask.DESTINATION in draft.due or (searches and not draft.known.destination)):
        return []
    one_name = len(message.words) == 1 and message.capitalised(0) and message.words[0] not in KNOWN
    if one_name and draft.due == {Ask.DESTINATION} and draft.chance(*_SMALL_TALK) < SURE:
        return [Marked(Mark.PLACE, 0, 1, chance=0)]
    for span, kind in places.names.find(message.plain):
        place = places.named(message.typed(*span))
        if not place or not all(map(message.is_free, range(*span))):
            continue
        marks = {mark for mark in Mark if draft.chance_of(mark, *span)}
        found = Marked(Mark.PLACE, *span, chance=LIKELY if marks else 0)
        if Mark.FROM in marks:
            starts_a_tour = message.before(span.start, "trip.leaving_from")
            if starts_a_tour or message.says("trip.transfer_service"):
                return [found] if not place.ambiguous else []
        elif marks <= {Mark.REGION, Mark.PRODUCT, Mark.TO} and kind == "place":
            led = message.word(span.start - 1) in ("para", *_PREPOSITIONS)
            if not place.ambiguous or (led and message.capitalised(span.start)):
                return [found]
    return []


def _joined(message: Message, marks: list[Marked]) -> list[Marked]:
    """Marks with only "da" between them are one name: "Rio da Prata"."""
    joined = marks[:1]
    for marked in marks[1:]:
        follows = marked.start == joined[-1].end + 1 and message.words[joined[-1].end] in _OF
        if follows and not message.at(marked.start, "destination.state"):
            joined[-1] = replace(joined[-1], end=marked.end)
        else:
            joined.append(marked)
    return joined


def _stop(draft: Draft, places: Places, marked: Marked) -> _Stop | None:
    message, span = draft.message, _whole_name(draft.message, places, marked)
    place, sure = _place(draft, places, span) if span.end > span.start else (None, False)
    if place is None or place.name in draft.dropped_places:
        return None
    beside = message.word(span.start - 1), message.word(span.end)
    extra = marked.mark is Mark.EXTRA or "tambem" in beside
    extra |= bool(draft.known.destination) and message.says("destination.a_further_stop")
    needed = SURE if draft.corrects and not extra else LIKELY
    sure &= marked.chance >= needed and draft.tells(span.start) >= SURE
    return _Stop(place, span, sure, extra)


def _after(draft: Draft, last: _Stop, stop: _Stop) -> list[_Stop]:
    """A second place is a further stop, or only says where the first is."""
    link = set(draft.message.words[last.span.end : stop.span.start]) - {","}
    is_in = bool(link) and link <= {*_PREPOSITIONS, *_OF}
    if stop.place.wide and (is_in or (not last.place.wide and link <= {"-", "/"})):
        return [last]  # "Modelo, Santa Catarina"
    known, first, second = gazetteer(), key(last.place.name), key(stop.place.name)
    area = last.place.wide or first not in known.towns
    area &= bool(draft.message.at(last.span.start, "destination.area"))
    inside = first in known.around(second) or (area and second not in known.named)
    somebody = first in FIRST_NAMES and draft.message.word(last.span.start - 1) in ("o", "a")
    inside = (inside and second in known.towns) or (somebody and link in ({"em"}, {"para"}))
    if inside and link.isdisjoint(("e", "ou", "depois")):
        return [stop._replace(sure=stop.sure and link <= _LISTING)]  # "Bahia, Mucuri"
    if is_in:  # "Lagoa Azul, em Ilha Grande"
        return [(last if last.sure or not stop.sure else stop)._replace(sure=False)]
    if link - {*_PREPOSITIONS, "para"} == {"ou"} and draft.chance(*REQUESTS) < LIKELY:
        either = last.place._replace(name=f"{last.place.name} ou {stop.place.name}")
        return [stop._replace(place=either, sure=False)]  # one of them, not both
    listed = draft.corrects or link <= _LISTING or stop.extra
    return [last, stop._replace(sure=stop.sure and listed)]


def _whole_name(message: Message, places: Places, marked: Marked) -> Span:
    """A mark on some words of "Alto Paraíso de Goiás" stands for them all."""
    for start in range(max(0, marked.start - MOST_WORDS), marked.start + 1):
        found = next(places.names.find(message.plain[start : marked.end + MOST_WORDS]), None)
        end = start + found[0].end if found and found[0].start == 0 else start
        if end >= marked.end and all(map(message.is_free, range(start, end))):
            return Span(start, end)
    return message.trim(marked.start, marked.end, _EDGES)


def _place(draft: Draft, places: Places, span: Span) -> tuple[Place | None, bool]:
    """The place, and whether its name is beyond doubt."""
    message = draft.message
    typed, words = message.typed(*span), message.words[span.start : span.end]
    said = message.word(span.start - 1)
    preposition = said if said in _PREPOSITIONS else None
    if place := places.named(typed):
        led = said in (*_PREPOSITIONS, "para", "a", "o", "de")
        led |= message.is_word(span.start - 1) and not draft.corrects
        well_known = Ask.DESTINATION in draft.due and place.preposition is not None
        place = place._replace(preposition=place.preposition or preposition)
        return place, well_known or led or not place.ambiguous
    for town in (Span(span.start, end) for end in range(span.end - 1, span.start, -1)):
        if message.at(town.end, "destination.in_a_state") and places.named(message.typed(*town)):
            return _place(draft, places, town)
    odd = not all(word.replace("'", "").replace(" ", "").isalnum() for word in words)
    common = KNOWN.issuperset(words) and (len(words) == 1 or not message.capitalised(span.end - 1))
    if odd or common or len(typed) > _LONGEST_NAME or not any(map(str.isalpha, words)):
        return None, False
    written = Place(capitalised(typed), preposition, wide=False, ambiguous=False)
    return places.mistyped(typed) or written, False


def _give(draft: Draft, stops: list[_Stop]) -> None:
    known, dropped = draft.known, draft.dropped_places
    names = {key(stop.place.name) for stop in stops}
    wider = {area for name in names for area in gazetteer().around(name) - {name}}
    stops = [s for s in stops if not (s.place.wide and key(s.place.name) in wider)] or stops
    if draft.corrects and len(stops) > 1:
        stops = [stop for stop in stops if stop.place.name not in known.places] or stops
    sure = all(s.sure or (s.place.name in known.places and s.place.preposition) for s in stops)
    requests = any(part.act is Act.SEARCH for part in draft.parts)
    # Beside a figure or a transfer, a town is where somebody lives or passes through.
    words, before = draft.message.words, draft.message.word(stops[0].span.start - 1)
    aside = "transfer" in words or (Ask.PHONE in draft.due and before != "para")
    aside &= draft.chance_of(Mark.PRODUCT, 0, len(words)) < SURE or "transfer" in words
    corrects = draft.corrects and (not aside or bool(dropped) or "destino" in words)
    asked = draft.browsing or Ask.DESTINATION in draft.due
    expected = (requests and not aside) or corrects or asked or words[0] == "faltou"
    told = not known.destination or stops[0].extra or before == "para"
    expected &= sure or words[0] != "sim" or not known.destination
    if not (expected or (sure and told and not aside)):
        return
    around = gazetteer().around(key(stops[0].place.name))
    only_one = not (known.extra_destinations or stops[0].extra)
    if only_one and key(known.destination or "") in around and draft.chance(Act.BROWSE) < LIKELY:
        dropped.append(known.destination or "")  # Rome is no further stop on a trip to Italy
        draft.corrects = True
    replaces_the_first = known.destination in dropped
    adds = known.destination and not replaces_the_first and (stops[0].extra or dropped)
    if not adds:
        first = stops.pop(0).place
        # A place that is only mentioned in an answer does not quietly move the trip.
        draft.give("destination", first.name, sure=sure and (expected or not known.destination))
        draft.give("destination_preposition", first.preposition)
        if replaces_the_first:
            dropped.remove(known.destination or "")
    draft.give("extra_destinations", tuple(stop.place.name for stop in stops) or None, sure=sure)


def _drop_places(draft: Draft, places: Places) -> None:
    """Both "não vou mais a Roma" and "tira Roma e Pisa" give up places of the trip."""
    message = draft.message
    spans = [Span(marked.start, marked.end) for marked in draft.marked(Mark.OLD)]
    for marked in draft.marked(Mark.PLACE):
        link = Span(marked.start - 1, marked.start)
        if spans and spans[-1].end == link.start and message.typed(*link) == "e":
            spans.append(Span(marked.start, marked.end))
    spans += [message.trim(p.start + 1, p.end) for p in draft.parts if p.act is Act.REMOVE]
    if Ask.CONFIRM in draft.due and "nao" in message.words:  # "Bombonera não é um destino"
        extras = {key(place) for place in draft.known.extra_destinations}
        denied = message.find("trip.no_destination")
        spans += [Span(at, at + 1) for at, w in enumerate(message.plain) if w in extras and denied]
    for span in (span for span in spans if span.end > span.start):
        typed = message.typed(*span)
        name = place.name if (place := places.named(typed)) else typed
        if dropped := [each for each in draft.known.places if key(each) == key(name)]:
            draft.dropped_places += dropped
            draft.corrects = True
            message.take(*span)
