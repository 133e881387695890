"""Each wording in wordings.toml, alone and joined to others as customers join them."""

import random
import tomllib
from pathlib import Path

import pytest

from orchestrator.text import fold
from states.reading import Intent
from tests.support.rules import read, values

WORDINGS = tomllib.loads(Path(__file__).with_name("wordings.toml").read_text("utf-8"))
IDENTITY = ["name", "email", "phone", "company", "cnpj"]


def verdict(reading, slot, text):
    found, wanted = reading.values, WORDINGS[slot][text]
    if slot == "travellers":
        slot, got = "adults", found.adults and [found.adults, found.children or 0]
    else:
        got, wanted = getattr(found, slot) and fold(str(getattr(found, slot))), fold(wanted)
    return "right" if got == wanted else "asked" if not got or slot in reading.unsure else "wrong"


def check(verdicts, share=0.9):
    """A learned reader misses some. Those must end in a question, never in a wrong value."""
    assert [text for text, each in verdicts if each == "wrong"] == []
    assert sum(each == "right" for _, each in verdicts) >= share * len(verdicts)


@pytest.mark.parametrize(
    "slot", [*IDENTITY, "start_date", "travellers", "flights_bought", "lodging_booked"]
)
def test_an_answer_gives_the_value_asked_for(slot):
    verdicts = [(text, verdict(read(text, slot), slot, text)) for text in WORDINGS[slot]]
    check(verdicts, 0.8 if slot == "company" else 0.9)


@pytest.mark.parametrize("slots", [IDENTITY, IDENTITY[:3], ["start_date", "travellers"]])
def test_answers_joined_by_commas_are_each_read(slots):
    chance, verdicts = random.Random(7), []
    for _ in range(300):
        texts = [chance.choice(list(WORDINGS[slot])) for slot in slots]
        reading = read(", ".join(texts), " ".join(slots))
        verdicts += [(texts, verdict(reading, *each)) for each in zip(slots, texts, strict=True)]
    check(verdicts)


@pytest.mark.parametrize("intent", [Intent.SEARCH, Intent.PLAN])
def test_an_opening_gives_its_destination(intent):
    verdicts = []
    for text, place in WORDINGS[intent].items():
        found, unsure = (reading := read(text)).values.destination, "destination" in reading.unsure
        right = fold(found or "") == fold(place)
        verdicts.append((text, "right" if right else "asked" if unsure or not found else "wrong"))
    check(verdicts)


def test_the_many_ways_to_accept_an_offer():
    assert [t for t in WORDINGS["accepts"] if read(t, "accept_offer").intent != Intent.YES] == []


@pytest.mark.parametrize(
    ("group", "slot", "value"),
    [
        ("has_no_account", "has_account", False),
        ("traveller", "account_type", "viajante"),
        ("agency", "account_type", "agencia"),
    ],
)
def test_a_closed_answer_is_read_and_is_no_name(group, slot, value):
    names = {str({slot: value}): "right", "{}": "asked"}
    found = ((text, values(text, slot)) for text in WORDINGS[group])
    plain = (
        (text, {k: v if v is False else str(v) for k, v in got.items()}) for text, got in found
    )
    check([(text, names.get(str(got), "wrong")) for text, got in plain])


@pytest.mark.parametrize("group", ["wants_a_person", "wants_no_person"])
def test_a_request_for_a_person_is_told_from_a_near_miss(group):
    seen = [read(text).intent is Intent.PERSON for text in WORDINGS[group]]
    assert seen.count(group == "wants_a_person") >= 0.97 * len(seen)
