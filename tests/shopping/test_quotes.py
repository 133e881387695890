import pytest

from orchestrator.shopping.quotes import quote
from states.party import Party
from tests.support.catalog_files import product

FAMILY = Party(2, 1)
BOAT = product({"name": "Lancha", "price": "R$ 1.800 por barco, até 8 pessoas"})
WALK = product({"name": "Trilha", "price": "R$ 100", "child_price": "R$ 40"})
MUSEUM = product({"name": "Museu", "price": "€ 19,90", "child_price": "Grátis"})
BALLOON = product({"name": "Balão", "price": "Sob consulta"})


def lines(cells, party=FAMILY):
    return quote([product(cells)], party, together=True)[1:]


def test_the_sum_is_shown_and_a_child_pays_the_childs_price():
    assert quote([WALK], FAMILY, together=True) == [
        "Para 2 adultos e 1 criança:",
        "• Trilha: 2 × R$ 100,00 + 1 × R$ 40,00 = R$ 240,00",
    ]


def test_people_who_were_not_split_pay_as_adults():
    assert quote([WALK], Party(4, split=False), together=True) == [
        "Para 4 pessoas:",
        "• Trilha: 4 × R$ 100,00 = R$ 400,00",
        "Contei todos como adultos. Se houver criança, me diga quantas e a idade.",
    ]
    assert lines({"price": 100}, Party(1)) == ["• Tour: R$ 100,00"]


@pytest.mark.parametrize(
    ("cell", "total", "note"),
    [
        ("", "300", "contei criança como adulto, porque o catálogo não traz outro preço"),
        ("Grátis até 5 anos", "300", "pode sair por menos. A regra é: Grátis até 5 anos."),
        ("R$ 50 (4 a 10 anos)", "250", "o preço de criança é: R$ 50 (4 a 10 anos)."),
    ],
)
def test_what_the_catalogue_leaves_open_about_a_child_is_said(cell, total, note):
    line, said = lines({"price": 100, "child_price": cell})
    assert line.endswith(f"= R$ {total},00")
    assert note in said


@pytest.mark.parametrize(
    "cell",
    [
        *("R$ 50 (4 a 10 anos)", "R$ 50 (4-10)", "R$ 50 até 10 anos", "R$ 50 (4 to 10 years)"),
        *("R$ 50 (menores de 11 anos)", "R$ 50 (4 A 10 ANOS)"),
    ],
)
def test_a_child_older_than_the_band_pays_as_an_adult(cell):
    line, _ = lines({"price": 100, "child_price": cell}, Party(1, 2, ages=(10, 11)))
    assert line == "• Tour: 2 × R$ 100,00 + 1 × R$ 50,00 = R$ 250,00"


def test_a_sale_is_charged_and_a_child_never_pays_more_than_it():
    cells = {"price": 200, "sale_price": 120, "child_price": 150}
    assert lines(cells) == ["• Tour: 3 × R$ 120,00 = R$ 360,00"]


@pytest.mark.parametrize(
    ("party", "said"),
    [
        (Party(8), "R$ 1.800,00, valor fechado para o grupo"),
        (Party(7, 2), "2 × R$ 1.800,00 = R$ 3.600,00"),
    ],
)
def test_a_groups_price_is_charged_once_for_each_group(party, said):
    assert quote([BOAT], party, together=True)[1] == f"• Lancha: {said}"


def test_a_group_of_unknown_size_is_owned_up_to():
    assert lines({"price": "R$ 900 por grupo"}, Party(30)) == [
        "• Tour: R$ 900,00, valor fechado para o grupo",
        "O catálogo não diz quantas pessoas cabem em Tour.",
    ]


def test_a_selection_is_added_up_and_alternatives_are_not():
    together, apart = (quote([BOAT, WALK], FAMILY, together=flag) for flag in (True, False))
    assert together == [*apart, "Total: R$ 2.040,00."]


def test_each_currency_has_its_own_total():
    assert quote([WALK, MUSEUM, BOAT], FAMILY, together=True)[-2:] == [
        "Total: R$ 2.040,00 + € 39,80.",
        "Não converto moedas.",
    ]


def test_an_unpriced_product_is_never_counted_as_free():
    *_, unpriced, total = quote([WALK, BALLOON], FAMILY, together=True)
    assert unpriced.lower() == "• balão: sob consulta"
    assert total == "Total, sem o que está sob consulta: R$ 240,00."
    assert "Total" not in " ".join(quote([BALLOON, BALLOON], FAMILY, together=True))


def test_without_a_party_the_prices_are_given_and_it_is_asked_for():
    walk, boat, question = quote([WALK, BOAT], None, together=True)
    assert "R$ 100,00" in walk
    assert "R$ 1.800,00" in boat
    assert "quantos adultos e crianças" in question
