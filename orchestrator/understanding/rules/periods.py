"""A time that names no day, worded to fit in a sentence."""

import re

from orchestrator.text import fold
from orchestrator.understanding.rules.vocabulary import word_set

MONTH_WORDS = word_set("months")
_OPENERS = word_set("period_openers")
_FEMININE = ("semana", "proxima", "primeira", "segunda", "terceira", "ultima", "pascoa", "virada")
_IN_PLACE_OF = {"o": "no", "pro": "no", "do": "no", "a": "na", "da": "na", "as": "nas"}


def period_text(typed: str) -> str:
    """With its preposition: "maio" and "pra maio" both give "em maio"."""
    text = re.sub(r"^(?:para|pra|p/|de) ", "", typed.lower())
    first, _, rest = text.partition(" ")
    first = fold(first)
    if first in _IN_PLACE_OF:
        return f"{_IN_PLACE_OF[first]} {rest}"
    if first in MONTH_WORDS or first == "meados" or first[0].isdigit():
        return f"em {text}"
    if first in _OPENERS:
        return text
    return f"{'nas' if first == 'ferias' else 'na' if first in _FEMININE else 'no'} {text}"
