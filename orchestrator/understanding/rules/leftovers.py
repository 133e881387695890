"""What a message says beyond its values. It is kept in the customer's words, not dropped."""

from orchestrator.text import fold
from orchestrator.understanding.parts import LIKELY, QUESTIONS, REQUESTS, Act
from orchestrator.understanding.rules.draft import IDENTITY_ASKS, Draft
from orchestrator.understanding.rules.vocabulary import SUBJECTS, THINGS
from states.slots import Ask

_ENOUGH_WORDS = 3
_NO_DETAIL = (
    Act.GREETING,
    Act.THANKS,
    Act.WAIT,
    Act.UPSET,
    Act.REPEAT,
    Act.DONE,
    Act.YES,
    Act.REFUSE,
)
_ON_SALE = THINGS - SUBJECTS.keys()
_NO_WISH = (*QUESTIONS, *REQUESTS, Act.WAIT, Act.AFTER_SALES, Act.REMOVE, Act.PERSON)


def has_a_wish(draft: Draft, *, picked: bool) -> bool:
    """A note; or, during a hand-off's questions, a further thing that is wanted."""
    message = draft.message
    for part in draft.parts:
        if part.chance(Act.NOTE) >= LIKELY and not (picked and len(draft.parts) == 1):
            return True
        names_one = not _ON_SALE.isdisjoint(message.words[part.start : part.end])
        wanted = message.within(part.start, part.end, "trip.wanting") is not None
        free = not picked and "product" not in draft.values and part.chance(*_NO_WISH) < LIKELY
        if (names_one and wanted and free) or message.within(
            part.start, part.end, "trip.note_this"
        ):
            return True
    return False


def has_details(draft: Draft) -> bool:
    """Facts that have no slot: ages, a time, an extension, or enough words that gave no value."""
    message = draft.message
    if all(part.chance(*QUESTIONS, Act.WAIT) >= LIKELY for part in draft.parts):
        return False
    plain = (*_NO_DETAIL, *([Act.CORRECT] if draft.values else []))
    taken = {at for p in draft.parts if p.act in plain for at in range(p.start, p.end)}
    taken.update(at for marked in draft.marks for at in range(marked.start, marked.end))
    left = [at for at in message.afresh().unread() if at not in taken]
    telling = [
        at for at in left if message.words[at] not in SUBJECTS and len(message.words[at]) > 3
    ]
    names_one = any(message.capitalised(at) and message.is_word(at - 1) for at in telling)
    wordy = (len(telling) >= _ENOUGH_WORDS or names_one) and draft.due.isdisjoint(IDENTITY_ASKS)
    detailed = message.says("trip.detail") or "ramal" in fold(draft.request.text)
    return detailed or (wordy and not message.identifiers and Ask.HAS_ACCOUNT not in draft.due)
