"""What a message says beyond its values. It is kept in the customer's words, not dropped."""

import re

from orchestrator.text import fold
from orchestrator.understanding.parts import LIKELY, QUESTIONS, REQUESTS, Act, Mark
from orchestrator.understanding.rules.contact import IDENTIFIER
from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.products_named import by_name, only_names
from orchestrator.understanding.rules.vocabulary import SUBJECTS, THINGS
from states.reading import CONTACT_LEFT_OUT
from states.slots import Ask

_ENOUGH_WORDS = 3
_OF_A_BOOKING = ("compr", "reserv", "emitid", "fech", "garant", "pag", "cont", "cadastr")
_NO_DETAIL = (
    Act.GREETING,
    Act.THANKS,
    Act.WAIT,
    Act.UPSET,
    Act.REPEAT,
    Act.DONE,
)
_FILLS = {
    Mark.PLACE: ("destination", "extra_destinations"),
    Mark.DATE: ("start_date", "period"),
    Mark.PARTY: ("adults", "children", "party_size", "travellers"),
    Mark.FROM: (),
}
_SEARCHES = (Act.SEARCH, Act.BROWSE)
_ON_SALE = THINGS - SUBJECTS.keys()
_NO_WISH = (*QUESTIONS, *REQUESTS, Act.WAIT, Act.AFTER_SALES, Act.REMOVE, Act.PERSON)


def has_a_wish(draft: Draft) -> bool:
    """A note; or, during a hand-off's questions, a further thing that is wanted."""
    message = draft.message
    for part in draft.parts:
        names_one = not _ON_SALE.isdisjoint(message.words[part.start : part.end])
        wanted = message.within(part.start, part.end, "trip.wanting") is not None
        free = "product" not in draft.values and part.chance(*_NO_WISH) < LIKELY
        if part.chance(Act.NOTE) >= LIKELY or (names_one and wanted and free):
            return True
    return message.says("trip.note_this")


def wants_more(draft: Draft) -> bool:
    """Beside a choice, a wish or something that no card has: "o Coliseu e um passeio de Vespa"."""
    plain, request = draft.message.plain, draft.request
    pool = list({each.id: each for each in (*request.shown, *request.chosen)}.values())
    parts = draft.parts if len(draft.parts) > 1 else ()
    wanted = [plain[each.start : each.end] for each in draft.marks if each.mark is Mark.PRODUCT]
    wanted += [plain[each.start : each.end] for each in parts if each.act in _SEARCHES]
    return any(part.chance(Act.NOTE) >= LIKELY for part in parts) or any(
        not by_name(words, pool) for words in wanted
    )


def _unread(draft: Draft) -> list[int]:
    """Where the words are that no mark covers, outside greetings and the like."""
    plain = (*_NO_DETAIL, *([Act.CORRECT] if draft.values else []))
    taken = {at for p in draft.parts if p.act in plain for at in range(p.start, p.end)}
    taken.update(at for marked in draft.marks for at in range(marked.start, marked.end))
    named = fold(" ".join(draft.values.get(slot, "") for slot in ("name", "company"))).split()
    unread = draft.message.afresh().unread()
    return [at for at in unread if at not in taken and draft.message.plain[at] not in named]


def has_loose_words(draft: Draft, *, picks: bool = False) -> bool:
    """Enough words gave no value that they may say something more, or qualify what was read."""
    message, words = draft.message, draft.message.words
    telling = [at for at in _unread(draft) if words[at] not in SUBJECTS and len(words[at]) > 3]
    names_one = any(message.capitalised(at) and message.is_word(at - 1) for at in telling)
    if len(telling) >= _ENOUGH_WORDS or (names_one and not message.text.isupper()):
        return True
    # Beside an answer, fewer words are enough.
    apart = [at for at in telling if not words[at].startswith(_OF_A_BOOKING)]
    a_thing = not picks and any(words[at] in _ON_SALE for at in telling)
    return _answers(draft) and (len(apart) > 1 or a_thing or message.says("trip.a_wish"))


def _answers(draft: Draft) -> bool:
    return not draft.browsing or Ask.ACCEPT_OFFER in draft.due


def has_details(draft: Draft, *, picks: bool) -> bool:
    """Facts that have no slot: ages, a time, an extension, or enough words that gave no value."""
    message, words = draft.message, draft.message.words
    if all(part.chance(*QUESTIONS, Act.WAIT) >= LIKELY for part in draft.parts):
        return message.says("trip.a_minor")
    if picks and only_names(words, draft.request.shown, loosely=True):
        return False
    values = {*draft.values, *(fault.slot for fault in draft.rejected)}
    marks = (each.mark for each in draft.marks if each.mark in _FILLS)
    unused = _answers(draft) and any(values.isdisjoint(_FILLS[mark]) for mark in marks)
    days = sum(word == "dia" and message.word(at + 1).isdecimal() for at, word in enumerate(words))
    dated = sum(slot.endswith("_date") for slot in draft.values)
    figure = any(message.plain[at].isdecimal() for at in _unread(draft)) or days > max(dated, 1)
    return (
        unused
        or (figure and not draft.corrects)
        or "ramal" in fold(draft.request.text)
        or message.says("trip.detail")
        or has_loose_words(draft, picks=picks)
    )


def without_the_identity(draft: Draft) -> str:
    """For a note, which would otherwise still hold a contact after its correction."""
    message, names = draft.message, [each for each in draft.marks if each.mark is Mark.NAME]
    start = max((each.end for each in names if each.start <= 1), default=0)
    span = message.trim(start, len(message.words), ())
    whole = "ramal" in fold(draft.request.text) or span.start >= span.end or message.is_cut
    if whole or not message.identifiers:
        return ""
    text = message.text[message.places[span.start][0] :]
    return re.sub(f"{IDENTIFIER}+", CONTACT_LEFT_OUT, text)
