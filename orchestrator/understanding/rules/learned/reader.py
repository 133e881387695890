"""Cuts a message into parts, tells what each does, and marks the words that hold values."""

import json
import threading
from dataclasses import replace
from functools import cache
from itertools import pairwise
from math import prod
from pathlib import Path

from pycrfsuite import ItemSequence, Tagger

from orchestrator.understanding.parts import ASIDES, REQUESTS, Act, Mark, Marked, Part
from orchestrator.understanding.rules.answers import ANSWERS
from orchestrator.understanding.rules.learned.features import Context, Features, context_of
from orchestrator.understanding.rules.learned.purposes import (
    Classifier,
    purpose_features,
    reconsidered,
)
from orchestrator.understanding.rules.message import Message
from orchestrator.understanding.rules.vocabulary import SUBJECTS
from states.effects import Understand

WEIGHTS = Path(__file__).with_name("weights")
_LIGHT = (*ASIDES, Act.NOTE, Act.ADD, Act.REMOVE)
_WEIGHTY = (Act.PERSON, *REQUESTS)
_LOOKING_AROUND = (Context.START, Context.CARDS, Context.OFFER)
_FEWEST_FOR_A_PURPOSE = 3
_MOST_PARTS = 16
_MOST_TRIES = 4
_LONGEST_TO_CUT_AGAIN = 50


def exact_key(message: Message, start: int, end: int) -> str:
    """Empty for words that hold a number or an identifier, which are never a set answer."""
    words = [word for word in message.words[start:end] if word not in ",."]
    return " ".join(words) if all(word.isalpha() or word == "?" for word in words) else ""


class LearnedReader:
    """Linear models, whose votes are independent: `cuts`, `acts`, `marks` and `purposes`."""

    def __init__(self, folder: Path) -> None:
        self._cuts, self._acts, self._marks = Tagger(), Tagger(), Tagger()
        for name, tagger in (("cuts", self._cuts), ("acts", self._acts), ("marks", self._marks)):
            tagger.open(str(folder / f"{name}.crfsuite"))
        self._purposes = Classifier(folder / "purposes.crfsuite")
        self._known_acts = [(label, Act(label)) for label in self._acts.labels()]
        self._exact = {
            (context, words): Act(act)
            for context, table in json.loads((folder / "exact.json").read_bytes()).items()
            for act, answers in table.items()
            for words in answers.split("|")
        }
        self._in_use = threading.Lock()  # a tagger holds the sequence that it was last given

    def exact_act(self, message: Message, request: Understand, start: int, end: int) -> Act | None:
        return self._exact.get((context_of(request), exact_key(message, start, end)))

    def is_exact(self, message: Message, request: Understand) -> bool:
        return self.exact_act(message, request, 0, len(message.words)) is not None

    def parts(self, message: Message, request: Understand) -> list[Part]:
        parts, context = self._parts(message, request), context_of(request)
        short = sum(map(str.isalpha, message.words)) < _FEWEST_FOR_A_PURPOSE
        agrees = context is Context.OFFER and any(part.chance(Act.YES) > 0.5 for part in parts)
        if context not in _LOOKING_AROUND or short or agrees or self.is_exact(message, request):
            return parts
        features = purpose_features(message.words, has_cards=context is not Context.START)
        return reconsidered(parts, self._purposes.chances(features))

    def _parts(self, message: Message, request: Understand) -> list[Part]:
        size = len(message.words)
        if act := self.exact_act(message, request, 0, size):
            return [Part(0, size, act, {act: 1.0})]
        if not size:
            return []
        features = Features(message, context_of(request))
        words = ItemSequence(features.of_words())
        with self._in_use:
            marks = self._marked(words)
            inside = {at for marked in marks for at in range(marked.start + 1, marked.end)}
            cuts = [at for at, cut in enumerate(self._cuts.tag(words)) if cut == "B" and at]
            cuts = [at for at in cuts if at not in inside][: _MOST_PARTS - 1]
            parts = [self._part(features, *span, marks) for span in pairwise((0, *cuts, size))]
            if size > _LONGEST_TO_CUT_AGAIN:
                return parts
            parts = [piece for part in parts for piece in self._cut_again(features, part, marks)]
            parts = self._joined_again(features, parts, marks)
        return [
            replace(part, chances={part.act: 1.0})
            if self.exact_act(message, request, part.start, part.end) is part.act
            else part
            for part in parts
        ]

    def _joined_again(
        self, features: Features, parts: list[Part], marks: list[Marked]
    ) -> list[Part]:
        """One part, where a scrap that means little by itself is clear beside the next one."""
        joined = parts[:1]
        for part in parts[1:]:
            last = joined[-1]
            if last.chance(last.act) < 0.6 and last.end - last.start <= 3:
                whole = self._part(features, last.start, part.end, marks)
                if whole.chance(whole.act) > 0.9:
                    joined[-1] = whole
                    continue
            joined.append(part)
        return joined

    def _cut_again(self, features: Features, part: Part, marks: list[Marked]) -> list[Part]:
        """Two parts, where a comma leaves two halves that are each clearer than the whole."""
        words, chance = features.words, part.chance(part.act)
        subjects = {SUBJECTS.get(word) for word in words[part.start : part.end]}
        if subjects >= {"flights", "lodging"} and part.act.startswith(("flights", "lodging")):
            chance = 0.1
        elif (
            "staff" in subjects or "tenho" in words[part.start : part.end]
        ) and part.act in REQUESTS:
            chance = 0.6  # "que um vendedor me ligue | para fazer um orçamento"
        best = [part]
        inside = {at for marked in marks for at in range(marked.start + 1, marked.end)}
        cuts = [
            at
            for at in range(part.start + 1, part.end)
            if words[at] not in ",.?" and at not in inside
            if words[at - 1] in ",.?" or ("staff" in subjects and words[at] in ("para", "sobre"))
        ]
        if chance >= 0.9 and part.act not in _LIGHT:
            cuts = [at for at in cuts if words[at - 1] == "."]
        for at in cuts[-_MOST_TRIES:]:
            spans = (part.start, at), (at, part.end)
            halves = [self._part(features, *span, marks) for span in spans]
            together = prod(half.chance(half.act) for half in halves)
            # However clear a complaint is, it must not swallow the request that follows it.
            hidden = together > 0.85 and part.act in _LIGHT and halves[1].act in _WEIGHTY
            # Nor may anything swallow a whole sentence that answers.
            hidden |= together > 0.9 and words[at - 1] == "." and halves[0].act in ANSWERS
            if (hidden or chance < min(together, 0.9)) and halves[0].act is not halves[1].act:
                best, chance = halves, together
        return best

    def _part(self, features: Features, start: int, end: int, marks: list[Marked]) -> Part:
        self._acts.set([features.of_part(start, end)])
        chances = {act: self._acts.marginal(label, 0) for label, act in self._known_acts}
        within = tuple(marked for marked in marks if start <= marked.start < end)
        return Part(start, end, max(chances, key=chances.__getitem__), chances, within)

    def _marked(self, words: ItemSequence) -> list[Marked]:
        """A mark's chance is that of its least certain word, the next one included."""
        labels: list[str] = self._marks.tag(words)
        found = []
        for start, label in enumerate(labels):
            if label[0] == "B":
                end, name = start + 1, label[2:]
                while end < len(labels) and labels[end] == f"I-{name}":
                    end += 1
                chances = [self._marks.marginal(labels[at], at) for at in range(start, end)]
                if end < len(labels):
                    chances.append(1 - self._marks.marginal(f"I-{name}", end))
                found.append(Marked(Mark(name), start, end, min(chances)))
        return found


@cache
def learned_reader() -> LearnedReader:
    return LearnedReader(WEIGHTS)
