"""The example questions of each topic, in the format of `docs/examples.md`."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from pycrfsuite import Trainer

from orchestrator.shopping.topics import TOPICS, features
from orchestrator.training.format import TOPIC_FOLDER, Example, Said, Stretch
from orchestrator.understanding.parts import Act
from orchestrator.understanding.rules.intake import message_of, tidy

_SETTINGS = {"c1": 0.02, "c2": 0.03, "max_iterations": 120}
_ACTS = {
    **dict.fromkeys(("price", "child_price", "total"), Act.PRICE),
    **dict.fromkeys(("payment", "instalments", "deposit"), Act.PAYMENT),
    **dict.fromkeys(("cancellation", "refund_time"), Act.CANCELLATION),
}
# Out of context, these could as well be requests, or problems with a purchase.
_NOT_ONLY_QUESTIONS = (
    *("airport", "lodging", "flights", "custom", "availability", "private", "discount", "about"),
    *("group_discount", "partners", "invoice", "lost_items", "privacy", "contact", "how_to_book"),
    "other",
)


def read_questions(folder: Path = TOPIC_FOLDER) -> Iterator[tuple[str, str]]:
    for path in sorted(folder.glob("*.txt")):
        topic = ""
        for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
            line = line.strip()
            topic = line[2:] if line.startswith("@ ") else topic
            if line and line[0] != "#" and topic not in TOPICS:
                raise ValueError(f"{path.name}, line {number}: no topic {topic!r} in topics.toml")
            if line and line[0] not in "@#":
                yield topic, line


def as_examples(questions: Iterable[tuple[str, str]]) -> Iterator[Example]:
    """A third of them, so that the reader knows them for questions without being swamped."""
    plain = [each for each in questions if each[0] not in _NOT_ONLY_QUESTIONS]
    for topic, text in [each for each in plain if each[1].endswith("?")][::3]:
        act = Act.PRODUCT_QUESTION if TOPICS[topic].per_product else Act.QUESTION
        yield Example(None, (Said(_ACTS.get(topic, act), (Stretch(text),)),), whole=True)


def train_topics(questions: Iterable[tuple[str, str]], folder: Path) -> None:
    trainer = Trainer(params=_SETTINGS, verbose=False)
    for topic, text in questions:
        trainer.append([features(message_of(tidy(text), ()).words)], [topic])
    trainer.train(str(folder / "topics.crfsuite"))
