"""Chat spelling, stretched letters and typos, brought back to the word that was meant."""

import re
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from orchestrator.catalog.places import gazetteer
from orchestrator.understanding.rules import vocabulary

_SHORTHAND = vocabulary.groups("words", "shorthand")
_OFTEN_MISTYPED = sorted(vocabulary.word_set("often_mistyped"))
KNOWN = vocabulary.ORDINARY.union(
    vocabulary.phrase_words(),
    vocabulary.SUBJECTS,
    vocabulary.groups("party", "people"),
    _OFTEN_MISTYPED,
)
_NAMES = vocabulary.FIRST_NAMES | vocabulary.SURNAMES
_REPEATS = re.compile(r"(.)\1+")
_LAUGHTER = re.compile(r"k{2,}|(?:rs){1,9}r?|(?:[hj][aeiu]){2,9}h?")
LONGEST_WORD = 30


@lru_cache(maxsize=20_000)
def respell(word: str) -> str:
    """`word` is folded and at most LONGEST_WORD letters. An unknown one comes back as it is."""
    if word in _SHORTHAND:
        return _SHORTHAND[word]
    if word in KNOWN or word in _NAMES or word in gazetteer().words:
        return word
    if _LAUGHTER.fullmatch(word):
        return "haha"
    for short in (_REPEATS.sub(r"\1\1", word), _REPEATS.sub(r"\1", word)):
        if short in _SHORTHAND or (short in KNOWN and short not in _NAMES):
            return _SHORTHAND.get(short, short)
    if len(word) >= 5:
        edits = 2 if len(word) >= 10 else 1
        near = process.extractOne(word, _OFTEN_MISTYPED, scorer=OSA.distance, score_cutoff=edits)
        if near:
            return near[0]
    return word
