from decimal import Decimal

import pytest

from orchestrator.fares import cost, has_an_open_rule, totals
from orchestrator.money import format_money
from states.party import Party
from states.products import Facts, Product


@pytest.mark.parametrize(
    ("amount", "currency", "text"),
    [
        ("1250.5", "BRL", "R$ 1.250,50"),
        ("0", "BRL", "R$ 0,00"),
        ("89", "USD", "US$ 89,00"),
        ("1234567.89", "EUR", "€ 1.234.567,89"),
        ("4500.00", "JPY", "JP¥ 4.500"),
        ("10.005", "BRL", "R$ 10,005"),
    ],
)
def test_amounts_are_written_as_in_brazil(amount, currency, text):
    assert format_money(Decimal(amount), currency) == text


def test_totals_are_exact_and_kept_apart_by_currency():
    prices = [
        (Decimal("0.10"), "BRL"),
        (Decimal("0.20"), "BRL"),
        (Decimal(5), "EUR"),
        (None, "USD"),
    ]
    products = [Product("1", "Tour", "Roma", price=price, currency=code) for price, code in prices]
    assert totals(products, Party(2, 1)) == {"BRL": Decimal("0.90"), "EUR": Decimal(15)}


def tour(price, **more):
    return Product("1", "Tour", "Roma", price=price and Decimal(price), **more)


@pytest.mark.parametrize(
    ("product", "amount"),
    [
        (tour(100), 300),
        (tour(100, child_price=Decimal(40)), 240),
        (tour(100, child_price=Decimal(0)), 200),
        (tour(100, child_price=Decimal(120)), 320),  # a children's park
        (tour(70, full_price=Decimal(100), child_price=Decimal(80)), 210),
        (tour(70, full_price=Decimal(100), child_price=Decimal(50)), 190),
        (tour(None, child_price=Decimal(40)), None),
    ],
)
def test_two_adults_and_a_child(product, amount):
    assert cost(product, Party(2, 1)) == amount


@pytest.mark.parametrize(
    ("size", "adults", "children", "amount"),
    [(8, 8, 0, 1800), (8, 7, 2, 3600), (8, 16, 0, 3600), (8, 0, 0, 1800), (None, 30, 2, 1800)],
)
def test_a_groups_price_is_charged_once_for_each_group(size, adults, children, amount):
    boat = tour(1800, per_group=True, group_size=size, child_price=Decimal(50))
    assert cost(boat, Party(adults, children)) == amount


@pytest.mark.parametrize(
    ("cell", "ages", "amount", "left_open"),
    [
        ("Grátis até 5 anos; R$ 85 de 6 a 10 anos", (4, 8), 285, False),
        ("Grátis até 5 anos; R$ 85 de 6 a 10 anos", (5, 11), 300, False),
        ("0 a 2 anos: grátis, 3 a 12 anos: R$ 49,90", (2, 3), Decimal("249.90"), False),
        ("Grátis até 5 anos; R$ 85 de 6 a 10 anos", (4,), 300, True),
        ("Grátis até 5 anos", (), 400, True),
        ("Grátis até 5 anos", (1, 2, 3), 400, True),  # more ages than children
        ("Meia até 10 anos", (4, 8), 400, True),
        ("50% até 10 anos", (4, 8), 400, True),
        ("Grátis até 2 anos; € 15 de 3 a 12 anos", (1, 8), 300, True),  # another currency
    ],
)
def test_two_children_pay_by_their_age_where_the_cell_says_how_much(cell, ages, amount, left_open):
    product, party = tour(100, facts=Facts(child_price=cell)), Party(2, 2, ages=ages)
    assert (cost(product, party), has_an_open_rule(product, party)) == (amount, left_open)
