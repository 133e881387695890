"""Who travels: counts of adults and children, relatives, ages, or only a total."""

import re
from dataclasses import dataclass

from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.message import Hit, Message
from orchestrator.understanding.rules.numbers import number
from orchestrator.understanding.rules.spelling import KNOWN
from orchestrator.understanding.rules.vocabulary import THINGS, VAGUE, phrase
from states.slots import Ask, Why

_ADULT_AGE = 18
_MOST_TRAVELLERS = 999
_GOODS = THINGS | VAGUE | {"classe", "grupo", "quarto", "veiculo"}


@dataclass(slots=True)
class _Tally:
    adults: int = 0
    children: int = 0
    unknown: int = 0  # counted, but of no stated age
    uncounted: bool = False  # "meus amigos": more people, but how many?

    @property
    def total(self) -> int:
        return self.adults + self.children + self.unknown


def read_party(draft: Draft) -> None:
    message = draft.message
    asked = Ask.TRAVELLERS in draft.asks
    if not asked and not message.says("trip.party_word"):
        return
    if Ask.LODGING_BOOKED in draft.asks and message.says("trip.for_both"):
        return
    _drop_what_is_taken_back(message)
    if asked and _read_shorthand(draft):
        return
    if message.take_all("trip.no_adults"):
        draft.give("travellers", Why.INVALID)
        return
    children_stay = bool(message.take_all("trip.children_stay"))
    message.take_all("trip.staying")
    message.take_all("trip.speakers_age")
    message.take_all("trip.named_again")
    all_grown = message.says("trip.all_grown")
    no_children = bool(message.take_all("trip.no_children")) or children_stay
    totals = [hit for hit in message.find("trip.total") if not _is_a_rate(message, hit)]
    total = number(next(filter(None, totals[-1].match.groups()))) if totals else None
    for hit in totals:
        message.take(hit.start, hit.end)
    stated = _count(message, "trip.age_group")
    for hit in message.take_all("trip.labelled_count"):
        kind = "adults" if hit.match["who"].startswith("adult") else "children"
        setattr(stated, kind, getattr(stated, kind) + int(hit.match["count"]))
    told = asked or draft.corrects or (draft.browsing and message.says("trip.company"))
    kin = _relatives(message, asked) if told else _Tally()
    if all_grown:
        message.take_all("trip.all_grown")
        kin, no_children = _Tally(adults=kin.total, uncounted=kin.uncounted), True
    adults, children = _combine(message, stated, kin, total)
    if total is None and kin.unknown and not kin.uncounted and not stated.adults:
        total = kin.total + stated.children
    if adults is None and total is not None:
        if children and total > children and message.says("trip.among_them"):
            adults = total - children
        elif children and message.says("trip.plus_children"):
            adults, total = total, None
        elif children and total > children:
            adults = total - children
        elif no_children or (total == 1 and asked):
            adults = total
    elif adults is not None and total is not None and total != adults + (children or 0):
        if total > adults and children is None and message.take_all("trip.rest_are_children"):
            children = total - adults
        else:
            draft.give(
                "party_size" if total > adults + (children or 0) else "travellers",
                total if total > adults + (children or 0) else Why.AMBIGUOUS,
            )
            return
    if (
        message.says("trip.one_more")
        and draft.known.travellers
        and not kin.adults + kin.unknown > 1
        and not stated.adults * stated.children
    ):
        adults, children, total = _add(draft, adults, children, total)
    uncounted_children = stated.uncounted and children is None
    if children is None and (no_children or (adults and not draft.known.children)):
        children = 0
    maybe_grown = kin.children and message.find("trip.left_age")
    if adults and (uncounted_children or maybe_grown or (asked and _somebody_is_left(message))):
        draft.give("travellers", Why.AMBIGUOUS if asked else None)
    elif max(adults or 0, children or 0, total or 0) > _MOST_TRAVELLERS or total == 0:
        draft.give("travellers", Why.INVALID)
    else:
        draft.give("adults", adults)
        draft.give("children", children)
        draft.give("party_size", total if adults is None else None)


def _read_shorthand(draft: Draft) -> bool:
    """Settle "2A 1C", and "10 ou 12 adultos", which is no count."""
    message = draft.message
    if message.take_all("trip.unsure_count"):
        draft.give("travellers", Why.AMBIGUOUS)
        return True
    codes = message.take_all("trip.ticket_code")
    for hit in codes:
        draft.values |= {slot: int(count) for slot, count in hit.match.groupdict().items()}
    return bool(codes)


def read_bare_count(draft: Draft) -> None:
    """Asked how many, the customer gives a number alone. Runs after the dates have been taken."""
    message = draft.message
    due = Ask.TRAVELLERS in draft.asks or draft.values.get("children") == 0  # "só adultos, 3"
    if not due or not draft.values.keys().isdisjoint(("adults", "party_size")):
        return
    hits = [
        hit for hit in message.find("trip.bare_count") if message.stands_alone(hit.start, hit.end)
    ]
    date_is_due = Ask.START_DATE in draft.asks and "start_date" not in draft.values
    if len(hits) == 1 and not (date_is_due and hits[0].end - hits[0].start == 1):
        count = number(hits[0].match["count"])
        message.take(hits[0].start, hits[0].end)
        only_adults = draft.values.get("children") == 0 and count > 0
        if only_adults or (count == 1 and not draft.values.get("children")):
            draft.values |= {"adults": count, "children": 0}
        else:
            draft.give("party_size" if count else "travellers", count or Why.INVALID)


def _add(
    draft: Draft, adults: int | None, children: int | None, total: int | None
) -> tuple[int | None, int | None, int | None]:
    """Read "vai mais um adulto" as a change to the party that is known."""
    known = draft.known
    if known.adults is None or total:
        return None, None, (known.travellers or 0) + (total or (adults or 0) + (children or 0))
    return known.adults + (adults or 0), (known.children or 0) + (children or 0), None


def _drop_what_is_taken_back(message: Message) -> None:
    """In "2 adultos, digo, 3 adultos" the first count does not stand."""
    for hit in message.find("trip.count_taken_back", taken_too=True):
        message.take(hit.start, hit.end)


def _is_a_rate(message: Message, hit: Hit) -> bool:
    return message.before(hit.start, "trip.not_the_party") is not None


def _combine(
    message: Message, stated: _Tally, kin: _Tally, total: int | None
) -> tuple[int | None, int | None]:
    """Relatives add to a count ("eu e 2 adultos") or explain it ("2 adultos, eu e minha mãe")."""
    children = stated.children + kin.children
    if stated.children == kin.children and (stated.adults or total):
        children = stated.children
    if kin.uncounted and not stated.adults:
        return None, None if total else children or None
    if kin.unknown and not stated.adults:
        return None, children or None
    joined = message.says("trip.joined_count") and total != stated.adults + children
    adults = stated.adults + kin.adults if joined or not stated.adults else stated.adults
    return adults or None, children or None


def _count(message: Message, name: str) -> _Tally:
    tally = _Tally()
    for hit in message.find(name):
        if _is_a_rate(message, hit) or not message.is_free(hit.start):
            continue
        who = hit.match["who"]
        if _describes_a_thing(message, hit):
            continue
        young = bool(phrase("trip.young").match(f" {who} "))
        end = hit.end
        if who.startswith("idos") and tally.adults and _explains(message, hit):
            message.take(hit.start, end)
            continue
        if who.startswith("filh") and message.says("trip.three_generations"):
            young = False
        if grown := message.at(end, "trip.grown"):
            young, end = False, grown.end
        ages = message.at(end, "trip.ages")
        if ages and ages.match[0].endswith(",") and message.plain[ages.end - 1] == ",":
            ages = ages if "ano" in ages.match[0] or "mes" in ages.match[0] else None
        years = _years(ages.match[0]) if ages else []
        count = _how_many(hit.match["count"], who, years)
        if count == 1 and ages and "outr" in ages.match[0]:
            count = len(years)  # "uma criança de 5 e outra de 8"
        if recount := message.at(end, "trip.recount"):
            count, end, ages, years = int(recount.match["count"]), recount.end, None, []
        if (
            count is None
            and not who.endswith("s")
            and message.word(hit.start - 1) in ("e", "mais", "com")
        ):
            count = 1 if message.before(hit.start - 1, "trip.somebody_counted") else None
        if count is None and message.before(hit.start, "trip.young"):
            continue  # "filhos adolescentes" are counted as relatives
        if count is None:
            tally.uncounted |= young or name != "trip.age_group"
            continue
        if years:
            older = sum(age >= _ADULT_AGE for age in years)
            older = older if len(years) == count else count * (older == len(years))
        else:
            older = 0 if young else count
        tally.adults += older
        tally.children += count - older
        message.take(hit.start, ages.end if ages else end)
    return tally


def _describes_a_thing(message: Message, hit: Hit) -> bool:
    """In "transfer executivo" or "barco pequeno" the second word is nobody."""
    bare = not hit.match["count"] and not hit.match["who"].startswith("casa")
    return bare and message.word(hit.start - 1) in _GOODS


def _explains(message: Message, hit: Hit) -> bool:
    """In "5 adultos (2 idosos)" the second count is part of the first."""
    return (
        message.plain[hit.start - 1] == "(" or message.before(hit.start, "trip.subset") is not None
    )


def _how_many(count: str | None, who: str, years: list[int]) -> int | None:
    pair = 2 if who.startswith("casa") else 1
    if (count and count.split()[-1] in ("um", "uma")) or (count and count[-1].isdigit()):
        return number(count.split()[-1]) * pair
    if (
        who in ("pais", "sogros", "avos", "gemeos", "gemeas", "casal", "noivos")
        or count == "casal de"
    ):
        return 2
    if who == "trigemeos":
        return 3
    if who.endswith("s"):
        return len(years) if len(years) > 1 else None
    in_general = not count and who in ("crianca", "adulto", "bebe", "idoso", "adolescente")
    return None if in_general and not years else 1


def _years(words: str) -> list[int]:
    words = re.sub(r"\b(um|uma) (de|com) ", "", words)
    ages = re.findall(r"(\d+|\bum\b)( mes)?", words)
    return [0 if months else number(age) for age, months in ages]


def _somebody_is_left(message: Message) -> bool:
    """In "eu e meu xodó" somebody goes whom no rule has counted."""
    hits = message.find("trip.another")
    return any(hit.match["who"] not in KNOWN for hit in hits) or bool(
        message.find("trip.left_count")
    )


def _relatives(message: Message, asked: bool) -> _Tally:
    for hit in message.find("trip.own_partner")[1:]:
        message.take(hit.start, hit.end)  # named twice, but one person
    tally = _count(message, "trip.relative")
    aged = _count(message, "trip.somebody_aged")
    tally.adults += aged.adults + len(message.take_all("trip.pronoun"))
    tally.children += aged.children
    for hit in message.take_all("trip.others"):
        tally.unknown += number(hit.match["count"])
    tally.uncounted |= message.says("trip.crowd") and not (asked and tally.total > 1)
    tally.uncounted |= _somebody_is_left(message)
    alone = message.take_all("trip.alone")
    pair = message.take_all("trip.both_of_us")
    speaker = message.take_all("trip.speaker")
    if pair:
        # "Nós dois" may be explained ("eu e minha esposa") or added to ("e minha sogra").
        added = message.at(pair[0].end, "trip.and_also") is not None
        tally.adults = tally.adults + 2 if added else max(tally.adults, 2)
    elif (
        (speaker and message.says("trip.speaker_and"))
        or alone
        or (speaker and asked and message.stands_alone(*speaker[0][:2]))
        or (tally.total and message.says("trip.going_with") and (asked or tally.adults))
    ):
        tally.adults += 1
    elif tally.total == 1 and not asked:
        tally.adults = 0  # "um presente para minha mãe" is not the whole party
    if tally.uncounted:
        tally.children = 0
    return tally
