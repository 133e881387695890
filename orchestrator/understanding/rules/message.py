"""A message as a row of words that rules take, so that nothing is read twice.

Words are folded and respelt, numbers in words become digits, and punctuation is a word of its own:
"Ñ, somos três!" is `nao , somos 3 .`. A word that has been taken shows as underscores.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from orchestrator.text import fold
from orchestrator.understanding.rules.numbers import NUMBER_WORDS, leading_number
from orchestrator.understanding.rules.spelling import KNOWN, LONGEST_WORD, respell
from orchestrator.understanding.rules.vocabulary import FILLER, FIRST_NAMES, phrase, table

IDENTIFIER = "\0"  # stands in the text for an e-mail, phone or code that was read before the words
BREAKS = frozenset(",.?:-/#")
_TOKEN = re.compile(
    r"(?P<word>(?<![^\W\d])(?:[pcs]/(?![^\W\d]\b)|r\$|us ?\$|u\$s?)|[^\W\d_]+(?:['’][^\W\d_]+)?)"
    r"|(?P<digits>[0-9]{1,3}(?:\.[0-9]{3}){1,3}(?![0-9])(?:,[0-9]{2})?"
    r"|[0-9]{1,9},[0-9]{2}(?![0-9/]| ?(?:de|ad|cr|pe|pa|an|e )|,[0-9])"
    r"|[0-9]{1,3}[.,][0-9](?= ?(?:mil|k)\b)|[0-9]{1,15})"
    r"|(?P<slash>(?<=[0-9])\.(?=[0-9])|[/\\])"
    r"|(?P<mark>\0+|(?<![^\W\d])-|-(?![^\W\d])|[^\w\s'’\"“”*\ufe0f\u200d-]|\n)"
)
_MARKS = {
    mark: word for word, marks in table("words")["marks"].items() for mark in marks.split()
} | {IDENTIFIER: "#", "\n": "."}
_ABBREVIATIONS = frozenset(table("words")["abbreviations"].split())
_CONTEXT_WORDS = 7


class Span(NamedTuple):
    start: int
    end: int


class Hit(NamedTuple):
    start: int
    end: int
    match: re.Match[str]


class Message:
    def __init__(self, text: str) -> None:
        """`text` is in NFC and has no loose accents, so that folding keeps its length."""
        self.text = text
        self.words: list[str] = []
        self.plain: list[str] = []  # folded, but not respelt
        self._places: list[tuple[int, int]] = []
        self._split()
        if not NUMBER_WORDS.isdisjoint(self.words):
            self._join_numbers()
        self.vocabulary = frozenset(self.words)
        self.whole = f" {' '.join(self.words)} "
        self._offsets = list(accumulate([len(word) + 1 for word in self.words], initial=0))
        self._left = self.words.copy()
        self._line: str | None = self.whole

    def _split(self) -> None:
        for token in _TOKEN.finditer(fold(self.text)):
            word = plain = token[0]
            if token.lastgroup == "word":
                word = respell(plain) if len(plain) <= LONGEST_WORD else plain
            elif token.lastgroup == "slash":
                word = "/"
            elif token.lastgroup == "mark":
                word = _MARKS.get(plain[0], ",")
                if plain == "." and self._ends_in_an_abbreviation():
                    continue
            self.words.append(word)
            self.plain.append(plain)
            self._places.append(token.span())

    def _ends_in_an_abbreviation(self) -> bool:
        last = self.plain[-1] if self.plain else ""
        initial = len(last) == 1 and last.isalpha() and len(self.plain) > 1
        # "n." is "não" or "número", unless it follows what may be a name.
        named = initial and self.words[-2].isalpha() and self.words[-2] not in KNOWN
        named = named or (initial and self.plain[-2] in FIRST_NAMES)
        return last in _ABBREVIATIONS or named or (initial and last not in "noh")

    def _join_numbers(self) -> None:
        words, plain, places = self.words, self.plain, self._places
        self.words, self.plain, self._places = [], [], []
        at = 0
        while at < len(words):
            december = words[at] == "dez" and at > 0 and _follows_a_day(self.words)
            is_number = words[at] in NUMBER_WORDS and not december
            found = leading_number(words, at) if is_number else None
            word, end = found or (words[at], at + 1)
            self.words.append(str(word))
            self.plain.append(" ".join(plain[at:end]))
            self._places.append((places[at][0], places[end - 1][1]))
            at = end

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
        text = self.text[self._places[start][0] : self._places[end - 1][1]]
        return " ".join(text.replace(IDENTIFIER, " ").split())

    def capitalised(self, at: int) -> bool:
        return self.text[self._places[at][0]].isupper()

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

    def runs(self) -> Iterator[Span]:
        """The stretches of free words between punctuation and taken words."""
        start = 0
        for at, word in enumerate((*self._left, ".")):
            if word in BREAKS or word[0] == "_":
                if at > start:
                    yield Span(start, at)
                start = at + 1

    def stands_alone(self, start: int, end: int) -> bool:
        return not self.is_word(start - 1) and not self.is_word(end)

    def trim(self, start: int, end: int) -> Span:
        """Without filler at either end."""
        while start < end and self.words[start] in FILLER:
            start += 1
        while start < end and self.words[end - 1] in FILLER:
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
