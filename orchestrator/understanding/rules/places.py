"""Where the trip goes. The gazetteer and the catalogue only spell a place: any may be named."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from orchestrator.catalog.places import Place, gazetteer
from orchestrator.catalog.words import split
from orchestrator.understanding.parts import ASIDES, LIKELY, SURE, TELLING, Act, Mark, Marked, Part
from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.message import Message, Span
from orchestrator.understanding.rules.names import capitalised
from orchestrator.understanding.rules.periods import MONTH_WORDS
from orchestrator.understanding.rules.spelling import KNOWN
from orchestrator.understanding.rules.vocabulary import FILLER, FIRST_NAMES, word_set
from states.slots import Ask

_MOST_WORDS = 7
_MOST_PLACES = 12
_LONGEST_NAME = 80
_LISTING = frozenset(("e", "/", "-", "mais", "depois", "para", "a", "o", "em", "na", "no", "de"))
_STATES = word_set("states")
_LEADS = frozenset(("e", "em", "para", "vou", "vamos", "o", "destino", "a", "ir", "quero"))
_AFTER_A_PLACE = frozenset(("em", "no", "na", "para", "dia", "com", "e"))
_SMALL_TALK = (*ASIDES, Act.OK, Act.YES, Act.THANKS, Act.GREETING, Act.WAIT, Act.DONT_KNOW)
_PREPOSITIONS = ("em", "na", "no", "nas", "nos")


def key(name: str) -> str:
    return " ".join(split(name))


class Names:
    """Finds names in a row of words. `kinds` says of each: "place", "town" or "sight"."""

    def __init__(self, kinds: Mapping[str, str]) -> None:
        self.kinds = kinds
        split_up = (name.split() for name in kinds)
        self._beginnings = {" ".join(words[:n]) for words in split_up for n in range(1, len(words))}

    def find(self, words: Sequence[str]) -> Iterator[tuple[Span, str]]:
        """The longest name at each point, with its kind."""
        start = 0
        while start < len(words):
            found, name = None, ""
            for end in range(start + 1, min(len(words), start + _MOST_WORDS) + 1):
                name = f"{name} {words[end - 1]}".lstrip().replace("'", " ")
                if name in self.kinds:
                    found = Span(start, end), self.kinds[name]
                if name not in self._beginnings:
                    break
            if found:
                yield found
            start = found[0].end if found else start + 1


@cache
def _gazetteers_names() -> Names:
    known = gazetteer()
    towns, sights = dict.fromkeys(known.towns, "town"), dict.fromkeys(known.sights, "sight")
    return Names(towns | sights | dict.fromkeys(known.named, "place"))


def listed_names(words: Sequence[str]) -> Iterator[tuple[Span, str]]:
    return _gazetteers_names().find(words)


class Places:
    """`catalogue` holds the shop's destinations, whose spelling wins over any other."""

    def __init__(self, catalogue: Collection[str]) -> None:
        known = gazetteer().named
        spellings = {key(name): name for name in catalogue if key(name)}
        renamed = {known[each].name: name for each, name in spellings.items() if each in known}
        self._named = {
            each: place._replace(name=spellings.get(each) or renamed.get(place.name, place.name))
            for each, place in known.items()
        }
        for each, name in spellings.items():
            everyday = KNOWN.issuperset(each.split()) or each in FIRST_NAMES
            self._named.setdefault(each, Place(name, None, wide=False, ambiguous=everyday))
        self.names = Names({**_gazetteers_names().kinds, **dict.fromkeys(spellings, "place")})
        self._alike: dict[tuple[str, int], list[str]] = defaultdict(list)
        for each in self._named:
            self._alike[each[0], len(each)].append(each)

    def named(self, typed: str) -> Place | None:
        """The place of that very name. "Poá" is a town, although "POA" is Porto Alegre."""
        spelling = key(typed)
        place = self._named.get(spelling)
        if spelling in gazetteer().towns and not (place and key(place.name) == spelling):
            if place and (typed.isascii() and (len(spelling) <= 3 or " " in spelling)):
                return place._replace(ambiguous=True)
            everyday = KNOWN.issuperset(spelling.split()) or spelling in FIRST_NAMES
            return Place(capitalised(typed), None, wide=False, ambiguous=everyday)
        return place

    def mistyped(self, typed: str) -> Place | None:
        """The one place that is a slip of the finger away. Short names are too alike to tell."""
        spelling = key(typed)
        if len(spelling) < 6 or gazetteer().words.issuperset(spelling.split()):
            return None
        sizes = range(len(spelling) - 1, len(spelling) + 2)
        choices = [name for size in sizes for name in self._alike.get((spelling[0], size), ())]
        near = process.extract(spelling, choices, scorer=OSA.distance, score_cutoff=1)
        found = {self._named[name] for name, _, _ in near}
        return found.pop() if len(found) == 1 else None


def with_listed_places(draft: Draft, places: Places) -> Sequence[Part]:
    """The parts, with a mark on each town that stands where only a place can.

    The examples cannot hold every town, and many look like a date, a party or a remark:
    "Domingos Martins", "Dois Irmãos", "Espera Feliz".
    """
    message, parts = draft.message, list(draft.parts)
    asked = Ask.DESTINATION in draft.due
    if not (asked or draft.browsing):
        return parts
    for (start, end), kind in places.names.find(message.plain):
        part = draft.part_at(start)
        ends = not message.is_word(end) or message.words[end] in _AFTER_A_PLACE
        if (
            part is None
            or kind == "sight"
            or not ends
            or draft.chance_of(Mark.FROM, start, end) >= SURE
        ):
            continue
        everyday = end - start == 1 and (
            message.words[start] in KNOWN or message.words[start] in MONTH_WORDS
        )
        first = message.trim(0, start, _LEADS).end == message.trim(0, start, _LEADS).start
        alone = first and not message.is_word(end) and (asked or end == len(message.words))
        led = message.word(start - 1) in ("em", "para") and part.chance(*TELLING) >= LIKELY
        dated = Ask.START_DATE in draft.due and draft.chance_of(Mark.DATE, start, end) > 0
        if everyday:
            proper = message.capitalised(start) and start > 0 and not message.text.isupper()
            led = led and proper and not draft.chance_of(Mark.DATE, start, end)
            alone = alone and asked and part.chance(*_SMALL_TALK) < LIKELY
        held = [m for m in part.marks if m.mark in (Mark.PLACE, Mark.EXTRA, Mark.OLD, Mark.REGION)]
        if (
            (alone or led)
            and not dated
            and not any(m.start <= start and end <= m.end for m in held if not alone)
        ):
            marks = [*_outside(part.marks, start, end), Marked(Mark.PLACE, start, end)]
            marks.sort(key=lambda marked: marked.start)
            if alone and part.chance(*TELLING) < SURE:
                part = replace(
                    part, act=Act.INFORM, chances={Act.INFORM: LIKELY if everyday else 1}
                )
            at = next(at for at, each in enumerate(parts) if each.start == part.start)
            parts[at] = replace(part, end=max(part.end, end), marks=tuple(marks))
            draft.parts = parts = [p for p in parts if not part.start < p.start < end]
    return parts


def _outside(marks: Sequence[Marked], start: int, end: int) -> Iterator[Marked]:
    for marked in marks:
        if marked.end <= start or marked.start >= end:
            yield marked
        elif marked.start < start and marked.mark is Mark.PRODUCT:
            yield replace(marked, end=start)


def read_places(draft: Draft, places: Places) -> None:
    message = draft.message
    _drop_places(draft, places)
    marks = draft.marked(Mark.PLACE, Mark.EXTRA)
    for origin in [marked for marked in marks if message.before(marked.start, "trip.origin")]:
        message.take(origin.start, origin.end)
    marks = [marked for marked in marks if message.is_free(marked.start)] or _unmarked(
        draft, places
    )
    if not marks and draft.browsing:  # "passeio de barco saindo de Paraty"
        marks = [
            replace(m, chance=0)
            for m in draft.marked(Mark.FROM)
            if message.before(m.start, "trip.leaving_from")
        ]
    found: dict[str, tuple[Place, bool, bool]] = {}
    last = -1  # where the place before ends
    for marked in _joined(message, marks[:_MOST_PLACES]):
        if not message.is_free(marked.start):
            continue
        span = _whole_name(message, marked)
        place, sure = _place(draft, places, span) if span.end > span.start else (None, False)
        if place and place.name not in draft.dropped_places:
            sure = (
                sure
                and marked.chance
                >= (SURE if draft.corrects and message.word(span.start - 1) != "tambem" else LIKELY)
                and draft.tells(span.start) >= SURE
            )
            link = set(message.words[last : span.start]) - {","}
            if (
                found
                and place.wide
                and message.words[last : span.start] in ([","], ["-"], ["/"], [])
                and not next(reversed(found.values()))[0].wide
            ):
                message.take(*span)  # "Modelo, Santa Catarina"
                continue
            if found and link and link <= {*_PREPOSITIONS, "de", "do", "da"}:
                # "Lagoa Azul, em Ilha Grande" is one place, which the known name stands for.
                inner, was_sure, _ = found.popitem()[1]
                keeps = was_sure or not sure or place.wide
                place, sure = (inner, was_sure and place.wide) if keeps else (place, False)
            elif found and not (draft.corrects or link <= _LISTING or marked.mark is Mark.EXTRA):
                sure = False
            extra = marked.mark is Mark.EXTRA or "tambem" in (
                message.word(span.start - 1),
                message.word(span.end),
            )
            found.setdefault(place.name, (place, sure, extra))
            last = span.end
            message.take(*span)
    for marked in draft.marked(Mark.REGION):
        message.take(marked.start, marked.end)
    if found:
        _give(draft, list(found.values()))


def _joined(message: Message, marks: list[Marked]) -> Iterator[Marked]:
    """Marks with only "da" between them are one name: "Rio da Prata"."""
    held = None
    for marked in marks:
        between = message.words[held.end : marked.start] if held else None
        if held and between in (["de"], ["da"], ["do"], ["das"], ["dos"]):
            held = replace(held, end=marked.end)
        else:
            yield from filter(None, [held])
            held = marked
    yield from filter(None, [held])


def _give(draft: Draft, found: list[tuple[Place, bool, bool]]) -> None:
    known, dropped = draft.known, draft.dropped_places
    if draft.corrects and len(found) > 1:
        found = [each for each in found if each[0].name not in known.places] or found
    sure = all(sure for _, sure, _ in found)
    requests = any(part.act is Act.SEARCH for part in draft.parts)
    expected = requests or draft.browsing or draft.corrects or Ask.DESTINATION in draft.due
    if not (sure or expected):
        return
    replaces_the_first = known.destination in dropped
    adds = known.destination and not replaces_the_first and (found[0][2] or dropped)
    if not adds:
        first = found.pop(0)[0]
        # A place that is only mentioned in an answer does not quietly move the trip.
        draft.give("destination", first.name, sure=sure and (expected or not known.destination))
        draft.give("destination_preposition", first.preposition)
        if replaces_the_first:
            dropped.remove(known.destination or "")
    draft.give("extra_destinations", tuple(place.name for place, _, _ in found) or None, sure=sure)


def _drop_places(draft: Draft, places: Places) -> None:
    """Both "não vou mais a Roma" and "tira Roma" give up a place of the trip."""
    message, known = draft.message, draft.known.places
    if not known:
        return
    spans = [Span(m.start, m.end) for m in draft.marked(Mark.OLD)]
    for marked in draft.marked(Mark.PLACE):  # "cancela Roma e Pisa"
        if (
            spans
            and spans[-1].end == marked.start - 1
            and message.typed(spans[-1].end, marked.start) == "e"
        ):
            spans.append(Span(marked.start, marked.end))
    for part in draft.parts:
        if part.act in (Act.REMOVE, Act.LEAVES):
            words = message.trim(part.start + 1, part.end)
            spans += [words] if words.end > words.start else []
    for span in spans:
        typed = message.typed(*span)
        name = place.name if (place := places.named(typed)) else typed
        for each in known:
            if key(each) == key(name):
                draft.dropped_places.append(each)
                draft.corrects = True
                message.take(*span)


def _unmarked(draft: Draft, places: Places) -> list[Marked]:
    """Where a place is expected and the reader marked none, the gazetteer may know one."""
    message = draft.message
    if not (Ask.DESTINATION in draft.due or (draft.browsing and not draft.known.destination)):
        return []
    found = []
    for span, kind in places.names.find(message.plain):
        place = places.named(message.typed(*span))
        marks = [m for m in Mark if draft.chance_of(m, *span)]
        alone = message.trim(0, len(message.words)) == message.trim(*span)
        if place and all(map(message.is_free, range(*span))):
            plain = kind == "place" and not place.ambiguous
            within = set(marks) <= {Mark.REGION, Mark.PRODUCT, Mark.TO, Mark.FROM}
            is_an_origin = Mark.FROM in marks and not message.says("trip.transfer_service")
            if (alone and not {Mark.OLD, Mark.FROM} & set(marks)) or (
                plain and within and not is_an_origin
            ):
                found.append(Marked(Mark.PLACE, *span, chance=LIKELY * (alone or bool(marks))))
    return found[:1]


def _whole_name(message: Message, marked: Marked) -> Span:
    """A mark on some words of "Alto Paraíso de Goiás" stands for them all."""
    first = max(0, marked.start - _MOST_WORDS)
    for start in range(first, marked.start + 1):
        for span, _ in listed_names(message.plain[start : marked.end + _MOST_WORDS]):
            end = start + span.end
            if (
                span.start == 0
                and end >= marked.end
                and all(map(message.is_free, range(start, end)))
            ):
                return Span(start, end)
            break
    return message.trim(marked.start, marked.end, FILLER - {"sao", "el", "la", "los", "las"})


def _place(draft: Draft, places: Places, span: Span) -> tuple[Place | None, bool]:
    """The place, and whether its name is beyond doubt."""
    message = draft.message
    typed, words = message.typed(*span), message.words[span.start : span.end]
    said = message.word(span.start - 1)
    if place := places.named(typed):
        preposition = place.preposition or (said if said in _PREPOSITIONS else None)
        alone = message.stands_alone(*span) and not message.is_word(span.start - 2)
        expected = Ask.DESTINATION in draft.due and place.preposition is not None
        return place._replace(preposition=preposition), expected or not (place.ambiguous and alone)
    if (
        len(words) > 1
        and words[-1] in _STATES
        and places.named(message.typed(span.start, span.end - 1))
    ):
        return _place(draft, places, Span(span.start, span.end - 1))
    odd = not all(word.replace("'", "").replace(" ", "").isalnum() for word in words)
    common = KNOWN.issuperset(words) and (len(words) == 1 or not message.capitalised(span.end - 1))
    if odd or common or len(typed) > _LONGEST_NAME or not any(map(str.isalpha, words)):
        return None, False
    preposition = said if said in _PREPOSITIONS else None
    written = Place(capitalised(typed), preposition, wide=False, ambiguous=False)
    return places.mistyped(typed) or written, False
