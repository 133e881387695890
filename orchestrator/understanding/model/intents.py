"""When a model's idea of what the customer wants is believed."""

from collections.abc import Sequence

from orchestrator.text import fold
from orchestrator.understanding.model.answer import Answer
from orchestrator.understanding.model.spans import Quotable, folded
from orchestrator.understanding.model.vocabulary import EVIDENCE, any_of
from states.slots import Ask

_INTENTS = EVIDENCE["intents"]
_CUES = {name: any_of(needs["cues"]) for name, needs in _INTENTS.items() if "cues" in needs}
_NEGATION = any_of(EVIDENCE["negations"])
_HESITATION = any_of(EVIDENCE["hesitations"])
# These move the conversation on or discard something, so the whole message must be free of doubt.
_WHOLEHEARTED = ("yes", "done")
_DESTRUCTIVE = ("cancel", "restart", "goodbye")


def supported_intent(answer: Answer, message: Quotable, asks: Sequence[Ask]) -> str | None:
    """The answer's intent, if the message holds evidence for it."""
    name, span = answer.intent, message.find(answer.evidence)
    if name not in _INTENTS or span is None or not span.has_unread:
        return None
    needs = _INTENTS[name]
    if "answers" in needs and not set(needs["answers"]).intersection(asks):
        return None
    if name in _CUES and not _CUES[name].search(folded(span.words)):
        return None
    if not needs.get("negative") and _NEGATION.search(folded(span.clause)):
        return None
    text = fold(message.text)
    if name in (*_WHOLEHEARTED, *_DESTRUCTIVE) and ("?" in text or _NEGATION.search(text)):
        return None
    return None if name in _WHOLEHEARTED and _HESITATION.search(text) else name
