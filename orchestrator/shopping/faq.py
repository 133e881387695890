"""Which of the shop's questions a customer is asking.

Two votes count. The topic classifier links wordings that share no word, and the words themselves
tell entries of one topic apart, or match an entry whose topic Trip does not know.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import log
from typing import NamedTuple

import numpy as np

from orchestrator.catalog.faq_file import Entry
from orchestrator.catalog.meanings import root
from orchestrator.catalog.words import split, stem
from orchestrator.shopping.topics import TOPICS, Chances, topics_of
from orchestrator.understanding.rules.intake import message_of, tidy
from orchestrator.understanding.rules.vocabulary import FILLER, VAGUE

SURE = 0.45
POSSIBLE = 0.27
_CLEAR_LEAD = 0.04
_BY_TOPIC, _BY_WORDS = 0.7, 0.35
_IN_THE_ANSWER = 0.7
_UNHELD = 0.6
_ANSWER_TOPIC = 0.7
_NEAR = 0.45
_MOST_CLAUSES = 8
_COLUMNS = {name: at for at, name in enumerate(TOPICS)}
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|\n")
_CLAUSE_END = re.compile(r"[.?!;:]\s+|\n| (?=em até )")


class Ranked(NamedTuple):
    entry: Entry
    score: float


def _words(text: str) -> list[str]:
    return message_of(tidy(text), ()).words


def _roots(words: Iterable[str]) -> set[str]:
    return {root(stem(w)) for w in words if w.isalpha() and w not in FILLER and w not in VAGUE}


class Faq:
    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries = tuple(entry for entry in entries if entry.language in ("", "pt"))
        self._exact: dict[tuple[str, ...], Entry] = {}
        self._topics = np.zeros((len(self.entries), len(TOPICS)))
        found: dict[str, dict[int, float]] = defaultdict(dict)
        for number, entry in enumerate(self.entries):
            asked = (entry.question, *entry.wordings)
            self._exact |= {tuple(split(text)): entry for text in asked}
            answer = _CLAUSE_END.split(entry.answer)
            sentences = [piece for text in asked for piece in _SENTENCE_END.split(text)]
            for texts, weight in ((answer, _IN_THE_ANSWER), (sentences, 1.0)):
                for at, words in enumerate(map(_words, texts)):
                    for each in _roots(words):
                        found[each][number] = weight
                    if at < _MOST_CLAUSES or weight == 1:
                        self._learn(number, topics_of(words), 1 if weight == 1 else _ANSWER_TOPIC)
        self._topics[:, _COLUMNS["other"]] = 0
        self._words = {
            each: (np.array(list(where)), np.array(list(where.values())))
            for each, where in found.items()
        }
        self.child_rule = sure_entry(self.ranked((), {"child_price": 1.0}, 2))
        self.group_rule = sure_entry(self.ranked((), {"group_discount": 1.0}, 2))

    def _learn(self, number: int, chances: Chances, weight: float) -> None:
        row = self._topics[number]
        for topic, chance in chances.items():
            share = weight * min(1, 1.3 * chance)
            row[_COLUMNS[topic]] = max(row[_COLUMNS[topic]], share)
            for near in (name for name, each in TOPICS.items() if topic in each.near):
                row[_COLUMNS[near]] = max(row[_COLUMNS[near]], _NEAR * share)

    def exactly(self, text: str) -> Entry | None:
        return self._exact.get(tuple(split(text))) if self._exact else None

    def on(self, words: Sequence[str]) -> Entry | None:
        return sure_entry(self.ranked(words, topics_of(words), 2)) if words else None

    def ranked(self, words: Sequence[str], chances: Chances, count: int) -> list[Ranked]:
        """The likeliest entries for a message's words, the best first."""
        size = len(self.entries)
        columns = [_COLUMNS[topic] for topic in chances]
        scores = _BY_TOPIC * (self._topics[:, columns] @ np.array(list(chances.values())))
        shared, asked = np.zeros(size), 1.0
        for each in _roots(words):
            numbers, weights = self._words.get(each, ((), 0))
            # A word that no entry holds counts against them all, though less than a rare one.
            rarity = log(1 + size / len(numbers)) if len(numbers) else _UNHELD * log(1 + size)
            if len(numbers):
                shared[numbers] += rarity * weights
            asked += rarity
        scores += _BY_WORDS * shared / asked
        best = np.argsort(-scores, kind="stable")[:count]
        return [Ranked(self.entries[at], float(scores[at])) for at in best]


def sure_entry(ranked: Sequence[Ranked]) -> Entry | None:
    rival = ranked[1].score if len(ranked) > 1 else 0
    sure = bool(ranked) and ranked[0].score >= max(SURE, rival + _CLEAR_LEAD)
    return ranked[0].entry if sure else None
