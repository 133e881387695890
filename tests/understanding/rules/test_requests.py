"""What each message in requests.toml asks for."""

import tomllib
from pathlib import Path

import pytest

from orchestrator.catalog.search import LocalCatalog
from orchestrator.understanding.rules import Rules
from states.effects import Understand
from states.products import PlanKind, Query
from states.reading import Intent
from tests.support.catalog import sample_products
from tests.support.rules import TODAY, read

REQUESTS = tomllib.loads(Path(__file__).with_name("requests.toml").read_text("utf-8"))


def places(values):
    return [place for place in (values.destination, *values.extra_destinations) if place]


def test_a_request_for_a_person_is_seen():
    assert [text for text in REQUESTS["person"] if read(text).intent != Intent.PERSON] == []


def test_a_mere_mention_of_somebody_is_no_request():
    assert [text for text in REQUESTS["no_person"] if read(text).intent == Intent.PERSON] == []


def test_a_search_gives_the_product_and_the_places_without_their_frame():
    readings = {text: read(text) for text in REQUESTS["search"]}
    assert [text for text, r in readings.items() if r.intent != Intent.SEARCH] == []
    found = {text: [r.values.product or "", *places(r.values)] for text, r in readings.items()}
    assert found == REQUESTS["search"]


@pytest.mark.parametrize("kind", PlanKind)
def test_a_plan_gives_its_kind_and_places(kind):
    readings = {text: read(text) for text in REQUESTS[kind]}
    found = {text: (r.intent, r.plan, places(r.values)) for text, r in readings.items()}
    assert found == {text: (Intent.PLAN, kind, where) for text, where in REQUESTS[kind].items()}


async def test_what_is_on_sale_is_found_and_nothing_else():
    catalog = LocalCatalog(sample_products().values())
    rules = Rules(catalog.destinations)
    misses = []
    for text, wanted in REQUESTS["catalogue"].items():
        values = rules.read(Understand(text), TODAY).values
        fits = (await catalog.search(Query(values.product, tuple(places(values))))).fits
        if any(product.id.startswith(wanted) for product in fits) != bool(wanted):
            misses.append((text, values.product))
    await catalog.aclose()
    assert misses == []


@pytest.mark.parametrize("asks", REQUESTS["replies"])
def test_a_reply_is_read_in_the_light_of_the_question(asks):
    expected = {text: name for name, texts in REQUESTS["replies"][asks].items() for text in texts}
    assert {text: read(text, asks).intent.value for text in expected} == expected
