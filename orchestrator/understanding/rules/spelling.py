"""Chat spelling, stretched letters and typos, brought back to the word that was meant."""

import re
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from orchestrator.understanding.rules import vocabulary

_SHORTHAND: dict[str, str] = {
    short: word
    for word, shorts in vocabulary.table("words")["shorthand"].items()
    for short in shorts.split()
}
_OFTEN_MISTYPED = sorted(vocabulary.word_set("often_mistyped"))
KNOWN = vocabulary.ORDINARY | vocabulary.FRAMING | vocabulary.phrase_words() | set(_OFTEN_MISTYPED)
_NAMES = vocabulary.FIRST_NAMES | vocabulary.SURNAMES
_STEMS = vocabulary.word_set("stems")
_ENDINGS = vocabulary.word_set("endings")
_REPEATS = re.compile(r"(.)\1+")
_LAUGHTER = re.compile(r"k{2,}|(?:rs){1,9}r?|(?:[hj][aeiu]){2,9}h?")
_DIMINUTIVE = re.compile(r"(.{4,}?)z?inh([oa])(s?)")
_BELITTLED = vocabulary.THINGS | vocabulary.VAGUE | {"legal", "rapido", "favor"}
LONGEST_WORD = 30


def _is_inflected(word: str) -> bool:
    """A verb or plural that phrases spell as a stem and its endings is no typo."""
    return any(word.endswith(end) and word[: -len(end)] in _STEMS for end in _ENDINGS)


@lru_cache(maxsize=20_000)
def respell(word: str) -> str:
    """`word` is folded and at most LONGEST_WORD letters. An unknown one comes back as it is."""
    if word in _SHORTHAND:
        return _SHORTHAND[word]
    if word in KNOWN or word in _NAMES or _is_inflected(word):
        return word
    if _LAUGHTER.fullmatch(word):
        return "haha"
    for short in (_REPEATS.sub(r"\1\1", word), _REPEATS.sub(r"\1", word)):
        if short in _SHORTHAND or (short in KNOWN and short not in _NAMES):
            return _SHORTHAND.get(short, short)
    if small := _DIMINUTIVE.fullmatch(word):
        for whole in (small[1] + small[3], small[1] + small[2] + small[3]):
            if whole in _BELITTLED or (whole.rstrip("s")[-2] == "d" and _is_inflected(whole)):
                return whole
    if len(word) > 11 and word.endswith("atendente"):
        return "atendente"  # typed with no spaces
    if len(word) >= 5:
        edits = 2 if len(word) >= 10 else 1
        near = process.extractOne(word, _OFTEN_MISTYPED, scorer=OSA.distance, score_cutoff=edits)
        if near:
            return near[0]
    return word
