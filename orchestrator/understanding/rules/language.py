"""Whether a message is in English or Spanish."""

from typing import Literal

from orchestrator.understanding.rules.message import Message
from orchestrator.understanding.rules.vocabulary import word_set

_PORTUGUESE, _ENGLISH, _SPANISH = map(word_set, ("portuguese", "english", "spanish"))
_PLAINLY_FOREIGN = word_set("plainly_foreign")


def language(message: Message) -> Literal["pt", "en", "es"]:
    words = set(message.plain)
    english, spanish = len(words & _ENGLISH), len(words & _SPANISH)
    needed = 1 if len(words) <= 2 else 2
    if max(english, spanish) < max(needed, len(message.vocabulary & _PORTUGUESE) + 1):
        return "pt"
    if len(words) <= 2 and words.isdisjoint(_PLAINLY_FOREIGN):
        return "pt"
    return "en" if english >= spanish else "es"
