"""Months and years by name, and a time that names no day, worded to fit in a sentence."""

import re
from datetime import date

from rapidfuzz.distance import OSA

from orchestrator.text import fold
from orchestrator.understanding.rules.spelling import KNOWN
from orchestrator.understanding.rules.vocabulary import table, word_set

MONTH_WORDS = word_set("months")
MONTHS: list[str] = table("dates")["long_month"].split("|")
_AIRLINE_MONTHS = {"feb": 2, "apr": 4, "may": 5, "aug": 8, "sep": 9, "oct": 10, "dec": 12}
_OPENERS = word_set("period_openers")
_FEMININE = ("semana", "proxima", "primeira", "segunda", "terceira", "ultima", "pascoa", "virada")
_IN_PLACE_OF = {"o": "no", "pro": "no", "do": "no", "a": "na", "da": "na", "as": "nas"}


def is_next(words: str) -> bool:
    return "proxim" in words or "que vem" in words or "seguinte" in words or "outra" in words


def stated_year(words: str | None, today: date) -> int | None:
    if not words:
        return None
    if digits := re.search("[0-9]+", words):
        return int(digits[0]) + (2000 if len(digits[0]) == 2 else 0)
    return today.year - ("passado" in words) + is_next(words)


def year_of(text: str, today: date) -> int | None:
    found = re.search(r"\b(ano que vem|proximo ano|(?<=em |de )20[0-9]{2})\b", fold(text))
    return stated_year(found and found[0], today)


def month_number(word: str) -> int:
    return [month[:3] for month in MONTHS].index(word[:3]) + 1


def odd_month(word: str) -> int | None:
    """The month that a word after a day must be: cut short, mistyped, or as on a ticket."""
    if word in _AIRLINE_MONTHS:
        return _AIRLINE_MONTHS[word]
    if word in KNOWN or len(word) < 4:
        return None
    near = [
        number
        for number, month in enumerate(MONTHS, 1)
        if month.startswith(word)
        or (word[0] == month[0] and OSA.distance(word, month) <= 1 + (len(month) > 6))
    ]
    return near[0] if len(near) == 1 else None


def period_text(typed: str) -> str:
    """With its preposition: "maio" and "pra maio" both give "em maio"."""
    text = re.sub(r"^(?:para|pra|p/?|de) ", "", typed.lower())
    text = re.sub(r"\b(q|qe|k|ki) vem", "que vem", text)
    first, _, rest = text.partition(" ")
    first = fold(first)
    if first in _IN_PLACE_OF:
        return f"{_IN_PLACE_OF[first]} {rest}"
    if first in MONTH_WORDS or first == "meados" or first[0].isdigit():
        return f"em {text}"
    if first in _OPENERS:
        return text
    return f"{'nas' if first == 'ferias' else 'na' if first in _FEMININE else 'no'} {text}"
