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


def meaning(slot, found):
    if slot == "travellers":
        return [found.get("adults"), found.get("children")]
    return fold(str(found.get(slot)))


def expected(slot, text):
    value = WORDINGS[slot][text]
    return value if slot == "travellers" else fold(value)


@pytest.mark.parametrize(
    "slot", [*IDENTITY, "start_date", "travellers", "flights_bought", "lodging_booked"]
)
def test_an_answer_gives_the_value_asked_for(slot):
    found = {text: meaning(slot, values(text, slot)) for text in WORDINGS[slot]}
    assert found == {text: expected(slot, text) for text in WORDINGS[slot]}


@pytest.mark.parametrize("slots", [IDENTITY, IDENTITY[:3], ["start_date", "travellers"]])
def test_answers_joined_by_commas_are_each_read(slots):
    chance = random.Random(7)
    for _ in range(300):
        texts = [chance.choice(list(WORDINGS[slot])) for slot in slots]
        found = values(", ".join(texts), " ".join(slots))
        assert [meaning(slot, found) for slot in slots] == list(map(expected, slots, texts)), texts


@pytest.mark.parametrize("intent", [Intent.SEARCH, Intent.PLAN])
def test_an_opening_gives_its_intent_and_destination(intent):
    readings = {text: read(text) for text in WORDINGS[intent]}
    found = {text: (r.intent, fold(str(r.values.destination))) for text, r in readings.items()}
    assert found == {text: (intent, fold(place)) for text, place in WORDINGS[intent].items()}


def test_the_many_ways_to_accept_an_offer():
    assert [t for t in WORDINGS["accepts"] if read(t, "accept_offer").intent != Intent.YES] == []


def test_the_many_ways_to_have_no_account():
    texts = WORDINGS["has_no_account"]
    assert [t for t in texts if read(t, "has_account email").values.has_account is not False] == []


@pytest.mark.parametrize(("group", "kind"), [("traveller", "viajante"), ("agency", "agencia")])
def test_an_account_type_is_read_and_is_no_name(group, kind):
    found = {text: values(text, "account_type") for text in WORDINGS[group]}
    assert found == {text: {"account_type": kind} for text in WORDINGS[group]}


def test_a_request_for_a_person_is_seen():
    assert [t for t in WORDINGS["wants_a_person"] if read(t).intent != Intent.PERSON] == []


def test_a_near_miss_is_no_request_for_a_person():
    assert [t for t in WORDINGS["wants_no_person"] if read(t).intent == Intent.PERSON] == []
