"""Addresses, numbers and commas that were spoken aloud, put back in their written form."""

import re
from itertools import takewhile

from orchestrator.text import fold
from orchestrator.understanding.rules.numbers import NUMBER_WORDS, leading_number
from orchestrator.understanding.rules.spelling import KNOWN, respell

_SIGNS = {
    "ponto": ".",
    "underline": "_",
    "underlaine": "_",
    "anderline": "_",
    "underscore": "_",
    "traco": "-",
    "tracinho": "-",
    "hifen": "-",
}
_SIGN = re.compile(f" ({'|'.join(_SIGNS)}) ")
_PART = rf"[\w.+-]{{1,64}}(?: (?:{'|'.join(_SIGNS)}) [\w.+-]{{1,64}}){{0,5}}"
_ADDRESS = re.compile(
    rf"(?<![\w.+-])({_PART}(?: [0-9]{{1,4}})?)(?: arroba | ?[(\[]at[)\]] ?| ?@ ?)({_PART})"
)
_WORDS_BEFORE = re.compile(r"\b(?:[a-z]{1,30} ){1,2}$")
_DIGIT_WORDS = {"zero": "0", "um": "1", "uma": "1", "meia": "6"}
_NUMBER = f"(?:{'|'.join(sorted(NUMBER_WORDS | _DIGIT_WORDS.keys()))})"
_NUMBERS = re.compile(rf"\b{_NUMBER}(?:(?: e |,? ){_NUMBER}\b){{4,24}}")
_COMMA = re.compile(rf" virgula\b(?! (?:[0-9]|{_NUMBER}) mil\b)| ponto final\b")
_FEWEST_DIGITS = 8


def written(text: str) -> str:
    """`text` keeps its length when folded, and so does the result."""
    folded = fold(text)
    spoken = " arroba " in folded or "at)" in folded or "at]" in folded
    changes = [(match.span(), ",") for match in _COMMA.finditer(folded)]
    if spoken or ("@" in folded and _SIGN.search(folded)):
        for match in _ADDRESS.finditer(folded):
            start, address = _address(text, match)
            changes.append(((start, match.end()), address))
    for match in _NUMBERS.finditer(folded):
        if len(digits := _digits(match[0])) >= _FEWEST_DIGITS:
            changes.append((match.span(), digits))
    parts, at = [], 0
    for (start, end), replacement in sorted(changes):
        if start >= at:
            parts += [text[at:start], replacement]
            at = end
    return "".join((*parts, text[at:]))


def _address(text: str, match: re.Match[str]) -> tuple[int, str]:
    """Where the address begins, and how it is written."""
    start = match.start()
    if "@" in match[0] and not _SIGN.search(match[0]):
        return start, text[start : match.end()]
    local, domain = (_SIGN.sub(lambda sign: _SIGNS[sign[1]], half) for half in match.groups())
    local = local.replace(" ", "")
    if " arroba " not in match[0] or not local.isalpha():
        return start, f"{local}@{domain}"
    lead = _WORDS_BEFORE.search(match.string, max(0, start - 60), start)
    strays = list(takewhile(_is_unknown, reversed(lead[0].split() if lead else [])))
    if len(strays) > 1 or local in strays:
        return start, domain  # "ana maria lima arroba" does not say where the address begins
    return start - sum(len(word) + 1 for word in strays), f"{''.join(strays)}{local}@{domain}"


def _is_unknown(word: str) -> bool:
    return respell(word) not in KNOWN


def _digits(spoken: str) -> str:
    words = spoken.replace(",", " ,").split()
    digits, at = "", 0
    while at < len(words):
        found = None if words[at] in _DIGIT_WORDS else leading_number(words, at)
        value, at = found or (_DIGIT_WORDS.get(words[at], ""), at + 1)
        digits += str(value)
    return digits
