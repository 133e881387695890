"""What a party pays, with the sum shown and with what the catalogue leaves open."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from orchestrator.catalog.price_headers import AGES
from orchestrator.money import child_fare, cost, format_money, groups
from orchestrator.recap import listed
from orchestrator.shopping.words import TEXT, cell, counted
from states.products import Product

_TEXT = TEXT["totals"]


class Party(NamedTuple):
    adults: int
    children: int = 0
    split: bool = True  # False for "4 pessoas", who are priced as adults
    ages: tuple[int, ...] = ()  # of the children, as far as they were said

    def __str__(self) -> str:
        counts = (("adults" if self.split else "people", self.adults), ("children", self.children))
        return listed(counted(count, _TEXT[kind]) for kind, count in counts if count)


def quote(products: Sequence[Product], party: Party | None, *, together: bool) -> list[str]:
    """`together` adds the products up, as for a selection. Otherwise they are alternatives."""
    if party is None:
        lines = [_TEXT["line"].format(name=p.name, sum=cell(p, "price")) for p in products]
        return [*lines, _TEXT["ask_party"]]
    lines = [_TEXT["party"].format(party=party)]
    lines += [_TEXT["line"].format(name=each.name, sum=_sum(each, party)) for each in products]
    if together and len(products) > 1:
        lines += _total(products, party)
    return lines + [note for product in products if (note := _note(product, party))]


def _as_priced(product: Product, party: Party) -> Party:
    """A child who is older than the catalogue's "(4 a 10 anos)" pays as an adult."""
    limits = [
        int(re.findall(r"\d+", band[0])[-1]) - band[0].lower().startswith(("menores", "under"))
        for band in AGES.finditer(product.facts.child_price)
    ]
    older = sum(age > max(limits) for age in party.ages) if limits else 0
    older = min(older, party.children)
    return party._replace(adults=party.adults + older, children=party.children - older)


def _sum(product: Product, party: Party) -> str:
    adults, children, *_ = _as_priced(product, party)
    amount = cost(product, adults, children)
    if amount is None or product.price is None:
        return cell(product, "price")
    if product.per_group:
        counts = [(groups(product, adults + children), product.price)]
    else:
        counts = [(adults, product.price), (children, child_fare(product) or Decimal(0))]
    terms = [
        _TEXT["term"].format(count=count, price=format_money(price, product.currency))
        for count, price in counts
        if count
    ]
    total = format_money(amount, product.currency)
    if sum(count for count, _ in counts) <= 1:
        return _TEXT["group"].format(amount=total) if product.per_group else total
    return _TEXT["sum"].format(terms=" + ".join(terms), amount=total)


def _total(products: Sequence[Product], party: Party) -> list[str]:
    sums = dict.fromkeys((p.currency for p in products if p.price is not None), Decimal(0))
    for product in products:
        if amount := cost(product, *_as_priced(product, party)[:2]):
            sums[product.currency] += amount
    if not sums:
        return []
    kind = "partial" if any(product.price is None for product in products) else "total"
    amounts = " + ".join(format_money(amount, code) for code, amount in sums.items())
    return [_TEXT[kind].format(amounts=amounts), *([_TEXT["currencies"]] * (len(sums) > 1))]


def _note(product: Product, party: Party) -> str:
    if product.price is None or not (party.children or product.per_group):
        return ""
    if product.per_group:
        name = "" if product.group_size else "group_size_unknown"
    elif product.child_price is None:
        name = "child_rule_not_applied" if product.facts.child_price else "child_as_adult"
    else:
        name = "child_rule" if product.facts.child_price else ""
    text = product.facts.child_price.rstrip(".")
    return name and _TEXT[name].format(name=product.name, cell=text)
