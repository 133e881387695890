"""Who travels, in the light of the party that Trip already has."""

import re
from collections.abc import Sequence

from orchestrator.understanding.parts import LIKELY, SURE, Act, Mark, Marked
from orchestrator.understanding.rules.counting import GAP, GRAMMAR, PEOPLE, WORDS, Count, Party
from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.message import Message
from states.slots import Ask, Why

_MOST_TRAVELLERS = 999
_WORKED_OUT = re.compile(r"([0-9]{1,3})\+([0-9]{1,3})")


def read_party(draft: Draft) -> None:
    message, asked = draft.message, Ask.TRAVELLERS in draft.due
    if not (asked or draft.marked(Mark.PARTY) or not PEOPLE.keys().isdisjoint(message.words)):
        return
    for hit in message.find("trip.a_form_of_address", taken_too=True):
        before = message.word(hit.start - 2)
        if before.isalpha() and before not in PEOPLE and before not in GRAMMAR - {"nada", "nao"}:
            message.take(hit.start, hit.end)
    old, open_ended = _take_what_is_retracted(draft), _take_who_may_not_go(message)
    marks, words = draft.marked(Mark.PARTY), _words_left(message)
    count, sure = _counted(draft, words, marks)
    changes = draft.chance(Act.JOINS, Act.LEAVES) >= LIKELY
    if not (marks or asked or changes or (count.explicit and any(map(str.isdecimal, words)))):
        return
    party = _changed(draft, count, words)
    if party is None:  # pupils and their teachers are neither all adults nor all children
        mixed = "pupil" in map(PEOPLE.get, words) and count.party.party_size
        party = count.party if mixed else _completed(draft, count.party, old)
    for total in message.find("trip.we_are_so_many")[-1:] if not count.explicit else ():
        counted = party.party_size or (party.adults or 0) + (party.children or 0)
        if counted < int(total.match["count"]):  # the people named are only some of them
            party, sure = Party(party_size=int(total.match["count"])), False
    if party.children != 0 or party.adults not in (draft.known.adults, draft.known.party_size):
        sure &= party == count.party
    sure &= not open_ended and (not party.party_size or asked or len(words) > 1)
    if worked_out := _WORKED_OUT.fullmatch(marks[-1].means if marks else ""):
        adults, children = map(int, worked_out.groups())
        if (party.adults, party.children or 0) == (adults, children):
            sure |= not draft.corrects
        else:
            party, sure = Party(adults, children), False
    _give(draft, party, sure=sure, uncounted=count.uncounted)
    for at, word in enumerate(words):
        if any(party) and (word in PEOPLE or word.isdecimal() or word in WORDS["age"]):
            message.take(at, at + 1)


def _take_what_is_retracted(draft: Draft) -> list[str]:
    """The words marked as old, and the first count of "2 adultos, ops, 3"."""
    retracted, marks = draft.marked(Mark.OLD), draft.marked(Mark.PARTY)
    last = draft.part_at(marks[-1].start) if marks else None
    if last and last.act is Act.CORRECT:
        retracted += [marked for marked in marks if marked.start < last.start]
    retracted += [marked for marked in marks[:-1] if draft.message.at(marked.end, "trip.not_so")]
    for each in retracted:
        draft.message.take(each.start, each.end)
    return [word for each in retracted for word in draft.message.words[each.start : each.end]]


def _take_who_may_not_go(message: Message) -> bool:
    """In "eu e um amigo, talvez a namorada dele", two are counted."""
    hits = [
        hit
        for hit in message.find("trip.perhaps_with")[:3]
        if any(Count(message.words[: hit.start]).party)
    ]
    for hit in hits:
        message.take(hit.start, hit.end)
    return bool(hits)


def _words_left(message: Message) -> list[str]:
    words = [word if message.is_free(at) else GAP for at, word in enumerate(message.words)]
    for at in range(len(words) - 2):
        if (message.plain[at], message.plain[at + 2]) == ("(", ")") and words[at + 1].isdecimal():
            words[at] = "de"  # an age
    return words


def _counted(draft: Draft, words: list[str], marks: Sequence[Marked]) -> tuple[Count, bool]:
    """Counts all the words, and the marked ones alone. It is sure when the two agree."""
    for stated in draft.message.find("trip.in_all")[-1:]:  # "ela é minha namorada, são 2 adultos"
        if draft.corrects or "nao" in words[: stated.start]:
            return Count(words[stated.start :]), False
    whole = Count(words)
    if not marks:
        return whole, whole.explicit and not whole.doubtful and Ask.TRAVELLERS in draft.due
    told = draft.tells(marks[0].start) >= SURE
    marked = words[marks[0].start : marks[-1].end]
    alone = Count(marked)
    if draft.corrects and len(marked) == 1 and draft.message.says("trip.new_total"):
        return alone, False  # "a Cida avisou que agora são 38"
    if whole.explicit and not whole.doubtful:
        return whole, draft.tells(marks[0].start) >= LIKELY and (told or alone.party == whole.party)
    if not WORDS["stays"].isdisjoint(words[marks[0].end :]) or not any(whole.party):
        return Count(words[: marks[0].end]), False
    if (
        alone.explicit
        and not alone.doubtful
        and (draft.corrects or Ask.TRAVELLERS not in draft.asks)
    ):
        return alone, told and not draft.corrects  # the other people are only mentioned
    strange = any(word.isalpha() and word not in GRAMMAR and word not in PEOPLE for word in marked)
    return whole, told and not (whole.doubtful or strange) and alone.party == whole.party


def _changed(draft: Draft, count: Count, words: list[str]) -> Party | None:
    """The party after some join it or leave it."""
    known, party = draft.known, count.party
    joins, leaves = draft.chance(Act.JOINS), draft.chance(Act.LEAVES)
    named = party.party_size or (party.adults or 0) + (party.children or 0)
    if 0 < named < (known.travellers or 0) and draft.message.says("trip.comes_too"):
        joins = max(joins, LIKELY * (not count.explicit and "eu" not in words))
    if max(joins, leaves) < LIKELY or not known.travellers:
        return None
    for total in draft.message.find("trip.new_total")[-1:]:  # "ela vai junto, então 5 adultos"
        return _completed(draft, Count(words[total.end - 1 :]).party, ())
    for again in draft.message.find("trip.that_is"):  # "a vó vai junto, então mais um adulto"
        party = Count(words[again.end :]).party
    if not any(party):
        return Party(children=0) if leaves > joins and "criancas" in words else None
    sign = 1 if joins > leaves else -1
    if sign > 0 and (party.party_size or 0) > known.travellers and "mais" not in words:
        return _completed(draft, party, ())  # "vamos em 3, minha sogra vai junto"
    if known.adults is None or party.party_size:
        return Party(party_size=known.travellers + sign * named)
    children = (known.children or 0) + sign * (party.children or 0)
    if children < 0:  # "meu filho não vai mais", who was one of the adults
        return Party(known.adults + children, 0)
    return Party(known.adults + sign * (party.adults or 0), children)


def _completed(draft: Draft, party: Party, old: Sequence[str]) -> Party:
    known, kinds = draft.known, {PEOPLE.get(word) for word in old} - {None}
    if party.party_size and kinds in ({"adult"}, {"child"}):  # "não são 2 adultos, são 3"
        return Party(party.party_size) if "adult" in kinds else Party(children=party.party_size)
    if party.party_size and known.adults and not known.children and draft.corrects:
        return Party(party.party_size)  # "agora somos 4", of a party with no children
    if party == Party(known.adults) and not WORDS["only"].isdisjoint(draft.message.words):
        return Party(known.adults, 0)  # "são só 2 adultos", when 2 were already known
    more = party.party_size or party.adults or 0
    if known.party_size and more < known.party_size and draft.message.says("trip.all_adults_and"):
        return Party(known.party_size + more, 0)  # "todos adultos, mais 1 guia"
    if party == Party(children=0) and known.adults is None and known.party_size:
        return Party(known.party_size, 0)  # "4 pessoas", then "todos adultos"
    return party


def _give(draft: Draft, party: Party, *, sure: bool, uncounted: bool) -> None:
    counts = {slot: count for slot, count in party._asdict().items() if count is not None}
    nobody = any(count < 1 for slot, count in counts.items() if slot != "children")
    if not counts:
        draft.give(
            "travellers", Why.AMBIGUOUS if uncounted and Ask.TRAVELLERS in draft.due else None
        )
    elif nobody or max(counts.values()) > _MOST_TRAVELLERS:
        draft.give("travellers", Why.INVALID)
    elif sure or draft.corrects or not draft.asks.isdisjoint((Ask.TRAVELLERS, Ask.CONFIRM)):
        # A doubtful party that was only mentioned is better asked for than confirmed.
        for slot, count in counts.items():
            draft.give(slot, count, sure=sure)
