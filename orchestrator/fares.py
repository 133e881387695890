"""What a party pays for a product, exactly. The chat and the proposal both count here."""

import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from math import ceil
from typing import Literal, NamedTuple

from orchestrator.catalog.price_headers import AGES
from orchestrator.catalog.prices import parse_price
from orchestrator.catalog.traits import youngest
from states.party import Party
from states.products import Product

_BETWEEN_BANDS = re.compile(r"[;|\n]|,(?!\d)| / ")


class Charge(NamedTuple):
    kind: Literal["groups", "adults", "children"]
    times: int
    price: Decimal


class _Band(NamedTuple):
    ages: range
    price: Decimal | None  # None where the words give no amount, as "meia" does


def child_fare(product: Product) -> Decimal | None:
    """What a child of unknown age pays for a product that is priced per person."""
    if product.price is None or product.child_price is None:
        return product.price
    # Shops lower the adult's price for a sale and leave the child's cell as it was.
    on_sale = product.full_price is not None
    return min(product.child_price, product.price) if on_sale else product.child_price


def _bands(product: Product) -> list[_Band]:
    """Those of a cell such as "Grátis até 5 anos; R$ 85 de 6 a 10 anos", the youngest first."""
    bands = []
    for text in _BETWEEN_BANDS.split(product.facts.child_price):
        if found := AGES.search(text):
            *first, last = map(int, re.findall(r"\d+", found[0]))
            below = found[0].lower().startswith(("menores", "under"))
            ages = range(first[0] if first else 0, last + (not below))
            bands.append(_Band(ages, _amount(AGES.sub("", text).strip(" :()."), product.currency)))
    return sorted(bands, key=lambda band: band.ages.stop)


def _amount(text: str, currency: str) -> Decimal | None:
    try:
        amount, named = parse_price(text, currency, "")
    except ValueError:
        return None
    return amount if named == currency else None


def fare_at(product: Product, age: int | None) -> Decimal | None:
    """What a child pays. None where the cell has a rule that Trip cannot apply."""
    price, bands = product.price, _bands(product)
    if price is None or (age is not None and bands and age >= bands[-1].ages.stop):
        return price
    if product.child_price is not None or not product.facts.child_price:
        return child_fare(product)
    fare = next((band.price for band in bands if age in band.ages), None)
    return fare if fare is None else min(fare, price)


def has_an_open_rule(product: Product, party: Party) -> bool:
    """Whether a child was counted as an adult, and may pay less."""
    counts_heads = product.price is not None and not product.per_group
    ages = party.taking(product.id).each_age
    return counts_heads and any(fare_at(product, age) is None for age in ages)


def assumes_a_child_fare(product: Product, party: Party) -> bool:
    """Whether a child's price was used for an age that the cell does not name."""
    bands, ages = _bands(product), party.taking(product.id).each_age
    return not product.per_group and any(
        fare_at(product, age) not in (None, product.price) and all(age not in b.ages for b in bands)
        for age in ages
        if age is not None
    )


def is_too_young(product: Product, party: Party) -> bool:
    """Whether a child who takes it is known to be under its minimum age."""
    party = party.taking(product.id)
    ages = (age for age in party.each_age if age is not None)
    return min(ages, default=99) < (youngest(product.facts.min_age) or 0)


def charges(product: Product, party: Party) -> list[Charge]:
    """Empty for an unpriced product."""
    price, party = product.price, party.taking(product.id)
    if price is None:
        return []
    if product.per_group:
        size = product.group_size or party.size or 1
        return [Charge("groups", max(1, ceil(party.size / size)), price)]
    fares = Counter(fare_at(product, age) for age in party.each_age)
    adults = Charge("adults", party.adults + fares.pop(None, 0) + fares.pop(price, 0), price)
    children = (Charge("children", count, fare or Decimal(0)) for fare, count in fares.items())
    return [charge for charge in (adults, *children) if charge.times]


def cost(product: Product, party: Party) -> Decimal | None:
    """None for an unpriced product."""
    amounts = (charge.times * charge.price for charge in charges(product, party))
    return None if product.price is None else sum(amounts, Decimal(0))


def totals(products: Iterable[Product], party: Party) -> dict[str, Decimal]:
    """What the party pays in each currency. Unpriced products add nothing."""
    sums: dict[str, Decimal] = {}
    for product in products:
        if (amount := cost(product, party)) is not None:
            sums[product.currency] = sums.get(product.currency, 0) + amount
    return sums
