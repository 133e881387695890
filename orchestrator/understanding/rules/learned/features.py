"""What the learned reader sees of a message. Any change here needs `make train`."""

from enum import StrEnum, auto
from functools import lru_cache

from orchestrator.understanding.rules.draft import IDENTITY_ASKS
from orchestrator.understanding.rules.message import BREAKS, Message
from orchestrator.understanding.rules.money import CURRENCIES
from orchestrator.understanding.rules.names import TRADE_WORDS
from orchestrator.understanding.rules.party import PEOPLE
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
_EDGE = ("|", "|", "|")


def context_of(request: Understand) -> Context:
    asked = (context for context, asks in ASKS.items() if not asks.isdisjoint(request.asks))
    return next(asked, Context.CARDS if request.shown or request.chosen else Context.START)


@lru_cache(maxsize=20_000)
def _class_of(word: str, plain: str) -> str:
    """The kind of word, which stands for it where the examples do not hold the word itself."""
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
        self._shapes = [
            "="
            if even
            else "^"
            if message.word(at - 1) in ".?"
            else "Aa"[not message.capitalised(at)]
            for at in range(len(self.words))
        ]

    def of_words(self) -> list[list[str]]:
        """For telling where parts begin, and which words hold values."""
        words, classes, listed, shapes = (
            (*_EDGE, *row, *_EDGE)
            for row in (self.words, self._classes, self._listed, self._shapes)
        )
        context, rows = self._context, []
        clauses = self._clauses()
        for at in range(3, len(words) - 3):
            w0, w1, w2, v1, v2 = (
                words[at],
                words[at - 1],
                words[at - 2],
                words[at + 1],
                words[at + 2],
            )
            c0, c1, c2, d1, d2 = (classes[at + step] for step in (0, -1, -2, 1, 2))
            rows.append([
                f"x{context}", f"a{w0}", f"b{w1}", f"c{w2}", f"d{v1}", f"e{v2}", f"f{words[at - 3]}",
                f"g{w1} {w0}", f"h{w0} {v1}", f"i{w2} {w1}", f"j{v1} {v2}",
                f"k{c0}", f"l{c1} {c0}", f"m{c0} {d1}", f"n{c2} {c1} {c0}", f"o{c0} {d1} {d2}",
                f"p{w1} {c0}", f"q{c1} {w0}", f"r{w0} {d1}", f"s{c0} {v1}",
                f"t{listed[at]}", f"u{w1} {listed[at]}", f"v{listed[at - 1]} {listed[at]} {c0}",
                f"w{w0} {listed[at + 1]}", f"y{shapes[at - 1]}{shapes[at]}{shapes[at + 1]}{c0}",
                f"z{context} {c0} {listed[at]}", f"A{w0[:4]}", f"B{w0[-3:]}",
                f"C{context} {clauses[at - 3]} {c0}", f"D{context} {w0}", f"E{shapes[at - 1]}{shapes[at]}",
                f"F{shapes[at]}{shapes[at + 1]}", f"G{c1}", f"H{d1}", f"I{w2} {w1} {shapes[at]}",
            ])  # fmt: skip
        return rows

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
        context, asks = self._context, "?" in self.words[start:end]
        kept = [at for at in range(start, end) if self.words[at] not in ",."] or range(start, end)
        classes = [self._classes[at] for at in kept]
        listed = [self._listed[at] for at in kept]
        # A name says nothing by itself, and the examples cannot hold them all.
        words = [
            name[:-1] if name[-1] in "1BI" and kind in "uFS" else "name" if kind in "FS" else word
            for word, kind, name in zip(
                (self.words[at] for at in kept), classes, listed, strict=True
            )
        ]
        kinds = [
            word if kind[0] in "fk" or kind == "denial" else kind
            for word, kind in zip(words, classes, strict=True)
        ]
        # A denial turns the next few words round, so they count as other words.
        denied = [
            any(kind == "denial" for kind in classes[max(0, at - 4) : at])
            for at in range(len(words))
        ]
        turned = [
            f"~{word}" if no and kind not in SUBJECTS.values() else word
            for word, kind, no in zip(words, classes, denied, strict=True)
        ]
        denies = "denial" in classes
        row, stems = ("|", *words, "|"), ("|", *(word[:5] for word in kinds), "|")
        size = min(len(words), 6) if len(words) < 10 else 10
        outline = sorted({kind for kind in classes if kind in SUBJECTS.values()})
        features = {
            f"x{context}", f"n{context} {size}", f"?{asks}", f"?{context} {asks}", f"={' '.join(words)}",
            f"p{context} {start > 0} {end < len(self.words)}", f"o{context} {' '.join(outline)}",
            f"f{words[0]} {asks}", f"c{context} {' '.join(classes[:4])}",
            *(f"w{word}" for word in turned),
            *(f"d{denies:d}{word[:5]}" for word in words),
            *(f"y{context} {word[:6]}" for word in turned),
            *(f"k{kind}" for kind in (*classes, *listed)),
            *(f"z{context} {kind}" for kind in (*classes, *listed)),
            *(f"b{row[at]} {row[at + 1]}" for at in range(len(row) - 1)),
            *(f"s{stems[at]} {stems[at + 1]}" for at in range(len(row) - 1)),
            *(f"j{stems[at]} {stems[at + 2]}" for at in range(len(row) - 2)),
            *(f"t{stems[at]} {stems[at + 1]} {stems[at + 2]}" for at in range(len(row) - 2)),
            *(piece for word in turned for piece in _letters(word)),
        }  # fmt: skip
        return sorted(features)
