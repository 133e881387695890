"""Exact amounts, and how Brazilians write them."""

from collections.abc import Iterable
from decimal import Decimal

from babel.numbers import format_currency

from states.products import Product


def format_money(amount: Decimal, currency: str) -> str:
    """Such as "R$ 1.250,50". No digit is rounded away."""
    text = format_currency(amount, currency, locale="pt_BR", decimal_quantization=False)
    return text.replace("\N{NO-BREAK SPACE}", " ")


def totals(products: Iterable[Product], travellers: int) -> dict[str, Decimal]:
    """What the party pays in each currency. Unpriced products add nothing."""
    sums: dict[str, Decimal] = {}
    for product in products:
        if product.price is not None:
            sums[product.currency] = sums.get(product.currency, 0) + product.price * travellers
    return sums
