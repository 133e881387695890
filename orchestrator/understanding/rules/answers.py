"""Closed answers: the account, who the trip is for, flights, lodging and an itinerary."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from orchestrator.understanding.parts import LIKELY, REQUESTS, SURE, Act, Part
from orchestrator.understanding.rules.counting import PEOPLE
from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.vocabulary import SUBJECTS
from states.slots import AccountType, Ask, Booked

_FLIGHTS, _LODGING = BOOKINGS = ("flights_bought", "lodging_booked")
_SUBJECT_OF = {_FLIGHTS: "flights", _LODGING: "lodging"}
_LEANING = 0.2
_BEYOND_DOUBT = 0.93  # one word can turn a closed answer round, so more is asked of it
_PAID = ("compramos", "comprad", "reservad", "emitid", "pag")
_BOUGHT = ("ja", "sim", "comprad", "comprei", "reservad", "reservei", "emitid", "ok")
_BARE = 5  # words: a longer yes or no may be about anything
_MEANINGS: dict[Act, dict[str, Any]] = {
    Act.HAS_ACCOUNT: {"has_account": True},
    Act.NO_ACCOUNT: {"has_account": False},
    Act.PERSONAL: {"account_type": AccountType.TRAVELLER},
    Act.AGENCY: {"account_type": AccountType.AGENCY},
    Act.FLIGHTS_YES: {_FLIGHTS: Booked.YES},
    Act.FLIGHTS_NO: {_FLIGHTS: Booked.NO},
    Act.LODGING_YES: {_LODGING: Booked.YES},
    Act.LODGING_NO: {_LODGING: Booked.NO},
    Act.BOTH_YES: {_FLIGHTS: Booked.YES, _LODGING: Booked.YES},
    Act.BOTH_NO: {_FLIGHTS: Booked.NO, _LODGING: Booked.NO},
    Act.ONLY_FLIGHTS: {_FLIGHTS: Booked.YES, _LODGING: Booked.NO},
    Act.ONLY_LODGING: {_FLIGHTS: Booked.NO, _LODGING: Booked.YES},
    Act.ITINERARY_YES: {"has_itinerary": True},
    Act.ITINERARY_NO: {"has_itinerary": False},
}
ANSWERS = (*_MEANINGS, Act.YES, Act.NO, Act.LIKEWISE)


def read_answers(draft: Draft) -> None:
    """Parts that name their subject go first: a bare "não" is about what they leave open."""
    bare = [word for word in draft.message.words if word not in ",.e"]
    if sorted(bare) == ["nao", "sim"] and draft.due.issuperset(BOOKINGS):
        for slot, word in zip(BOOKINGS, bare, strict=True):  # in the order of the question
            draft.give(slot, Booked.YES if word == "sim" else Booked.NO)
        return
    for part in sorted(draft.parts, key=lambda part: part.act not in _MEANINGS):
        words = draft.message.words[part.start : part.end]
        listed = (
            len(words) == 2 and words[0] == "e" and SUBJECTS.get(words[-1]) in _SUBJECT_OF.values()
        )
        same = draft.message.within(part.start, part.end, "trip.the_same")
        if (same or listed) and part is not draft.parts[0]:  # "... e hotel"
            part = replace(part, act=Act.LIKEWISE, chances={Act.LIKEWISE: 1.0})
        if draft.message.word(part.end - 1) == "?" and part.chance(*ANSWERS) < _BEYOND_DOUBT:
            continue
        unnamed = SUBJECTS.keys().isdisjoint(words)
        if (
            unnamed
            and Ask.HAS_ACCOUNT not in draft.due
            and any(each.chance(Act.DONT_KNOW) >= SURE for each in draft.parts)
        ):
            continue  # "não sei, o cliente está vendo isso"
        chances: dict[tuple[str, Any], float] = defaultdict(float)
        for act in ANSWERS:
            for meaning in _meaning(draft, act).items():
                chances[meaning] += part.chance(act)
        for (slot, value), chance in chances.items():
            rival = max((c for (s, v), c in chances.items() if s == slot and v != value), default=0)
            # An answer that is due is taken on less, to be confirmed.
            leans = (
                slot in draft.due
                and chance >= _LEANING
                and (
                    part.act in ANSWERS
                    or (
                        slot == "has_account"
                        and draft.chance(*REQUESTS, Act.NOTE) < LIKELY
                        and part.chance(part.act) < LIKELY
                    )
                )
            )
            if chance >= LIKELY or (leans and chance > 2 * rival and slot not in draft.values):
                _give(draft, part, slot, value, chance)
    _read_the_types_own_words(draft)


def _read_the_types_own_words(draft: Draft) -> None:
    """In "não é agência, é pessoal" one word decides, which the classifier weighs badly."""
    message, kinds = draft.message, [SUBJECTS.get(word) for word in draft.message.words]
    opens = Ask.ACCOUNT_TYPE in draft.due and message.word(1) in ",-." and "denial" not in kinds
    if opens and "account_type" not in draft.values:  # "pessoal, Ana Lima, 11 9..."
        types = {"private": AccountType.TRAVELLER, "business": AccountType.AGENCY}
        draft.give("account_type", types.get(SUBJECTS.get(message.word(0), "")))
    if draft.chance(Act.PERSONAL, Act.AGENCY) < LIKELY:
        return
    for kind, value in (("business", AccountType.TRAVELLER), ("private", AccountType.AGENCY)):
        denied = [at for at, each in enumerate(kinds) if each == kind]
        if denied and all(message.before(at, "trip.is_not") for at in denied):
            draft.give("account_type", value)
            return


def _meaning(draft: Draft, act: Act) -> dict[str, Any]:
    if act in _MEANINGS:
        return _MEANINGS[act]
    if Ask.HAS_ACCOUNT in draft.due and "has_account" not in draft.values:
        return {} if act is Act.LIKEWISE else {"has_account": act is Act.YES}
    open_ = [slot for slot in BOOKINGS if slot in draft.due and slot not in draft.values]
    if not open_:
        return {}
    if act is not Act.LIKEWISE:
        return {open_[0]: Booked.YES if act is Act.YES else Booked.NO}
    other = _LODGING if open_[0] == _FLIGHTS else _FLIGHTS
    answer = draft.values.get(other) or getattr(draft.known, other)
    return {open_[0]: answer} if answer else {}


def _give(draft: Draft, part: Part, slot: str, value: object, chance: float) -> None:
    earlier, known = draft.values.get(slot, value), getattr(draft.known, slot)
    needed = SURE if _leans_that_way(draft, part, value) else _BEYOND_DOUBT
    sure = chance >= needed and earlier == value and _fits_the_words(draft, part, slot)
    if slot in draft.values:
        if earlier == value and slot not in draft.unsure:
            return
        if earlier != value and value is AccountType.AGENCY:
            draft.unsure.add(slot)
            return
        if earlier != value and chance < SURE:
            draft.unsure.update({slot} - {"has_account"})
            return
    if slot == _LODGING and value is Booked.NO and _only_says_where(draft, part):
        return
    if slot in BOOKINGS and part.act not in _MEANINGS and _only_stresses(draft, part):
        return
    if value is AccountType.AGENCY and not sure and slot not in draft.values:
        # A mistake here would demand a CNPJ of somebody who has none.
        draft.unsure.update({slot} if known else ())
    elif slot in draft.due or (
        slot in draft.asks and known != value and _names_it(draft, part, slot)
    ):
        # Whether there is an account changes no field of the Case, so it is never confirmed.
        draft.give(slot, value, sure=sure or slot == "has_account")
    elif sure or (
        slot == "account_type" and Ask.CNPJ in draft.due and "cnpj" not in draft.message.words
    ):
        draft.give(slot, value, sure=sure)
    elif known not in (None, value) and slot != "has_account":
        draft.unsure.add(slot)


def _only_says_where(draft: Draft, part: Part) -> bool:
    """ "Vamos ficar no Iberostar" does not say whether it is booked."""
    denies = "denial" in map(SUBJECTS.get, draft.message.words[part.start : part.end])
    return draft.message.says("trip.staying_at") and not denies


def _leans_that_way(draft: Draft, part: Part, value: object) -> bool:
    """Whether the plain words agree: a "não" in a no, a "comprei" and no "não" in a yes."""
    words = draft.message.words[part.start : part.end]
    kinds = set(map(SUBJECTS.get, words))
    if value is Booked.YES:
        return "denial" not in kinds and any(word.startswith(_BOUGHT) for word in words)
    if value is AccountType.TRAVELLER:
        return "business" not in kinds
    if value is AccountType.AGENCY:
        return "denial" not in kinds and bool({"agente", "agencia", "empresa"} & {*words})
    return value is Booked.NO and "denial" in kinds


def _names_it(draft: Draft, part: Part, slot: str) -> bool:
    words = draft.message.words[part.start : part.end]
    return _SUBJECT_OF.get(slot, "") in map(SUBJECTS.get, words)


def _only_stresses(draft: Draft, part: Part) -> bool:
    """The "sim" of "voo emitido sim" or of "sim, comprei o voo" is no answer about the hotel."""
    named = [each for each in draft.parts if each.act in _MEANINGS]
    if part.act is Act.LIKEWISE or not named:
        return False
    agrees = any((part.act is Act.YES) == each.act.endswith("yes") for each in named)
    return agrees or draft.message.word(part.start - 1) not in ",."


def _fits_the_words(draft: Draft, part: Part, slot: str) -> bool:
    """A clause that names only the hotel is no sure answer about the flights."""
    named = {SUBJECTS.get(word) for word in draft.message.words[part.start : part.end]}
    if slot == "account_type":
        return not named.issuperset(("business", "private")) or "denial" in named
    if slot not in BOOKINGS:
        return True
    if part.act.endswith("yes") and draft.message.within(part.start, part.end, "trip.not_yet"):
        return False
    words = draft.message.words[part.start : part.end]
    if "," in words[:-1] and "denial" in named and any(word.startswith(_PAID) for word in words):
        return False  # perhaps two answers
    if named.isdisjoint(_SUBJECT_OF.values()) and not PEOPLE.keys().isdisjoint(words):
        return False  # perhaps still about the party
    if part.act in (Act.BOTH_YES, Act.BOTH_NO) and draft.browsing:
        return named >= {*_SUBJECT_OF.values()}  # "não comprei nada" may be about a tour
    if part.act not in _MEANINGS:
        return part.end - part.start <= _BARE and len(draft.parts) <= 2
    named &= set(_SUBJECT_OF.values())
    answered = {_SUBJECT_OF[each] for each in _MEANINGS[part.act] if each in BOOKINGS}
    if part.act in (Act.ONLY_FLIGHTS, Act.ONLY_LODGING):
        return len(named) == 1
    return not named or named == answered
