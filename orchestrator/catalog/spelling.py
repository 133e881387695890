"""Mending typos without turning one real word into another.

Real words differ by one letter all the time (balão, salão; Bali, Mali), so edit distance alone
is not evidence of a typo. Only the slips that fingers and ears make are mended.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA

_SOUNDS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"[cs]h", "x"),
        (r"ph", "f"),
        (r"(?<=[ln])h", "i"),
        (r"h", ""),
        (r"y", "i"),
        (r"w", "v"),
        (r"s?c(?=[ei])|z|c(?=ao$)", "s"),
        (r"qu(?=[ei])|[cq]", "k"),
        (r"g(?=[ei])", "j"),
        (r"m(?![aeiou])", "n"),
        (r"([^r\d])\1+", r"\1"),
        (r"(?<=[aeo])[ul]$|(?<=e)o$", "u"),
    )
]
_NEIGHBOURS = {
    pair
    for row in ("qwertyuiop", "asdfghjkl", "zxcvbnm")
    for left, right in pairwise(row)
    for pair in (left + right, right + left)
}


@lru_cache(maxsize=100_000)
def _sound(word: str) -> str:
    for pattern, replacement in _SOUNDS:
        word = pattern.sub(replacement, word)
    return word


def _is_slip(typed: str, word: str) -> bool:
    """Whether one edit between the two is more likely a slip than another word."""
    if len(typed) != len(word):
        # A last letter makes other words: Palma and Palmas, canto and cantor.
        return len(word) >= 6 and (len(word) >= 8 or typed[-1] == word[-1])
    differences = [a + b for a, b in zip(typed, word, strict=True) if a != b]
    if len(differences) == 2:  # two letters swapped
        return len(word) >= 5
    if typed[-1] != word[-1]:
        return False
    return len(word) >= 9 or (len(word) >= 6 and differences[0] in _NEIGHBOURS)


class Speller:
    def __init__(self, words: Iterable[str]) -> None:
        self._words = {word for word in words if not any(map(str.isdigit, word))}
        self._by_sound: dict[str, list[str]] = {}
        self._by_initial: dict[str, list[str]] = {}
        for word in self._words:
            self._by_sound.setdefault(_sound(word), []).append(word)
            self._by_initial.setdefault(word[0], []).append(word)

    def __contains__(self, word: str) -> bool:
        return word in self._words

    def sounding_like(self, typed: str) -> list[str]:
        return self._by_sound.get(_sound(typed), [])

    def one_slip_from(self, typed: str) -> list[str]:
        near = process.extract(
            typed,
            self._by_initial.get(typed[0], []),
            scorer=OSA.distance,
            score_cutoff=1,
            limit=None,
        )
        return [word for word, _, _ in near if _is_slip(typed, word)]


def mend(typed: str, *spellers: Speller) -> list[str]:
    """The words that may have been meant: just `typed` when it is known, none when none is near."""
    if any(typed in speller for speller in spellers):
        return [typed]
    if not 4 <= len(typed) <= 40:
        return []
    meant = {word for speller in spellers for word in speller.sounding_like(typed)}
    return sorted(meant or {word for speller in spellers for word in speller.one_slip_from(typed)})
