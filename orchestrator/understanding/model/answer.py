"""What the model may answer when asked to read a message, and where in it those words are."""

import re
from collections.abc import Iterable

from pydantic import BaseModel, Field

from orchestrator.text import fold
from orchestrator.understanding.model.prompt import record
from orchestrator.understanding.parts import Act, Mark, Marked, Part
from orchestrator.understanding.rules.contact import IDENTIFIER
from orchestrator.understanding.rules.message import Message, Span

_MOST = 24
_TEXT = {"type": "string"}
_WORD = re.compile(r"\[\w+\]|[^\W_]+|[^\w\s]")


def _choice(names: Iterable[str]) -> dict[str, object]:
    return {"type": "string", "enum": list(map(str, names))}


_VALUES = {"type": "array", "items": record(mark=_choice(Mark), words=_TEXT, means=_TEXT)}
_PARTS = {"type": "array", "items": record(act=_choice(Act), words=_TEXT, values=_VALUES)}
SCHEMA = record(parts=_PARTS, summary=_TEXT)
_IDS = {"type": "array", "items": _TEXT}
SHOP_SCHEMA = record(
    parts=_PARTS, summary=_TEXT, products=_IDS, topic=_TEXT, faq=_TEXT, conditions=_TEXT
)


class Value(BaseModel):
    mark: Mark
    words: str
    means: str = ""


class Said(BaseModel):
    act: Act
    words: str
    values: list[Value] = Field([], max_length=_MOST)


class Answer(BaseModel):
    parts: list[Said] = Field([], max_length=_MOST)
    summary: str = ""
    products: list[str] = Field([], max_length=2 * _MOST)
    topic: str = ""
    faq: str = ""
    conditions: str = Field("", max_length=300)


class NotInMessage(Exception):
    """The model quoted words that the customer did not write."""


class Quotable:
    """The message as the model sees it: `text` has "[email]" and the like for each identifier."""

    def __init__(self, message: Message) -> None:
        kinds = {
            message.covering(start, end).start: slot
            for slot, _, start, end, _ in message.identifiers
        }
        self._size = len(message.words)
        self._words: list[str] = []  # as a quote is split
        self._owners: list[int] = []  # for each, the message's word
        self.text, after = "", 0
        for at, (start, end) in enumerate(message.places):
            typed, gap = message.text[start:end], message.text[after:start]
            typed = f"[{kinds.get(at, 'code')}]" if IDENTIFIER in typed else typed
            self.text += (gap if len(gap) <= 3 else " ") + typed[:60]
            words = self._split(typed[:60])
            self._words += words
            self._owners += [at] * len(words)
            after = end

    def parts(self, answer: Answer) -> list[Part]:
        """Raises NotInMessage: a model that invents one thing is not believed in the rest."""
        spans, after = [], 0
        for said in answer.parts:
            span = self._find(said.words, after, self._size)
            spans.append(span)
            after = span.end
        parts = []
        for said, (start, end) in zip(answer.parts, spans, strict=True):
            marks, after = [], start
            for value in said.values:
                span = self._find(value.words, start, end, after)
                marks.append(Marked(value.mark, *span, means=value.means))
                after = span.end
            marks.sort(key=lambda marked: marked.start)
            parts.append(Part(start, end, said.act, {said.act: 1.0}, tuple(marks)))
        return parts

    def _split(self, text: str) -> list[str]:
        """Without punctuation, unless there is nothing else."""
        words = _WORD.findall(fold(text))
        return [word for word in words if word[-1].isalnum() or len(word) > 1] or words[:1]

    def _find(self, quote: str, start: int, end: int, preferred: int = 0) -> Span:
        wanted = self._split(quote)
        solid = bool(wanted) and (wanted[0][-1].isalnum() or len(wanted[0]) > 1)
        row = [
            (word, at)
            for word, at in zip(self._words, self._owners, strict=True)
            if start <= at < end and (word[-1].isalnum() or len(word) > 1 or not solid)
        ]
        found = [
            Span(row[at][1], row[at + len(wanted) - 1][1] + 1)
            for at in range(len(row) - len(wanted) + 1)
            if wanted and [word for word, _ in row[at : at + len(wanted)]] == wanted
        ]
        if not found:
            raise NotInMessage
        return next((span for span in found if span.start >= preferred), found[0])
