"""What a message says beyond its values. It is kept in the customer's words, not dropped."""

from orchestrator.text import fold
from orchestrator.understanding.parts import LIKELY, QUESTIONS, REQUESTS, Act
from orchestrator.understanding.rules.answers import ANSWERS
from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.vocabulary import SUBJECTS, THINGS

_ON_SALE = THINGS - SUBJECTS.keys()
_NO_WISH = (*QUESTIONS, *REQUESTS, Act.WAIT, Act.AFTER_SALES, Act.REMOVE, Act.PERSON)


def has_a_wish(draft: Draft, *, picked: bool) -> bool:
    """A note; or, during a hand-off's questions, a further thing that is wanted."""
    message = draft.message
    for part in draft.parts:
        if part.chance(Act.NOTE) >= LIKELY:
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
    """Ages, a time, a length of stay, an extension: facts that have no slot."""
    message = draft.message
    asides = all(part.chance(*QUESTIONS, Act.WAIT, Act.CHATTER) >= LIKELY for part in draft.parts)
    asks_for_help = any(part.act in ANSWERS for part in draft.parts) and message.says(
        "trip.wanting"
    )
    detailed = message.says("trip.detail") or "ramal" in fold(draft.request.text)
    return not asides and (detailed or asks_for_help)
