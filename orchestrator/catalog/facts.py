"""A product's facts, kept as the shop typed them."""

import re
from functools import lru_cache
from typing import Any

from orchestrator.catalog.cells import cell_text, shortened
from orchestrator.catalog.layout import spaced
from orchestrator.catalog.markup import plain_text

LONGEST_FACT = 600
_BLANK = re.compile(r"[-–—?]*|n/?[ad]|null|#(n/[ad]|ref!|value!|valor!)", re.IGNORECASE)
_NUMBER = re.compile(r"\d+([.,]\d+)?")
_UNITS = {
    "duration": re.compile(r"\b(h|hs|hrs?|horas|hours|min|mins|minutos|minutes|dias|days)\b"),
    "min_age": re.compile(r"\b(anos|years|meses|months)\b"),
}


def fact_text(name: str, header: str, value: Any) -> str:
    if isinstance(value, str):
        return _text(name, header, value)
    if isinstance(value, list):
        texts = (_text(name, header, item) for item in value if not isinstance(item, list | dict))
        return shortened(", ".join(filter(None, texts)), LONGEST_FACT)
    # An object is the site's own structure: no reason to lose the product.
    return "" if isinstance(value, dict) else _text(name, header, value)


@lru_cache(maxsize=8192, typed=True)  # most cells repeat, and then share one string
def _text(name: str, header: str, value: Any) -> str:
    if isinstance(value, bool):
        return "Sim" if value else "Não"
    text = plain_text(cell_text(value))
    if _BLANK.fullmatch(text):
        return ""
    if name in _UNITS and _NUMBER.fullmatch(text):
        text = re.sub(r"[.,]0{1,2}$", "", text)
        unit = _UNITS[name].search(spaced(header))
        return f"{text} {unit[0]}" if unit else text
    return shortened(text, LONGEST_FACT)
