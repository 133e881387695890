"""Typed edits of a selection. The wordings are model-written and model-labelled."""

import re

import pytest

from orchestrator.understanding.rules import vocabulary
from states.effects import Understand
from states.products import Product
from states.slots import Ask, Slots
from tests.support.rules import RULES, TODAY

CARDS = (
    Product("cristo", "Cristo Redentor de trem", "Rio de Janeiro"),
    Product("bondinho", "Bondinho do Pão de Açúcar", "Rio de Janeiro"),
    Product("buzios", "Passeio de barco em Búzios", "Rio de Janeiro"),
    Product("baia", "Passeio de barco pela Baía de Guanabara", "Rio de Janeiro"),
    Product("samba", "Show de samba com jantar", "Rio de Janeiro"),
)
CHOSEN = (CARDS[0], *CARDS[2:4])


def edits(text, chosen=CHOSEN, **more):
    known = Slots(destination="Rio de Janeiro")
    request = Understand(text, (Ask.PRODUCTS,), known, CARDS, chosen, on_screen=5, **more)
    reading = RULES.read(request, TODAY)
    return {f"+{id_}" for id_ in reading.add} | {f"-{id_}" for id_ in reading.remove}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("faltou incluir o bondinho", "+bondinho"),
        ("põe os que ficaram de fora", "+bondinho +samba"),
        ("inclui o resto", "+bondinho +samba"),
        ("põe o show porque o bondinho não dá tempo", "+samba"),
        ("o bondinho eu quero, o samba não", "+bondinho"),
        ("acrescenta o bondinho. dá pra parcelar?", "+bondinho"),
        ("já conheço o Cristo, pode tirar", "-cristo"),
        ("o Cristo e Búzios pode tirar", "-cristo -buzios"),
        ("tira Búzios, o Cristo é obrigatório", "-buzios"),
        ("tira os dois barcos", "-buzios -baia"),
        ("mantém o Cristo e tira o resto", "-buzios -baia"),
        ("tira tudo menos o Cristo", "-buzios -baia"),
        ("deixa só o Cristo e o bondinho", "+bondinho -buzios -baia"),
        ("limpa minha seleção", "-cristo -buzios -baia"),
        ("tira cristo poe bondinho", "-cristo +bondinho"),
        ("troca o Cristo pelo show. e qual o total?", "-cristo +samba"),
        ("troca o barco pela baía pelo bondinho", "-baia +bondinho"),
        ("pega o Cristo e troca pelo bondinho", "-cristo +bondinho"),
        ("em vez do Cristo, o bondinho", "-cristo +bondinho"),
        ("cristo sai bondinho entra", "-cristo +bondinho"),
        ("troca o 1 pelo 2", "-cristo +bondinho"),
    ],
)
def test_each_product_goes_its_own_way(text, expected):
    assert edits(text) == set(expected.split())


@pytest.mark.parametrize(
    "text",
    [
        "tira o barco",
        "não tira o Cristo não",
        "nem pense em tirar o Cristo",
        "talvez eu tire o Cristo depois",
        "tira uma dúvida sobre o Cristo",
        "troca o Cristo pra quarta",
        "troca o Cristo por outro",
        "o bondinho não me interessa",
        "e o bondinho, quanto é",
        "já fui no bondinho",
    ],
)
def test_a_near_miss_changes_nothing(text):
    assert edits(text) == set()


def test_a_range_of_positions():
    assert edits("quero do 1 ao 3", chosen=()) == {"+cristo", "+bondinho", "+buzios"}


def test_both_are_the_two_last_spoken_of():
    found = edits("quero proposta com os dois", chosen=(), focus=("cristo", "samba"))
    assert found == {"+cristo", "+samba"}


@pytest.mark.parametrize("file", ["edits", "destination"])
def test_every_phrase_compiles_with_its_shorthand_expanded(file):
    for name in vocabulary.table(file):
        assert not re.search(r"\{(?![0-9])|[~@]", vocabulary.phrase(f"{file}.{name}").pattern), name


def test_choosing_again_what_is_chosen_is_still_a_choice():
    assert edits("quero o Cristo e Búzios") == {"+cristo", "+buzios"}


def test_a_word_that_ends_like_a_conjunction_is_part_of_the_name():
    cards = (*CARDS[:2], Product("lage", "Visita ao Parque Lage", "Rio de Janeiro"))
    request = Understand("faz um roteiro com cristo e parque lage", (Ask.PRODUCTS,), shown=cards)
    assert RULES.read(request, TODAY).add == ("cristo", "lage")


def test_keeping_one_of_a_pair_leaves_the_rest():
    assert edits("tira Búzios, deixa só o bondinho") <= {"-buzios", "+bondinho"}
