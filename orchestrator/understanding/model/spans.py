"""Finding a model's quotation in the customer's message."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from orchestrator.text import fold

# An e-mail, a date or an amount is one word, so that no quotation can take a piece of it.
_WORD = re.compile(r"\w+(?:(?:[@./'’+:-]|(?<=\d),(?=\d))\w+)*")
_BREAK = re.compile(r"[,.;!?\n]")
_CONTRAST = ("mas", "porem")


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    folded: str
    start: int
    clause: int
    unread: bool  # no rule accounted for it
    opens_sentence: bool


@dataclass(frozen=True, slots=True)
class Span:
    """Whole words of the message, with the rest of their clause."""

    text: str  # as the customer typed it, not as the model copied it
    before: tuple[Word, ...]
    words: tuple[Word, ...]
    after: tuple[Word, ...]

    @property
    def clause(self) -> tuple[Word, ...]:
        return (*self.before, *self.words, *self.after)

    @property
    def has_unread(self) -> bool:
        return any(word.unread for word in self.words)

    def overlaps(self, other: "Span") -> bool:
        return not set(self.words).isdisjoint(other.words)


def folded(words: Iterable[Word]) -> str:
    return " ".join(word.folded for word in words)


class Quotable:
    """A message, split into the words that a model may quote."""

    def __init__(self, text: str, unread: Iterable[str]) -> None:
        self.text = unicodedata.normalize("NFC", text)
        left = set(re.findall(r"\w+", fold(" ".join(unread))))
        words = []
        clause = end = 0
        for match in _WORD.finditer(self.text):
            gap, plain = self.text[end : match.start()], fold(match[0])
            clause += bool(_BREAK.search(gap)) or plain in _CONTRAST
            is_unread = not left.isdisjoint(re.findall(r"\w+", plain))
            opens = end == 0 or any(mark in gap for mark in ".!?\n")
            words.append(Word(match[0], plain, match.start(), clause, is_unread, opens))
            end = match.end()
        self.words = tuple(words)

    def find(self, quotation: str) -> Span | None:
        """Case, accents and the punctuation between words need not match."""
        wanted = _WORD.findall(fold(quotation))
        plain = [word.folded for word in self.words]
        for first in range(len(plain) if wanted else 0):
            if plain[first : first + len(wanted)] == wanted:
                return self._span(first, first + len(wanted))
        return None

    def typed(self, words: Sequence[Word]) -> str:
        return self.text[words[0].start : words[-1].start + len(words[-1].text)]

    def _span(self, first: int, stop: int) -> Span:
        head, tail = self.words[first], self.words[stop - 1]
        return Span(
            text=self.typed(self.words[first:stop]),
            before=tuple(word for word in self.words[:first] if word.clause == head.clause),
            words=self.words[first:stop],
            after=tuple(word for word in self.words[stop:] if word.clause == tail.clause),
        )
