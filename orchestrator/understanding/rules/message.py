"""A message as a row of words that rules take, so that nothing is read twice.

Words are folded and respelt, numbers in words become digits, and punctuation is a word of its own:
"Ñ, somos três!" is `nao , somos 3 .`. A word that has been taken shows as underscores.
"""

import re
from bisect import bisect_left
from collections.abc import Collection, Sequence
from copy import copy
from itertools import accumulate, islice
from typing import NamedTuple

from orchestrator.text import fold
from orchestrator.understanding.rules.contact import IDENTIFIER, Identifier
from orchestrator.understanding.rules.numbers import NUMBER_WORDS, leading_number
from orchestrator.understanding.rules.spelling import KNOWN, LONGEST_WORD, respell
from orchestrator.understanding.rules.vocabulary import FILLER, FIRST_NAMES, phrase, table

BREAKS = frozenset(",.?:-/#")
_TOKEN = re.compile(
    r"(?P<word>(?<![^\W\d])(?:[pcs]/(?![^\W\d]\b)|r\$|us ?\$|u\$s?)|[^\W\d_]+(?:['’][^\W\d_]+)?)"
    r"|(?P<digits>[0-9]{1,3}(?:\.[0-9]{3}){1,3}(?![0-9])(?:,[0-9]{2})?"
    r"|[0-9]{1,9},[0-9]{2}(?![0-9/]| ?(?:de|ad|cr|pe|pa|an|e )|,[0-9])"
    r"|[0-9]{1,3}[.,][0-9](?= ?(?:milh|(?:mil|mi|k)\b))|[0-9]{1,15})"
    r"|(?P<slash>(?<=[0-9])\.(?=[0-9])|[/\\])"
    r"|(?P<mark>\0+|(?<![^\W\d])-|-(?![^\W\d])|[^\w\s'’\"“”*\ufe0f\u200d-]|\n)"
)
_MARKS = {
    mark: word for word, marks in table("words")["marks"].items() for mark in marks.split()
} | {IDENTIFIER: "#", "\n": "."}
_ABBREVIATIONS = frozenset(table("words")["abbreviations"].split())
_CONTEXT_WORDS = 7
# Of a longer message, these many words are read at each end, where people put what they want.
_FIRST_WORDS, _LAST_WORDS = 100, 40


class Span(NamedTuple):
    start: int
    end: int


class Hit(NamedTuple):
    start: int
    end: int
    match: re.Match[str]


class Message:
    def __init__(self, text: str, identifiers: Sequence[Identifier] = ()) -> None:
        """`text` keeps its length when folded, and has its `identifiers` blanked out."""
        self.text = text
        self.identifiers = identifiers
        self.words: list[str] = []
        self.plain: list[str] = []  # folded, but not respelt
        self.places: list[tuple[int, int]] = []  # in the text
        self._split()
        if not NUMBER_WORDS.isdisjoint(self.words):
            self._join_numbers()
        self.vocabulary = frozenset(self.words)
        self.whole = f" {' '.join(self.words)} "
        self._offsets = list(accumulate([len(word) + 1 for word in self.words], initial=0))
        self._left = self.words.copy()
        self._line: str | None = self.whole

    def _split(self) -> None:
        folded, most = fold(self.text), _FIRST_WORDS + _LAST_WORDS
        tokens = list(islice(_TOKEN.finditer(folded), most + 1))
        self.is_cut = len(tokens) > most
        if self.is_cut:
            tail = max(tokens[_FIRST_WORDS].start(), len(folded) - 10 * _LAST_WORDS)
            tokens[_FIRST_WORDS:] = list(_TOKEN.finditer(folded, tail))[1:][-_LAST_WORDS:]
        for token in tokens:
            word = plain = token[0]
            if token.lastgroup == "word":
                word = respell(plain) if len(plain) <= LONGEST_WORD else plain
            elif token.lastgroup == "slash":
                word = "/"
            elif token.lastgroup == "mark":
                word = _MARKS.get(plain[0], ",")
                if plain == "." and self._ends_in_an_abbreviation():
                    if len(self.plain[-1]) == 1:  # an initial, not the shorthand for a word
                        self.words[-1] = self.plain[-1]
                    continue
            self.words.append(word)
            self.plain.append(plain)
            self.places.append(token.span())

    def _ends_in_an_abbreviation(self) -> bool:
        last = self.plain[-1] if self.plain else ""
        initial = len(last) == 1 and last.isalpha() and len(self.plain) > 1
        # "n." is "não" or "número", unless it follows what may be a name.
        named = initial and self.words[-2].isalpha() and self.words[-2] not in KNOWN
        named = named or (initial and self.plain[-2] in FIRST_NAMES)
        return last in _ABBREVIATIONS or named or (initial and last not in "noh")

    def _join_numbers(self) -> None:
        words, plain, places = self.words, self.plain, self.places
        self.words, self.plain, self.places = [], [], []
        at = 0
        while at < len(words):
            december = words[at] == "dez" and at > 0 and _follows_a_day(self.words)
            is_number = words[at] in NUMBER_WORDS and not december
            found = leading_number(words, at) if is_number else None
            word, end = found or (words[at], at + 1)
            self.words.append(str(word))
            self.plain.append(" ".join(plain[at:end]))
            self.places.append((places[at][0], places[end - 1][1]))
            at = end

    def afresh(self) -> "Message":
        """The same words, with none taken."""
        message = copy(self)
        message._left, message._line = self.words.copy(), self.whole
        return message

    def covering(self, start: int, end: int) -> Span:
        """The words that lie, wholly or in part, between two places in the text."""
        first = bisect_left(self.places, start + 1, key=lambda place: place[1])
        return Span(first, bisect_left(self.places, end, key=lambda place: place[0]))

    @property
    def line(self) -> str:
        """The words that are left."""
        if self._line is None:
            self._line = f" {' '.join(self._left)} "
        return self._line

    def word(self, at: int) -> str:
        """Beyond either end, a full stop."""
        return self.words[at] if 0 <= at < len(self.words) else "."

    def typed(self, start: int, end: int) -> str:
        """The customer's own spelling of these words."""
        text = self.text[self.places[start][0] : self.places[end - 1][1]]
        return " ".join(text.replace(IDENTIFIER, " ").split())

    def capitalised(self, at: int) -> bool:
        return self.text[self.places[at][0]].isupper()

    def is_free(self, at: int) -> bool:
        return 0 <= at < len(self._left) and self._left[at][0] != "_"

    def is_word(self, at: int) -> bool:
        """Free, and not punctuation."""
        return self.is_free(at) and self.words[at] not in BREAKS

    def take(self, start: int, end: int) -> None:
        for at in range(start, end):
            self._left[at] = "_" * len(self._left[at])
        self._line = None

    def find(self, name: str, *, taken_too: bool = False) -> list[Hit]:
        line = self.whole if taken_too else self.line
        return [self._hit(match) for match in phrase(name).finditer(line)]

    def take_all(self, name: str) -> list[Hit]:
        hits = self.find(name)
        for hit in hits:
            self.take(hit.start, hit.end)
        return hits

    def says(self, name: str) -> bool:
        """Whether the phrase is anywhere in the message, taken or not."""
        return phrase(name).search(self.whole) is not None

    def at(self, start: int, name: str) -> Hit | None:
        """The phrase, taken or not, if it begins at `start`."""
        match = phrase(name).match(self.whole, self._offsets[start])
        return self._hit(match) if match else None

    def before(self, end: int, name: str) -> Hit | None:
        """The phrase, taken or not, if it ends just before `end`."""
        first = self._offsets[max(0, end - _CONTEXT_WORDS)]
        match = phrase(name, "$").search(self.whole, first, self._offsets[end])
        return self._hit(match) if match else None

    def within(self, start: int, end: int, name: str) -> Hit | None:
        match = phrase(name).search(self.whole, self._offsets[start], self._offsets[end] + 1)
        return self._hit(match) if match else None

    def _hit(self, match: re.Match[str]) -> Hit:
        offsets = self._offsets
        return Hit(bisect_left(offsets, match.start()), bisect_left(offsets, match.end()), match)

    def stands_alone(self, start: int, end: int) -> bool:
        return not self.is_word(start - 1) and not self.is_word(end)

    def trim(self, start: int, end: int, words: Collection[str] = FILLER) -> Span:
        """Without punctuation, or these words, at either end."""
        while start < end and (self.words[start] in words or self.words[start] in BREAKS):
            start += 1
        while start < end and (self.words[end - 1] in words or self.words[end - 1] in BREAKS):
            end -= 1
        return Span(start, end)

    def unread(self) -> list[int]:
        return [
            at for at, word in enumerate(self._left) if word not in FILLER and word[0].isalnum()
        ]


def _follows_a_day(words: list[str]) -> bool:
    """Tells "31 de dez", which is December, from "grupo de dez"."""
    before = words[-2:-1] if words[-1] in ("de", "/", "-") else words[-1:]
    return any(word.isdigit() or word in ("primeiro", "o") for word in before)
