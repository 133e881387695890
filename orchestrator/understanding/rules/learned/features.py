"""What the learned reader sees of a message. Any change here needs `make train`."""

import re
from enum import StrEnum, auto
from functools import lru_cache
from itertools import pairwise, repeat

from orchestrator.understanding.rules.counting import PEOPLE
from orchestrator.understanding.rules.draft import IDENTITY_ASKS
from orchestrator.understanding.rules.message import BREAKS, Message
from orchestrator.understanding.rules.money import CURRENCIES
from orchestrator.understanding.rules.names import TRADE_WORDS
from orchestrator.understanding.rules.periods import MONTH_WORDS
from orchestrator.understanding.rules.places import listed_names
from orchestrator.understanding.rules.spelling import KNOWN
from orchestrator.understanding.rules.vocabulary import (
    FILLER,
    FIRST_NAMES,
    SUBJECTS,
    SURNAMES,
    THINGS,
    VAGUE,
    word_set,
)
from states.effects import Understand
from states.slots import Ask


class Context(StrEnum):
    """What Trip had just said."""

    START = auto()
    CARDS = auto()
    OFFER = auto()
    ACCOUNT = auto()
    TYPE = auto()
    IDENTITY = auto()
    TRIP = auto()
    BOOKINGS = auto()
    CONFIRM = auto()


ASKS = {
    Context.OFFER: {Ask.ACCEPT_OFFER},
    Context.CONFIRM: {Ask.CONFIRM},
    Context.ACCOUNT: {Ask.HAS_ACCOUNT},
    Context.TYPE: {Ask.ACCOUNT_TYPE},
    Context.IDENTITY: IDENTITY_ASKS,
    Context.TRIP: {Ask.DESTINATION, Ask.START_DATE, Ask.TRAVELLERS},
    Context.BOOKINGS: {Ask.FLIGHTS_BOUGHT, Ask.LODGING_BOOKED},
}
_CLASSES = (
    dict.fromkeys(VAGUE, "vague")
    | dict.fromkeys(THINGS, "thing")
    | dict.fromkeys(TRADE_WORDS - VAGUE, "trade")
    | dict.fromkeys(CURRENCIES, "currency")
    | dict.fromkeys(MONTH_WORDS, "month")
    | dict.fromkeys(word_set("weekdays") - FILLER, "weekday")
    | PEOPLE
    | SUBJECTS
)
_SUBJECT_KINDS = frozenset(SUBJECTS.values())
_REACH = 3
# Each feature of a word joins a few of its columns, or of its neighbours' ("word-1").
_WORD_FEATURES = """
asked, word, word-1, word-2, word-3, word+1, word+2, head, tail, kind, kind-1, kind+1, listed,
word-1 word, word word+1, word-2 word-1, word+1 word+2, word-1 kind, kind word+1,
kind-1 word, word kind+1, kind-1 kind, kind kind+1, kind-2 kind-1 kind, kind kind+1 kind+2,
word-1 listed, listed-1 listed kind, word listed+1,
case-1 case, case case+1, case-1 case case+1 kind, word-2 word-1 case,
asked word, asked kind listed, asked clause kind
"""
_WORD_CELLS = [
    (
        str(number),
        [(name, _REACH + int(step or 0)) for name, step in re.findall(r"(\w+)([-+]\d)?", each)],
    )
    for number, each in enumerate(_WORD_FEATURES.split(","))
]


def context_of(request: Understand) -> Context:
    asked = (context for context, asks in ASKS.items() if not asks.isdisjoint(request.asks))
    return next(asked, Context.CARDS if request.shown or request.chosen else Context.START)


@lru_cache(maxsize=20_000)
def _class_of(word: str, plain: str) -> str:
    """The kind of word, which stands for it where the examples do not hold the word itself.

    Beside the classes above: f for filler, k for known, u for unknown; F and S for a first name
    and a surname.
    """
    if word[0].isdigit():
        return f"n{min(len(word), 4)}"
    if word in BREAKS:
        return word
    names = "F" * (plain in FIRST_NAMES) + "S" * (plain in SURNAMES)
    return (_CLASSES.get(word) or ("f" if word in FILLER else "k" * (word in KNOWN))) + names or "u"


@lru_cache(maxsize=20_000)
def _letters(word: str) -> tuple[str, ...]:
    padded = f"<{word}>"
    return tuple(f"g{'~' * (word[0] == '~')}{padded[at : at + 4]}" for at in range(len(padded) - 3))


class Features:
    def __init__(self, message: Message, context: Context) -> None:
        self._context = context
        self.words = [word if not word[0].isdigit() else "0" for word in message.words]
        self._classes = list(map(_class_of, message.words, message.plain))
        for slot, _, start, end, _ in message.identifiers:
            for at in range(*message.covering(start, end)):
                self.words[at] = self._classes[at] = f"#{slot}"
        self._listed = ["-"] * len(self.words)
        for (start, end), kind in listed_names(message.plain):
            everyday = end - start == 1 and message.words[start] in KNOWN
            for at in range(start, end):
                position = "1" if end - start == 1 else "B" if at == start else "I"
                self._listed[at] = f"{kind}{position}{'k' * everyday}"
        even = message.text.isupper() or message.text[1:].islower()
        self._cases = [
            "="
            if even
            else "^"
            if message.word(at - 1) in ".?"
            else "Aa"[not message.capitalised(at)]
            for at in range(len(self.words))
        ]

    def of_words(self) -> list[tuple[str, ...]]:
        """For telling where parts begin, and which words hold values."""
        size, edge = len(self.words), ["|"] * _REACH
        columns = {
            "asked": [self._context.value] * size,
            "word": self.words,
            "head": [word[:4] for word in self.words],
            "tail": [word[-3:] for word in self.words],
            "kind": self._classes,
            "listed": self._listed,
            "case": self._cases,
            "clause": self._clauses(),
        }
        padded = {name: [*edge, *column, *edge] for name, column in columns.items()}
        features = (
            map(" ".join, zip(repeat(label), *(padded[name][at : at + size] for name, at in cells)))
            for label, cells in _WORD_CELLS
        )
        return list(zip(*features, strict=True))

    def _clauses(self) -> list[str]:
        """For each word, its clause in brief: whether any word is everyday, and how it ends."""
        clauses: list[str] = []
        start = 0
        for at, word in enumerate((*self.words, ".")):
            if word[0] in ",.?#":
                kinds = self._classes[start:at]
                everyday = sum(kind[-1] not in "FSu" for kind in kinds)
                brief = f"{min(everyday, 3)}{min(len(kinds), 3)}{'?' * (word == '?')}"
                clauses += [brief] * (at + 1 - start)
                start = at + 1
        return clauses

    def of_part(self, start: int, end: int) -> list[str]:
        """For telling what these words do."""
        asked, is_a_question = self._context, "?" in self.words[start:end]
        kept = [at for at in range(start, end) if self.words[at] not in ",."] or range(start, end)
        kinds = [self._classes[at] for at in kept]
        words = [self._unnamed(at) for at in kept]
        turned = _turned_by_denials(words, kinds)
        listed = [self._listed[at] for at in kept]
        row = ("|", *words, "|")
        # Common words stay, and the rest give way to their kind: the shape of the sentence.
        frame = ["|", *map(_in_outline, words, kinds), "|"]
        subjects = " ".join(sorted(_SUBJECT_KINDS.intersection(kinds)))
        size = min(len(words), 6) if len(words) < 10 else 10
        features = {
            f"asked {asked}",
            f"size {asked} {size}",
            f"question {is_a_question}",
            f"question {asked} {is_a_question}",
            f"= {' '.join(words)}",
            f"place {asked} {start > 0} {end < len(self.words)}",
            f"subjects {asked} {subjects}",
            f"first {words[0]} {is_a_question}",
            f"opening {asked} {' '.join(kinds[:4])}",
            *(f"w {word}" for word in turned),
            *(f"w {asked} {word[:6]}" for word in turned),
            *(f"d {'denial' in kinds:d} {word[:5]}" for word in words),
            *(f"k {kind}" for kind in (*kinds, *listed)),
            *(f"k {asked} {kind}" for kind in (*kinds, *listed)),
            *(f"2 {first} {second}" for first, second in pairwise(row)),
            *(f"f {first} {second}" for first, second in pairwise(frame)),
            *(f"f {frame[at]} * {frame[at + 2]}" for at in range(len(words))),
            *(f"f {' '.join(frame[at : at + 3])}" for at in range(len(words))),
            *(piece for word in turned for piece in _letters(word)),
        }
        return sorted(features)

    def _unnamed(self, at: int) -> str:
        """A name says nothing by itself, and the examples cannot hold them all."""
        kind, listed = self._classes[at], self._listed[at]
        if kind in ("u", "F", "S", "FS") and listed != "-":
            return listed[:-1]
        return "name" if kind in ("F", "S", "FS") else self.words[at]


def _in_outline(word: str, kind: str) -> str:
    return (word if kind[0] in "fk" or kind == "denial" else kind)[:5]


def _turned_by_denials(words: list[str], kinds: list[str]) -> list[str]:
    """A denial turns the next few words round, so they count as other words."""
    return [
        f"~{word}"
        if "denial" in kinds[max(0, at - 4) : at] and kind not in _SUBJECT_KINDS
        else word
        for at, (word, kind) in enumerate(zip(words, kinds, strict=True))
    ]
