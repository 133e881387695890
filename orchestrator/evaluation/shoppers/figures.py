"""Finding words and numbers in a reply."""

import re
from decimal import Decimal

from orchestrator.text import fold, one_line

_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(\.\d{3})+(?!\d)")
_NUMBER = re.compile(r"\d+(?:[.,]\d{1,2}(?!\d))?")
_NOT_FIGURES = re.compile(r"https?://\S+|^\d+\. ", re.MULTILINE)  # links, and a list's numbers


def _plain(text: str) -> str:
    return _THOUSANDS.sub(lambda number: number[0].replace(".", ""), fold(one_line(text)))


def holds(text: str, piece: str) -> bool:
    """Numbers are whole: "90" is in "R$ 90,00", but not in "190", "900" or "1,90"."""
    piece = _plain(piece)
    before = r"(?<!\d)(?<!\d[.,])" if piece[:1].isdigit() else ""
    after = r"(?!\d)" if re.search(r"\dh?$", piece) else ""  # "8h" is not "8h30"
    return re.search(before + re.escape(piece) + after, _plain(text)) is not None


def figures(text: str) -> set[Decimal]:
    """By value, so that "1.250,00" and "1250" are one figure."""
    numbers = _NUMBER.findall(_plain(_NOT_FIGURES.sub(" ", text)))
    return {Decimal(number.replace(",", ".")) for number in numbers}
