"""Small towns as the destination. The wordings are model-written and model-labelled."""

import pytest

from orchestrator.catalog.places import gazetteer
from orchestrator.understanding.rules.places import key
from tests.support.rules import read


@pytest.mark.parametrize(
    ("text", "asks", "place"),
    [
        ("quero visitar o santuário de Canindé no Ceará", "request", "Canindé"),
        ("passeios em Cristais Minas Gerais", "request", "Cristais"),
        ("Tesouro mato grosso", "destination", "Tesouro"),
        ("Alto Alegre de Roraima", "destination", "Alto Alegre"),
        ("Paraná, cidade de Tomazina", "destination", "Tomazina"),
        ("vou visitar a Mariana em Viçosa", "destination", "Viçosa"),
        ("cansei de Gramado, quero ir pra Cotiporã", "request", "Cotiporã"),
        ("não quero Porto de Galinhas, quero Tamandaré", "request", "Tamandaré"),
        ("ver montanhas em Minas Gerais", "request", "Minas Gerais"),
        ("tem algo em Boa Viagem ceará?", "request", "Boa Viagem"),
        ("vou com a Cristina pra Bahia", "request", "Bahia"),
        ("vou passar o Natal na Bahia", "request", "Bahia"),
        ("quero conhecer a Serra do Cipó em Minas", "request", "Serra do Cipó"),
    ],
)
def test_one_place_of_those_named_is_the_destination(text, asks, place):
    found = read(text, asks).values
    assert (found.destination, found.extra_destinations) == (place, ())


def test_a_state_and_a_city_are_two_stops():
    assert read("quero ir pra Bahia e Recife").values.places == ("Bahia", "Recife")


@pytest.mark.parametrize(
    "frame", ["tem trilha em {} sergipe", "quero ver as grutas de {} em Goiás"]
)
def test_a_listed_town_is_told_from_its_state(frame):
    towns = sorted(gazetteer().towns)[::25]
    found = (read(frame.format(town.title())).values.destination or "" for town in towns)
    assert sum(key(each) == town for each, town in zip(found, towns, strict=True)) >= 0.97 * len(
        towns
    )


def test_two_destinations_at_the_confirmation_give_no_product():
    found = read("o destino é Buenos Aires e Colonia, os dois", "confirm").values
    assert (found.places, found.product) == (("Buenos Aires", "Colônia"), None)
