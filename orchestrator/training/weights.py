"""`make train`: from the examples to the weights. The same examples give the same weights."""

import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from pycrfsuite import Trainer

from orchestrator.training.format import Example, digest, read_examples
from orchestrator.training.questions import as_examples, read_questions, train_topics
from orchestrator.training.variations import Variations
from orchestrator.understanding.parts import Act
from orchestrator.understanding.rules.intake import message_of, tidy
from orchestrator.understanding.rules.learned.features import ASKS, Context, Features
from orchestrator.understanding.rules.learned.purposes import purpose_features, purpose_of
from orchestrator.understanding.rules.learned.reader import WEIGHTS, exact_key
from orchestrator.understanding.rules.message import Message, Span

_JOINED = 0.4  # joined messages for each example
_LONGEST_EXACT = 5
_LOOKING_AROUND = (None, Context.START, Context.CARDS)
# `c1` drops the features that add little, which keeps the files small.
_SETTINGS = {
    "cuts": {"c1": 0.25, "c2": 0.2, "feature.minfreq": 2, "max_iterations": 80},
    "marks": {"c1": 0.2, "c2": 0.15, "feature.minfreq": 2, "max_iterations": 100},
    "acts": {"c1": 0.12, "c2": 0.25, "feature.minfreq": 2, "max_iterations": 80},
    "purposes": {"c1": 0.05, "c2": 0.3, "feature.possible_states": 1, "max_iterations": 60},
}


class Labelled(NamedTuple):
    message: Message
    features: Features
    parts: list[tuple[Span, Act]]
    marks: list[str]  # for each word: "O", or "B-" or "I-" and its mark


def labelled(example: Example) -> Labelled:
    context = example.context or Context.START
    tidied = [[(tidy(text), mark) for text, mark in part.stretches] for part in example.parts]
    message = message_of("".join(t for part in tidied for t, _ in part), ASKS.get(context, ()))
    marks, parts, at = ["O"] * len(message.words), list[tuple[Span, Act]](), 0
    for said, stretches in zip(example.parts, tidied, strict=True):
        start = parts[-1][0].end if parts else 0
        for text, mark in stretches:
            span = message.covering(at, at := at + len(text))
            for word in range(*span) if mark else ():
                marks[word] = f"{'B' if word == span.start else 'I'}-{mark}"
        end = message.covering(0, at).end
        if parts and parts[-1][1] is said.act and said.act not in (Act.YES, Act.NO):
            start = parts.pop()[0].start
        if end > start:
            parts.append((Span(start, end), said.act))
    return Labelled(message, Features(message, context), parts, marks)


def _sequences(
    name: str, examples: Sequence[Example]
) -> Iterator[tuple[Sequence[Sequence[str]], list[str]]]:
    if name == "purposes":
        for number, example in enumerate(e for e in examples if e.context in _LOOKING_AROUND):
            has_cards = example.context is Context.CARDS if example.context else number % 2 == 0
            words = message_of(tidy(example.text), ()).words
            purpose = purpose_of(part.act for part in example.parts)
            yield [purpose_features(words, has_cards=has_cards)], [purpose]
        return
    examples = [example for example in examples if name == "acts" or not example.whole]
    variations = Variations(examples)
    joined = int(len(examples) * _JOINED / (3 if name == "acts" else 1))
    singles = list(variations.singles())
    for each in map(labelled, (*singles, *variations.joined(joined))):
        if name == "acts":
            yield from (([each.features.of_part(*span)], [act.value]) for span, act in each.parts)
        elif name == "marks":
            yield each.features.of_words(), each.marks
        else:
            starts = {span.start for span, _ in each.parts[1:]}
            cuts = ["B" if at in starts else "I" for at in range(len(each.marks))]
            yield each.features.of_words(), cuts


def _train(name: str, examples: Sequence[Example], folder: Path) -> None:
    trainer = Trainer(params=_SETTINGS[name], verbose=False)
    for features, labels in _sequences(name, examples):
        if labels:
            trainer.append(features, labels)
    trainer.train(str(folder / f"{name}.crfsuite"))


def _exact_answers(examples: Iterable[Example]) -> dict[str, dict[str, Act]]:
    """Short messages with no value in them, on whose meaning all the examples agree."""
    acts: dict[tuple[Context, str], set[Act | None]] = defaultdict(set)
    for example in examples:
        each = labelled(example)
        words = exact_key(each.message, 0, len(each.marks))
        plain = len(each.parts) == 1 and set(each.marks) == {"O"}
        if words and len(words.split()) <= _LONGEST_EXACT:
            for context in [example.context] if example.context else Context:
                acts[context, words].add(each.parts[0][1] if plain else None)
    table: dict[str, dict[str, Act]] = defaultdict(dict)
    for (context, words), found in sorted(acts.items()):
        if len(found) == 1 and (act := found.pop()) and act not in (Act.INFORM, Act.CHATTER):
            table[context][words] = act
    return table


def train(examples: Sequence[Example], folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    with ProcessPoolExecutor() as pool:
        for job in [
            pool.submit(_train, name, examples, folder)
            for name in ("marks", "acts", "cuts", "purposes")
        ]:
            job.result()
    by_act: dict[str, dict[str, str]] = defaultdict(dict)
    for context, table in _exact_answers(examples).items():
        for act in sorted(set(table.values())):
            by_act[context][act] = "|".join(words for words in table if table[words] is act)
    (folder / "exact.json").write_text(json.dumps(by_act, indent=1) + "\n")


if __name__ == "__main__":
    try:
        questions = list(read_questions())
        train_topics(questions, WEIGHTS)
        train([*read_examples(), *as_examples(questions)], WEIGHTS)
    except ValueError as error:
        sys.exit(str(error))
    (WEIGHTS / "digest.txt").write_text(digest() + "\n")
