"""What a party pays, with the sum shown and with what the catalogue leaves open."""

from collections.abc import Iterator, Sequence

from orchestrator.fares import (
    assumes_a_child_fare,
    charges,
    cost,
    has_an_open_rule,
    is_too_young,
    totals,
)
from orchestrator.money import format_money
from orchestrator.recap import listed
from orchestrator.shopping.words import TEXT, cell, counted
from states.party import Party
from states.products import Product

_TEXT = TEXT["totals"]
A_GROUP = 10


def quote(products: Sequence[Product], party: Party | None, *, together: bool) -> list[str]:
    """`together` adds the products up, as for a selection. Otherwise they are alternatives."""
    if party is None:
        lines = [_TEXT["line"].format(name=p.name, sum=cell(p, "price")) for p in products]
        return [*lines, _TEXT["ask_party"]]
    if len(products) == 1:
        party = party.taking(products[0].id)
    lines = [_TEXT["party"].format(party=_who(party))]
    for each in products:
        some = party.taking(each.id)
        line = _TEXT["line" if some is party else "line_for_some"]
        lines.append(line.format(name=each.name, party=_who(some), sum=_sum(each, party)))
    if together and len(products) > 1:
        lines += _total(products, party)
    lines += [note for product in products for note in _notes(product, party.taking(product.id))]
    if not party.split and any(p.child_price is not None or p.facts.child_price for p in products):
        lines.append(_TEXT["all_as_adults"])
    if any(assumes_a_child_fare(product, party) for product in products):
        lines.append(_TEXT["child_ages_unknown"])
    if party.size >= A_GROUP and not all(product.per_group for product in products):
        lines.append(_TEXT["no_discount"])
    return lines


def _who(party: Party) -> str:
    counts = (("adults" if party.split else "people", party.adults), ("children", party.children))
    return listed(counted(count, _TEXT[kind]) for kind, count in counts if count)


def _sum(product: Product, party: Party) -> str:
    amount, parts = cost(product, party), charges(product, party)
    if amount is None:
        return cell(product, "price")
    total = format_money(amount, product.currency)
    if sum(charge.times for charge in parts) <= 1:
        return _TEXT["group"].format(amount=total) if product.per_group else total
    terms = (
        _TEXT["term"].format(count=count, price=format_money(price, product.currency))
        for _, count, price in parts
    )
    return _TEXT["sum"].format(terms=" + ".join(terms), amount=total)


def _total(products: Sequence[Product], party: Party) -> list[str]:
    if not (sums := totals(products, party)):
        return []
    kind = "partial" if any(product.price is None for product in products) else "total"
    amounts = " + ".join(format_money(amount, code) for code, amount in sums.items())
    return [_TEXT[kind].format(amounts=amounts), *([_TEXT["currencies"]] * (len(sums) > 1))]


def _notes(product: Product, party: Party) -> Iterator[str]:
    rule = product.facts.child_price.rstrip(".")
    counts_children = product.price is not None and party.children and not product.per_group
    applies = {
        "group_size_unknown": product.price and product.per_group and not product.group_size,
        "several_groups": product.price and party.size > (product.group_size or party.size),
        "child_rule_not_applied": has_an_open_rule(product, party),
        "child_rule": counts_children and rule and not has_an_open_rule(product, party),
        "child_as_adult": counts_children and product.child_price is None and not rule,
    }
    yield from (
        _TEXT[name].format(name=product.name, cell=rule, size=product.group_size)
        for name in applies
        if applies[name]
    )
    yield from age_warnings([product], party)


def age_warnings(products: Sequence[Product], party: Party) -> Iterator[str]:
    for each in products:
        if is_too_young(each, party):
            yield _TEXT["too_young"].format(name=each.name, cell=cell(each, "min_age"))
