"""Runs the parsers over the parts that give values, in an order that reads no word twice."""

from orchestrator.understanding.parts import (
    ASIDES,
    LIKELY,
    QUESTIONS,
    REQUESTS,
    SURE,
    TELLING,
    Act,
    Mark,
    Part,
)
from orchestrator.understanding.rules import transfer, wishes
from orchestrator.understanding.rules.answers import ANSWERS, read_answers
from orchestrator.understanding.rules.dates import read_dates
from orchestrator.understanding.rules.destination import mark_listed_places, read_destination
from orchestrator.understanding.rules.draft import Candidate, Draft
from orchestrator.understanding.rules.holidays import HOLIDAY_ENDINGS
from orchestrator.understanding.rules.money import read_budget
from orchestrator.understanding.rules.names import TRADE_WORDS, read_names
from orchestrator.understanding.rules.party import read_party
from orchestrator.understanding.rules.places import Places, listed_names
from orchestrator.understanding.rules.products import read_labelled_values, read_product
from orchestrator.understanding.rules.spelling import KNOWN
from orchestrator.understanding.rules.vocabulary import THINGS, VAGUE, table
from states.slots import AccountType, Ask, Why, asks_for, slots_asked_by

_POSSIBLE = 0.15
_ASKED_AS = {
    Mark.NAME: Ask.NAME,
    Mark.COMPANY: Ask.COMPANY,
    Mark.PLACE: Ask.DESTINATION,
    Mark.DATE: Ask.START_DATE,
    Mark.PARTY: Ask.TRAVELLERS,
}
_VALUE_NAMES = {
    Ask(ask): set(words.split()) for ask, words in table("words")["value_names"].items()
}
_AMENDING = (Act.INFORM, Act.CORRECT, Act.JOINS, Act.LEAVES)
_ENDS_A_COMPANY = TRADE_WORDS - VAGUE
_NAMES = (Ask.NAME, Ask.COMPANY)
_SAYS_LITTLE = {"party_size", "end_date", "period", "destination_preposition"}
_IDENTIFIERS = ("email", "phone", "cnpj", "booking_id")


def read_values(draft: Draft, places: Places) -> None:
    mark_listed_places(draft, places)
    _read_identifiers(draft)
    read_labelled_values(draft)
    read_answers(draft)
    wishes.read_client(draft)
    wishing = [part for part in draft.parts if part.act in (Act.NOTE, Act.ADD, Act.NARROW)]
    telling = [part for part in draft.parts if _tells(draft, part)]
    _keep_only(draft, [*wishing, *telling])
    wishes.read_needs(draft)
    wishes.read_preference(draft)
    read_budget(draft)
    _keep_only(draft, telling)
    if telling or draft.due == {Ask.DESTINATION}:
        _read_the_trip(draft, places)
    if draft.known.account_type is None and "account_type" not in draft.values:
        asked = Ask.ACCOUNT_TYPE in draft.due and "company" in draft.values
        named = "company" in draft.values.keys() - draft.unsure and "agencia" in draft.message.words
        if asked or named or "cnpj" in draft.values:
            draft.give("account_type", AccountType.AGENCY, sure=named or "cnpj" in draft.values)
    if {"company", "cnpj"} <= draft.values.keys() and "account_type" in draft.values:
        draft.give("account_type", AccountType.AGENCY)  # a firm may say that it is no agency
    if draft.message.is_cut:
        draft.unsure |= draft.values.keys() - _IDENTIFIERS
    _note_what_is_called_wrong(draft)
    if (
        draft.known.travellers
        and draft.message.says("trip.somebody_changes")
        and not (draft.browsing and "adults" in draft.values)
    ):
        draft.unsure.update(draft.known.known().keys() & slots_asked_by((Ask.TRAVELLERS,)))
    answers = any(part.act in ANSWERS and part.act is not Act.NO for part in draft.parts)
    if answers or any(part.act is Act.OK for part in draft.parts):
        # This answer may be the last, so that nobody would see the change before it is sent.
        known = draft.known.known()
        changed = (slot for slot, value in draft.values.items() if known.get(slot, value) != value)
        draft.unsure.update(set(changed) & set(slots_asked_by(set(Ask) - draft.due)))


def _tells(draft: Draft, part: Part) -> bool:
    """A part gives values if that is its point, or if it plainly holds one that is expected."""
    chance = part.chance(*TELLING)
    if chance >= LIKELY:
        return True
    marks = {marked.mark for marked in part.marks if marked.chance >= SURE}
    counts = draft.message.within(part.start, part.end, "trip.counted_adults")
    if counts and Ask.TRAVELLERS in draft.asks and part.chance(*QUESTIONS) < LIKELY:
        return True
    if (
        Ask.START_DATE in draft.due
        and part.end <= 4
        and draft.message.word(part.end - 1) in HOLIDAY_ENDINGS
    ):
        return True
    if Ask.CONFIRM in draft.due and draft.message.word(part.start) == "faltou" and part.marks:
        return part.marks[0].mark in _ASKED_AS
    if part.act in (Act.PERSON, Act.MORE, Act.NARROW, Act.BOOK):
        return bool(marks)
    if part.act is Act.ADD:  # "adiciona um passeio de balão", which is not on screen
        words = draft.message.words[part.start : part.end]
        on_sale = not THINGS.isdisjoint(words) or any(listed_names(words))
        new = not draft.request.shown or not {"um", "uma"}.isdisjoint(words)
        return on_sale or (bool(marks) and new)
    unclear = part.chance(part.act) < LIKELY and len(draft.message.words) <= 2
    if unclear and draft.due == {Ask.REQUEST}:
        return any(marked.mark is Mark.PRODUCT for marked in part.marks)  # "paintball"
    names = any(marked.mark in (Mark.NAME, Mark.COMPANY) for marked in part.marks)
    if names and part.act in (Act.AGENCY, Act.PERSONAL, Act.GREETING, Act.REFUSE):
        return True
    if draft.due == {Ask.COMPANY} and len(draft.message.words) == 1:
        return draft.message.words[0] not in KNOWN
    if Ask.COMPANY in draft.due and draft.message.word(part.end - 1) in _ENDS_A_COMPANY:
        return part.chance(*QUESTIONS, Act.PERSONAL) < LIKELY  # "Quero Mais Viagens"
    asks = {_ASKED_AS.get(mark) for mark in marks}
    agrees = draft.chance(Act.YES) >= SURE and "?" not in draft.message.words
    if (
        (agrees or part.act in (Act.YES, Act.PERSONAL))
        and Mark.PLACE in marks
        and not draft.known.destination
    ):
        return True
    if Mark.PLACE in marks and chance >= _POSSIBLE and not draft.known.destination:
        states = "?" not in draft.message.words[part.start : part.end]
        if states and any(each.chance(*REQUESTS) >= SURE for each in draft.parts):
            return True  # "tem aurora boreal? pode ser na Noruega"
    if part.act in ANSWERS:
        return not asks.isdisjoint(draft.due)
    return chance >= _POSSIBLE and not asks.isdisjoint(draft.asks)


def _keep_only(draft: Draft, parts: list[Part]) -> None:
    kept = {at for part in parts for at in range(part.start, part.end)}
    for at in range(len(draft.message.words)):
        if at not in kept:
            draft.message.take(at, at + 1)


def _read_identifiers(draft: Draft) -> None:
    """These are checked, so they count in any part but a question about somebody else's."""
    found: dict[str, list[Candidate]] = {}
    for slot, value, start, end, sure in draft.message.identifiers:
        span = draft.message.covering(start, end)
        part = draft.part_at(span.start)
        aside = part is not None and part.chance(*ASIDES) >= LIKELY
        sure &= slot != "email" or "@" in draft.request.text  # a dictated one has no clear start
        if not aside or (slot in draft.due and not isinstance(value, Why)) or slot == "booking_id":
            found.setdefault(slot, []).append(
                Candidate(value, *span, sure and (not aside or slot == "booking_id"))
            )
    for slot, candidates in found.items():
        draft.settle(slot, candidates)


def _read_the_trip(draft: Draft, places: Places) -> None:
    is_transfer = transfer.is_about_a_transfer(draft)
    requests = any(part.chance(*REQUESTS, Act.PERSON, Act.ADD) >= LIKELY for part in draft.parts)
    before = draft.message.afresh() if requests else None
    read_names(draft)
    read_destination(draft, places)
    read_product(draft)
    transfer.read_times_and_bags(draft, transfer=is_transfer)
    days = read_dates(draft)
    read_party(draft)
    if is_transfer:
        transfer.read_days(draft, days)
        transfer.read_route(draft)
    if before:
        read, draft.message = draft.message, before
        _keep_only(draft, [part for part in draft.parts if _tells(draft, part)])
        wishes.read_services(draft)
        draft.message = read


def _note_what_is_called_wrong(draft: Draft) -> None:
    """In "errei o DDD, é 63" the customer names the value, and gives too little to replace it."""
    known, words = draft.known.known(), set(draft.message.words)
    changed = asks_for([slot for slot, value in draft.values.items() if known.get(slot) != value])
    draft.disowned = [ask for ask in draft.disowned if ask not in changed]
    unknown = Ask.CONFIRM in draft.due and any(part.act is Act.DONT_KNOW for part in draft.parts)
    if (
        not (draft.corrects or unknown or draft.message.says("trip.mistyped"))
        or draft.dropped_places
    ):
        return
    named = [ask for ask, names in _VALUE_NAMES.items() if names & words and ask in asks_for(known)]
    if any(part.act in (Act.JOINS, Act.LEAVES) for part in draft.parts):
        named = [Ask.TRAVELLERS] * (Ask.TRAVELLERS in asks_for(known))
    if faults := [fault.slot for fault in draft.rejected if fault.slot in known]:
        draft.unsure.update(faults)  # an invalid correction keeps the old value
    elif (
        named and set(named).isdisjoint(asks_for(draft.values)) and draft.unsure >= {*draft.values}
    ):
        draft.values.clear()
        draft.unsure.clear()
        draft.disowned = draft.disowned or named[:1]
    elif draft.message.says("trip.mistyped"):  # beside another answer
        contacts = (ask for ask in named if ask in _IDENTIFIERS and ask not in draft.values)
        draft.disowned += contacts


def doubt_the_last_answer(draft: Draft) -> None:
    """A message that Trip cannot place may be a correction, so what came before is confirmed."""
    recent, known, words = draft.request.recent, draft.known.known(), draft.message.words
    if not recent or Ask.CONFIRM in draft.asks:
        return
    new = {slot for slot, value in draft.values.items() if known.get(slot) != value} - draft.unsure
    tries = not draft.corrects and any(fault.slot in draft.due for fault in draft.rejected)
    answers = not draft.corrects and not new.isdisjoint(slots_asked_by(draft.due))
    stray = len(words) == 1 and words[0].isalpha() and draft.asks.isdisjoint(_NAMES)
    if "period" in new and "start_date" in known and "start_date" not in draft.values:
        draft.unsure.add("start_date")
    elif not (answers or tries or stray or new - _SAYS_LITTLE or draft.joined):
        plain = all(_is_plainly_no_correction(draft, part) for part in draft.parts)
        last = () if plain else slots_asked_by(set(recent[-1].asks) - {Ask.HAS_ACCOUNT})
        draft.unsure.update(slot for slot in last if slot in known and slot not in draft.values)
        draft.unsure.update(slot for slot in last if draft.values.get(slot, ()) == known.get(slot))


def _is_plainly_no_correction(draft: Draft, part: Part) -> bool:
    marks = {marked.mark for marked in part.marks}
    answers = part.act is Act.INFORM and any(_ASKED_AS.get(mark) in draft.due for mark in marks)
    aside = part.chance(*_AMENDING, Act.NOTE) < _POSSIBLE / 3 and part.chance(part.act) >= LIKELY
    aside &= part.act is not Act.WAIT or marks.isdisjoint(_ASKED_AS)
    return aside or (answers and not draft.corrects)
