"""Readers propose; this decides. From one reader's parts and values to the message's `Reading`."""

from dataclasses import replace

from orchestrator.understanding.parts import (
    ASIDES,
    LIKELY,
    QUESTIONS,
    REQUESTS,
    SURE,
    Act,
    Mark,
    Part,
)
from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.language import language
from orchestrator.understanding.rules.leftovers import (
    has_a_wish,
    has_details,
    has_loose_words,
    wants_more,
    without_the_identity,
)
from orchestrator.understanding.rules.picks import Picks, read_picks
from orchestrator.understanding.rules.spelling import KNOWN
from orchestrator.understanding.rules.vocabulary import SUBJECTS
from states.conditions import Aspect
from states.policy import BOOKINGS
from states.products import PlanKind
from states.reading import Intent, Reading, Topic, Wanted
from states.slots import SLOTS, Ask, Slots, Source, slots_asked_by

_PERHAPS = 0.3
_BEYOND_DOUBT = 0.95
_MOST_UNREAD = 30
_OF_THE_TRIP = ("start_date", "adults", "children", *BOOKINGS)
# These end or undo something, so they need a sure reading. The first that is said wins.
_COMMANDS = (Act.RESTART, Act.CANCEL, Act.MENU, Act.BACK)
_ONLY_ASK = (Intent.SIDE_QUESTION, Intent.COMMERCIAL_DOUBT)
_WEIGHTY = (Intent.YES, Intent.CANCEL, Intent.RESTART)
# What is left when a message asks for nothing and gives no value, the weightiest first.
_REMARKS = {
    Act.NOTE: Intent.NOTE,
    Act.DONT_KNOW: Intent.DONT_KNOW,
    Act.WAIT: Intent.WAIT,
    Act.REPEAT: Intent.REPEAT,
    Act.NO: Intent.NO,
    Act.YES: Intent.YES,
    Act.THANKS: Intent.THANKS,
    Act.GREETING: Intent.GREETING,
    Act.OK: Intent.REMARK,
    Act.CHATTER: Intent.REMARK,
}
_TOPICS = {act: Topic(act) for act in Act if act.name in Topic.__members__} | {
    Act.PRODUCT_QUESTION: Topic.PRODUCT,
    Act.QUESTION: Topic.OTHER,
    Act.COMMERCIAL_DOUBT: Topic.OTHER,
}


def resolve(draft: Draft) -> Reading:
    picks, topic, message = read_picks(draft), _topic(draft), draft.message
    if (
        (draft.values or any(picks))
        and "?" not in message.words
        and draft.chance(*_TOPICS) < (_BEYOND_DOUBT if "destination" in draft.values else SURE)
        and topic is not Topic.AFTER_SALES
    ):
        topic = None  # beside an answer, this is more likely a remark
    if any(picks):  # a product's name is no value, whatever it looked like
        for slot in (
            *draft.unsure - ({"start_date"} if "end_date" in draft.values else set()),
            "destination",
            "extra_destinations",
            "product",
            "services",
            "preference",
        ):
            draft.values.pop(slot, None)
        draft.unsure.clear()
        draft.disowned.clear()
    intent, doubt = _intent(draft, picks, topic)
    detailed = not picks.remove and has_details(draft, picks=any(picks))
    if detailed and not draft.browsing and not topic and has_loose_words(draft):
        # They may qualify the answer: "aéreo a gente emite", "qualquer um em abril".
        draft.unsure.update(draft.values.keys() & _OF_THE_TRIP)
    values = (marked for marked in draft.marks if marked.mark is not Mark.NAME)
    marked = {at for each in values for at in range(each.start, each.end)}
    uncommon = (at for at, word in enumerate(message.words) if word.isalpha() and word not in KNOWN)
    unread = [at for at in uncommon if at not in marked]
    return Reading(
        intent=intent,
        values=Slots(**draft.values),
        unsure=tuple(sorted(draft.unsure)),
        rejected=tuple(dict.fromkeys(draft.rejected)),
        doubt=doubt,
        disowned=() if intent is Intent.NOTE else tuple(dict.fromkeys(draft.disowned)),
        browses=draft.chance(Act.BROWSE) >= LIKELY > draft.chance(Act.NO, Act.CANCEL),
        corrects=draft.corrects,
        follows_on=message.says("trip.follow_up"),
        dropped_places=tuple(draft.dropped_places),
        plan=_plan(draft),
        add=picks.add,
        remove=picks.remove,
        topic=topic or Topic.OTHER,
        also_asks=topic is not None and intent not in _ONLY_ASK,
        also_notes=intent is not Intent.NOTE
        and (wants_more(draft) if any(picks) else has_a_wish(draft)),
        detailed=detailed,
        rest=without_the_identity(draft),
        language=language(message),
        asked=_asked(draft) if topic and intent not in _ONLY_ASK else "",
        wanted=Wanted(lifted=tuple(Aspect)) if draft.chance(Act.LIFT) >= LIKELY else None,
        unread=tuple(message.typed(at, at + 1) for at in unread[:_MOST_UNREAD]),
    )


def reconcile(model: Draft, local: Draft) -> Reading:
    """The model outranks the local reader. Where that one is sure of something else, Trip asks."""
    ours, sure = local.values, local.values.keys() - local.unsure
    only_asides = all(part.chance(*ASIDES) >= _BEYOND_DOUBT for part in local.parts)
    for slot, value in model.values.items():
        if SLOTS[slot].ask and ((slot in sure and ours[slot] != value) or only_asides):
            model.unsure.add(slot)
    from_model = tuple(slot for slot, value in model.values.items() if ours.get(slot) != value)
    for ask in (*local.joined, *(ask for ask in local.due if ask in sure)):
        slots = ours.keys() & slots_asked_by((ask,))
        worked_out = ask is Ask.TRAVELLERS and "adults" in model.values
        if (ask in local.joined and not worked_out) or slots.isdisjoint(model.values):
            for slot in slots:
                model.give(slot, ours[slot], sure=ask in local.joined and slot in sure)
            model.rejected = [fault for fault in model.rejected if fault.slot != ask]
    reading = replace(resolve(model), source=Source.MODEL, from_model=from_model)
    if reading.intent in _WEIGHTY and reading.intent is not resolve(local).intent:
        says_no = reading.intent is Intent.YES and local.chance(Act.NO) >= _BEYOND_DOUBT
        asks = all(part.chance(*QUESTIONS) >= _BEYOND_DOUBT for part in local.parts)
        if says_no or asks or (reading.intent is not Intent.YES and sure):
            return replace(reading, intent=Intent.UNKNOWN, doubt=reading.intent)
    return reading


def _intent(draft: Draft, picks: Picks, topic: Topic | None) -> tuple[Intent, Intent | None]:
    """What the message is for, and what it was perhaps for but Trip must ask."""
    gives = draft.values.keys() - {"booking_id"}
    given = any((gives, draft.rejected, draft.disowned, draft.dropped_places))
    answer, doubt = _yes_or_no(draft)
    if _wants_a_person(draft) and answer is not Intent.YES:
        return Intent.PERSON, None
    if draft.browsing and draft.chance(Act.AFTER_SALES) >= LIKELY and answer is not Intent.YES:
        return Intent.SIDE_QUESTION, None
    if any(picks):
        return Intent.DONE if draft.chance(Act.DONE) >= LIKELY else Intent.PICK, None
    for act in _COMMANDS:
        if (chance := draft.chance(act)) >= SURE or (chance >= LIKELY and act in _COMMANDS[2:]):
            if not given or act is Act.RESTART:
                return Intent(act), None
        elif chance >= LIKELY:
            doubt = doubt or Intent(act)
    if answer is Intent.YES or (answer and not given):
        return answer, None
    if draft.chance(Act.REFUSE) >= SURE and not draft.browsing:
        if draft.message.says("trip.never_asked_for"):
            return Intent.INFORM if given else Intent.REMARK, None
        if not draft.message.says("trip.later"):  # "não tenho aqui agora"
            return Intent.REFUSE, None
        return Intent.INFORM if given else Intent.DONT_KNOW, None
    if wish := _wish(draft):
        return wish, None
    for act in (Act.PROPOSAL_PROBLEM, Act.COMMERCIAL_DOUBT):
        if draft.chance(act) >= LIKELY and (draft.browsing or not given):
            return Intent(act), None
    if given:
        return answer or Intent.INFORM, None
    if Ask.HAS_ACCOUNT in draft.due and _is_said_again(draft):
        return Intent.UNKNOWN, None
    if _lacks_what_is_due(draft):
        return Intent.DONT_KNOW, None
    if topic:
        return Intent.SIDE_QUESTION, None
    if (leaves := draft.chance(Act.GOODBYE)) >= LIKELY and not doubt:
        if Ask.PRODUCTS in draft.due and "tchau" not in draft.message.words:
            return Intent.DONE, None  # "só isso"
        if leaves >= SURE or draft.browsing:
            return Intent.GOODBYE, None
        doubt = Intent.CANCEL
    if not doubt and draft.chance(Act.PERSON) >= _PERHAPS:
        doubt = Intent.PERSON
    return Intent.INFORM if draft.values else _remark(draft), doubt


def _wants_a_person(draft: Draft) -> bool:
    """A part has one act, so "falar com um vendedor sobre um orçamento" shares its chance."""
    if draft.message.says("trip.talk_to_staff"):
        return True
    names_staff = "staff" in map(SUBJECTS.get, draft.message.words)
    usual = LIKELY if names_staff or draft.browsing else SURE
    return any(
        part.chance(Act.PERSON) >= (_PERHAPS if names_staff and part.act in REQUESTS else usual)
        for part in draft.parts
    )


def _yes_or_no(draft: Draft) -> tuple[Intent | None, Intent | None]:
    """The answer to an offer or a confirmation: sure, or else only a doubt."""
    if draft.due.isdisjoint((Ask.ACCEPT_OFFER, Ask.CONFIRM)):
        return None, None
    offered = Ask.ACCEPT_OFFER in draft.due
    narrowed = draft.request.query is not None and draft.request.query.conditions
    if offered and narrowed and _changes_a_condition(draft):
        return None, None
    yes = draft.chance(Act.YES, Act.OK, Act.DONE, *([Act.PERSON] * offered))
    no = draft.chance(Act.NO, *([Act.REFUSE, Act.CANCEL, Act.GOODBYE] * offered))
    words = draft.message.words
    yes = 1.0 if words[:2] in (["sim", ","], ["sim", "."]) else yes
    mild = draft.chance(Act.YES, Act.PERSON) < LIKELY or words[:2] in (["esta", "."], ["ok", "."])
    but_first = "antes" in words or "sim" not in words or draft.chance(Act.PRICE) >= LIKELY
    hedged = any(
        (mild or (words[part.start] == "mas" and but_first)) and _asks(part) for part in draft.parts
    )
    hedged &= words[:2] != ["sim", ","] or "?" in words or "mas" in words
    waits = draft.chance(Act.MAY_I_ASK, Act.WAIT) >= LIKELY and draft.chance(Act.YES) < SURE
    moves = offered and draft.values.get("destination") not in (None, draft.known.destination)
    moves &= draft.known.destination is not None or draft.chance(Act.YES) < SURE
    another = draft.values.get("product") not in (None, draft.known.product)
    moves |= offered and another and draft.chance(Act.YES) < LIKELY  # "ok, e mergulho?"
    if not offered and _adds_a_wish(draft):
        return Intent.NOTE, None
    if not offered and (draft.disowned or (draft.corrects and not draft.values)):
        return Intent.NO, None  # "o resto está certo"
    explains = offered and no > yes and draft.chance(Act.NOTE) >= LIKELY  # "não, queria um navio"
    explains &= draft.message.says("trip.wanting") and words[:2] == ["nao", ","]
    if hedged or waits or moves or explains or max(yes, no) < LIKELY:
        return None, None
    if min(yes, no) >= LIKELY:
        return None, Intent.YES
    answer = Intent.YES if yes > no else Intent.NO
    return (answer, None) if max(yes, no) >= SURE else (None, answer)


def _adds_a_wish(draft: Draft) -> bool:
    """ "Faltou a limousine" amends nothing that the confirmation lists, and is no plain yes."""
    message, known = draft.message, draft.known.known()
    changed = {slot for slot, value in draft.values.items() if known.get(slot) != value}
    if draft.rejected or changed - {"product", "services"} or message.says("trip.product_label"):
        return False
    if draft.chance(Act.YES, Act.OK) >= SURE:
        return message.says("trip.but_for") and not draft.disowned
    return message.says("trip.left_out")


def _changes_a_condition(draft: Draft) -> bool:
    """ "Pode ser até 250" does not accept the specialist who was offered for "até 100"."""
    figure = any(word[0].isdigit() for word in draft.message.words) and not draft.values.keys() - {
        "budget"
    }
    return figure or draft.chance(Act.NARROW, Act.LIFT) >= _PERHAPS


def _asks(part: Part) -> bool:
    return part.chance(*QUESTIONS, Act.MAY_I_ASK) >= LIKELY


def _asked(draft: Draft) -> str:
    parts = (part for part in draft.parts if part.chance(*_TOPICS) >= LIKELY)
    return " ".join(draft.message.typed(part.start, part.end) for part in parts)


def _plan(draft: Draft) -> PlanKind | None:
    is_a_budget = "budget" in draft.values and draft.message.says("trip.budget_is")
    if is_a_budget and draft.chance(Act.CUSTOM_TOUR) < LIKELY:
        return None  # "orçamento" is also the word for a quote
    if draft.chance(Act.CUSTOM_TOUR, Act.QUOTE) < LIKELY:
        quotes = "quoting" in map(SUBJECTS.get, draft.message.words) and _wants_a_person(draft)
        return PlanKind.QUOTE if quotes else None
    quotes = draft.chance(Act.QUOTE) > draft.chance(Act.CUSTOM_TOUR)
    return PlanKind.QUOTE if quotes else PlanKind.CUSTOM_TOUR


def _wish(draft: Draft) -> Intent | None:
    """What the customer wants of the catalogue or of the selection."""
    answers = any(Slots(**draft.values).answers(ask) for ask in draft.due if not draft.browsing)
    names_it = not draft.values.keys().isdisjoint(("product", "destination"))
    if _plan(draft) and not answers:
        return Intent.PLAN
    if draft.chance(Act.BOOK) >= LIKELY and draft.browsing:
        return Intent.BOOK
    if draft.chance(Act.NARROW, Act.LIFT) >= LIKELY and not answers:
        return Intent.NARROW if draft.browsing else Intent.NOTE
    for act in (Act.DONE, Act.MORE, Act.RETRY, Act.SHOW_PLAN):
        if draft.chance(act) >= LIKELY and not (names_it or answers):
            return Intent(act)
    if draft.chance(Act.ADD, Act.REMOVE) >= LIKELY and "%" in draft.message.words:
        return Intent.NOTE  # "vou colocar 15% em cima"
    if draft.chance(Act.ADD, Act.REMOVE) >= LIKELY and not (draft.values or draft.dropped_places):
        return Intent.PICK if draft.request.shown or draft.request.chosen else Intent.SEARCH
    searches = draft.chance(*REQUESTS) >= LIKELY
    if (names_it and draft.browsing) or (searches and not answers and (names_it or draft.browsing)):
        return Intent.SEARCH
    return None


def _lacks_what_is_due(draft: Draft) -> bool:
    return not draft.due.isdisjoint((Ask.CNPJ, Ask.PHONE)) and draft.message.says("trip.lacks_it")


def _topic(draft: Draft) -> Topic | None:
    if _lacks_what_is_due(draft):
        return None
    if draft.chance(Act.AFTER_SALES) >= (LIKELY if draft.browsing else SURE):
        return Topic.AFTER_SALES
    for part in draft.parts:
        if part.chance(*_TOPICS) >= LIKELY and part.chance(Act.MAY_I_ASK, Act.UPSET) < LIKELY:
            act = max(_TOPICS, key=part.chance)
            return _TOPICS[act] if part.chance(act) >= LIKELY else Topic.OTHER
    if draft.values and not draft.browsing and "?" not in draft.message.words:
        return None
    least = _PERHAPS if draft.parts[1:] else 0  # a doubtful lead-in, "como falei", asks nothing
    asking = (part for part in draft.parts if part.act in _TOPICS)
    return next((_TOPICS[part.act] for part in asking if part.chance(part.act) >= least), None)


def _remark(draft: Draft) -> Intent:
    words = [word for word in draft.message.words if word.isalpha()]
    needed = SURE if words and KNOWN.isdisjoint(words) else LIKELY
    if draft.chance(*_REMARKS) < needed:
        return Intent.UNKNOWN
    acts = {part.act for part in draft.parts if part.chance(part.act) >= _PERHAPS}
    if not draft.browsing or Ask.ACCEPT_OFFER in draft.due:
        acts -= {Act.YES, Act.NO}  # to an open question, or too unsure to have been the answer
    elif Ask.PRODUCTS in draft.due and Act.OK in acts:
        return Intent.YES
    return next((intent for act, intent in _REMARKS.items() if act in acts), Intent.UNKNOWN)


def _is_said_again(draft: Draft) -> bool:
    """What looked like an aside, if the reader is not sure of it, was then meant as the answer."""
    again = [each.text for each in draft.request.recent[-2:]] == [draft.request.text] * 2
    return again and any(part.chance(part.act) < 1 for part in draft.parts)
