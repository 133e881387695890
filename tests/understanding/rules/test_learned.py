"""The learned reader, against the examples that it was trained on."""

import pytest

from orchestrator.training.format import digest, parse, read_examples
from orchestrator.training.weights import labelled, train
from orchestrator.understanding.parts import Act, Mark
from orchestrator.understanding.rules.learned.features import ASKS, Context
from orchestrator.understanding.rules.learned.reader import WEIGHTS, LearnedReader, learned_reader
from states.effects import Understand
from states.products import Product

EXAMPLES = list(read_examples())


def parts_read(reader, example):
    shown = (Product("1", "Passeio", "Roma"),) * (example.context is Context.CARDS)
    request = Understand(example.text, tuple(ASKS.get(example.context, ())), shown=shown)
    return reader.parts(labelled(example).message, request)


def test_the_weights_are_those_of_todays_examples():
    assert (WEIGHTS / "digest.txt").read_text().strip() == digest(), "run `make train`"


def test_the_examples_show_every_act_and_mark():
    said = [part for example in EXAMPLES for part in example.parts]
    assert {part.act for part in said} == set(Act)
    assert {mark for part in said for _, mark in part.stretches} == {*Mark, None}


def test_the_reader_gives_back_the_acts_of_its_examples():
    """This fails if the features have changed since the weights were trained."""
    sample = EXAMPLES[::20]
    right = sum(
        {part.act for part in parts_read(learned_reader(), example)}
        == {part.act for part in example.parts}
        for example in sample
    )
    assert right / len(sample) > 0.9


def test_a_few_examples_teach_a_wording_and_training_repeats_exactly(tmp_path):
    lines = ("faz a zumbaia pra mim", "quero a zumbaia", "cadê a zumbaia aí", "só na zumbaia")
    examples = [*EXAMPLES[::60], *(parse(line, "any", "person") for line in lines)]
    for folder in ("first", "second"):
        train(examples, tmp_path / folder)
    parts = parts_read(LearnedReader(tmp_path / "first"), parse("faz a zumbaia aí", "offer", "no"))
    assert [part.act for part in parts] == [Act.PERSON]
    for path in (tmp_path / "first").iterdir():
        assert path.read_bytes() == (tmp_path / "second" / path.name).read_bytes()


@pytest.mark.parametrize("line", ["<dance> oi", "<inform> [colour azul]", "oi"])
def test_a_bad_example_is_refused_with_its_file_and_line(tmp_path, line):
    (tmp_path / "mine.txt").write_text(f"@ start\n{line}\n")
    with pytest.raises(ValueError, match=r"mine\.txt, line 2"):
        list(read_examples(tmp_path))
