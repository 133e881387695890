"""One cell's value as text."""

import re
from typing import Any

UNCOMPUTED = "=?"  # stands for a formula whose result was not saved

_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff\ud800-\udfff]")


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        if value.isprintable():  # so its only white space is the plain one
            return " ".join(value.split()) if "  " in value else value.strip()
        return " ".join(_INVISIBLE.sub("", value).split())
    if isinstance(value, float) and value.is_integer():  # 7.0 is the id 7
        return str(int(value))
    if isinstance(value, list | dict):
        raise ValueError("a value is a list or an object, where text is expected")
    return "" if value is None else str(value)


def cell_lines(value: Any) -> str:
    """Like `cell_text`, but line breaks stay, and one empty line between paragraphs."""
    if not isinstance(value, str):
        return cell_text(value)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(map(cell_text, value.splitlines()))).strip()


def shortened(text: str, longest: int) -> str:
    """Cut between words, so that no figure is left in half."""
    return text if len(text) <= longest else text[:longest].rpartition(" ")[0] + "…"


def code_text(value: Any) -> str:
    """Exports write ="007" to keep a spreadsheet from dropping the zeros."""
    text = cell_text(value)
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text


def was_rounded(code: str) -> bool:
    return _ROUNDED.fullmatch(code) is not None


def identifier(value: Any) -> str:
    text = code_text(value)
    if not text:
        raise ValueError("the id is empty")
    if was_rounded(text):
        raise ValueError(f"the id {text} was rounded by a spreadsheet; format the column as text")
    return text
