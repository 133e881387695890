from decimal import Decimal

import pytest

from orchestrator.money import format_money, totals
from states.products import Product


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
    assert totals(products, 3) == {"BRL": Decimal("0.90"), "EUR": Decimal(15)}
