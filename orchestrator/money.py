"""What a party pays, exactly, and how Brazilians write an amount."""

from collections.abc import Iterable
from decimal import Decimal
from math import ceil

from babel.numbers import format_currency

from states.products import Product


def format_money(amount: Decimal, currency: str) -> str:
    """Such as "R$ 1.250,50". No digit is rounded away."""
    text = format_currency(amount, currency, locale="pt_BR", decimal_quantization=False)
    return text.replace("\N{NO-BREAK SPACE}", " ")


def child_fare(product: Product) -> Decimal | None:
    """What one child pays for a product that is priced per person."""
    if product.price is None or product.child_price is None:
        return product.price
    # Shops lower the adult's price for a sale and leave the child's cell as it was.
    on_sale = product.full_price is not None
    return min(product.child_price, product.price) if on_sale else product.child_price


def groups(product: Product, people: int) -> int:
    """How many times a party is charged a group's price."""
    return max(1, ceil(people / product.group_size)) if product.group_size else 1


def cost(product: Product, adults: int, children: int) -> Decimal | None:
    """What the party pays. None for an unpriced product."""
    if product.price is None:
        return None
    if product.per_group:
        return product.price * groups(product, adults + children)
    return product.price * adults + (child_fare(product) or 0) * children


def totals(products: Iterable[Product], adults: int, children: int) -> dict[str, Decimal]:
    """What the party pays in each currency. Unpriced products add nothing."""
    sums: dict[str, Decimal] = {}
    for product in products:
        if (amount := cost(product, adults, children)) is not None:
            sums[product.currency] = sums.get(product.currency, 0) + amount
    return sums
