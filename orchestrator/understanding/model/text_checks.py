"""Whether a model's text may be shown or stored.

No list of bad words is ever complete, so the check runs the other way: each word must be part of
a fact that Trip supplied, or on a list of words that state nothing by themselves.
"""

import re
from collections.abc import Iterable
from enum import StrEnum, auto

from orchestrator.text import fold
from orchestrator.understanding.model.supplied import Supplied, spell_count
from orchestrator.understanding.model.vocabulary import EVIDENCE, WRITING, any_of

LONGEST_REPLY = 220
LONGEST_SUMMARY = 300
MOST_SENTENCES = {"reply": 3, "summary": 2}


class Fault(StrEnum):
    LENGTH = auto()
    CHARACTERS = auto()  # a question, a second line, a link, markup or a currency sign
    FORBIDDEN_NAME = auto()
    PROMISE = auto()
    NOT_SUPPLIED = auto()
    WRONG_SITUATION = auto()
    INCOMPLETE = auto()


_WORD = re.compile(r"[^\W_]+")
# A full stop that ends no sentence, or a slash beside a letter, is how links are made.
_ODD = re.compile(r"[^\w ,.!:;&'’()/–—-]|_|\.\w|[^\d]/|/[^\d]")
_SENTENCE_END = re.compile(r"[.!]+(?: |$)")
_CLAUSE_END = re.compile(r"[,.!?:;–—\n]| mas | porem ")

_FORBIDDEN = re.compile(r"agent\W*force|sales\W*force|\bs\W?d\W?rs?\b")
_PROMISE = any_of(WRITING["promises"])
_NEGATION = any_of(EVIDENCE["negations"])
_FIND = any_of(WRITING["finding"])
_MISS = any_of(WRITING["missing"])
_NOT_FOUND = re.compile(rf"\bnao (?:\w+ )?{_FIND.pattern}")
_WISH = any_of(WRITING["wanting"])


def _singular(word: str) -> str:
    return re.sub(r"(?<=..)(?:oes|ao)$|(?<=...)s$", "", fold(word))


def _keys(*texts: str) -> set[str]:
    return {_singular(word) for text in texts for word in _WORD.findall(text)}


_LINKS = _keys(WRITING["links"])
_NEUTRAL = _LINKS | _keys(WRITING["neutral"])
_REPLY = _NEUTRAL | _keys(WRITING["reply"], WRITING["finding"], WRITING["missing"])
_SUMMARY = _NEUTRAL | _keys(WRITING["summary"], WRITING["wanting"])
_IF_SAID = _keys(WRITING["if_said"])


def reply_fault(text: str, supplied: Supplied) -> Fault | None:
    results = supplied.results
    names = [name for product in results for name in (product.name, product.destination)]
    phrases = [*names, supplied.brand, *spell_count(len(results), "results")]
    kinds = _keys(*(product.type for product in results))
    if fault := _form_fault(text, LONGEST_REPLY, MOST_SENTENCES["reply"], names):
        return fault
    rest = _without(text, [*phrases, supplied.product, *supplied.places, *supplied.figures])
    if not _all_allowed(rest, _REPLY | kinds, supplied):
        return Fault.NOT_SUPPLIED
    said = fold(rest)
    if supplied.found:
        fits = _FIND.search(said) and not _MISS.search(said)
    else:
        fits = _NOT_FOUND.search(said) and not _claims_a_find(said)
    return None if fits else Fault.WRONG_SITUATION


def summary_fault(text: str, supplied: Supplied) -> Fault | None:
    if fault := _form_fault(text, LONGEST_SUMMARY, MOST_SENTENCES["summary"], ()):
        return fault
    rest = _without(text, [supplied.product, *supplied.places, *supplied.figures])
    if not _all_allowed(rest, _SUMMARY, supplied):
        return Fault.NOT_SUPPLIED
    # It replaces the template's summary, so it must say no less about the wish.
    needed = _keys(supplied.product, *supplied.places) - _LINKS
    return None if _WISH.search(fold(text)) and needed <= _keys(text) else Fault.INCOMPLETE


def _form_fault(text: str, longest: int, sentences: int, names: Iterable[str]) -> Fault | None:
    """`names` are the catalogue's own, and may hold what the model may not write."""
    if not 0 < len(text) <= longest:
        return Fault.LENGTH
    if _FORBIDDEN.search(fold(text)):
        return Fault.FORBIDDEN_NAME
    own = _without(text, names)
    if _ODD.search(own):
        return Fault.CHARACTERS
    if _PROMISE.search(fold(own)):
        return Fault.PROMISE
    return Fault.LENGTH if len(_SENTENCE_END.findall(own)) > sentences else None


def _without(text: str, phrases: Iterable[str]) -> str:
    """The text with a linking word in place of each supplied phrase."""
    for phrase in sorted({fold(phrase) for phrase in phrases if phrase}, key=len, reverse=True):
        matches = re.finditer(rf"(?<![\w/]){re.escape(phrase)}(?![\w/])", fold(text))
        for match in reversed(list(matches)):
            text = f"{text[: match.start()]}o{text[match.end() :]}"
    return text


def _all_allowed(rest: str, vocabulary: set[str], supplied: Supplied) -> bool:
    product = {key for key in _keys(supplied.product) if key.isalpha()}
    allowed = vocabulary | product | (_IF_SAID & _affirmed(supplied.message))
    for sentence in _SENTENCE_END.split(rest):
        for position, word in enumerate(_WORD.findall(sentence)):
            # Capitals make a proper name out of harmless words: "Boa Viagem".
            if _singular(word) not in allowed or not (position == 0 or word.islower()):
                return False
    return True


def _affirmed(message: str) -> set[str]:
    clauses = _CLAUSE_END.split(fold(message))
    return _keys(*(clause for clause in clauses if not _NEGATION.search(clause)))


def _claims_a_find(said: str) -> bool:
    clauses = _CLAUSE_END.split(_NOT_FOUND.sub("", said))
    return any(_FIND.search(clause) for clause in clauses)
