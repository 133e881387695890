"""How a proposal explains its prices: the working of each, the totals, and what they assume."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from orchestrator.money import child_fare, format_money, groups, totals
from orchestrator.packaged import read_toml
from states.products import Product
from states.slots import Slots

WORDS = read_toml("prompts", "proposal.toml")


@dataclass(frozen=True, slots=True)
class Party:
    adults: int
    children: int = 0
    assumed: bool = False  # only the total is known, so all count as adults

    @property
    def size(self) -> int:
        return self.adults + self.children


def party_of(slots: Slots) -> Party | None:
    if not (size := slots.travellers):
        return None
    if slots.children is not None and slots.children <= size:
        return Party(size - slots.children, slots.children)
    return Party(size, assumed=slots.adults != size)


def _counted(kind: str, count: int) -> str:
    return str(WORDS["counts"][kind][count != 1].format(count=count))


def describe(party: Party) -> str:
    adults = _counted("people" if party.assumed else "adults", party.adults)
    children = _counted("children", party.children)
    if party.adults and party.children:
        return str(WORDS["trip"]["party"].format(adults=adults, children=children))
    return children if party.children else adults


def working(product: Product, party: Party | None) -> list[str]:
    """The lines that add up to a product's subtotal."""
    words, price = WORDS["prices"], product.price
    if price is None:
        return [words["unpriced"]]
    if party is None:
        unit = words["per_group" if product.per_group else "per_person"]
        return [unit.format(price=format_money(price, product.currency))]
    return [
        words["times"].format(who=_counted(kind, count), price=format_money(each, product.currency))
        for kind, count, each in _charges(product, price, party)
        if count
    ]


def _charges(product: Product, price: Decimal, party: Party) -> list[tuple[str, int, Decimal]]:
    if product.per_group:
        return [("groups", groups(product, party.size), price)]
    fare = child_fare(product)
    if party.children and fare is not None and fare != price:
        return [("adults", party.adults, price), ("children", party.children, fare)]
    return [("people" if party.children or party.assumed else "adults", party.size, price)]


def remarks(product: Product, party: Party | None) -> Iterator[str]:
    """What is said under the working."""
    words = WORDS["prices"]
    if product.price is None:
        return
    if product.full_price is not None:
        yield words["usual"].format(price=format_money(product.full_price, product.currency))
    if product.per_group and product.group_size:
        yield words["group_size"].format(people=_counted("people", product.group_size))
    if party and party.children and not product.per_group and _child_price_is_text(product):
        yield words["child_to_confirm"]


def _child_price_is_text(product: Product) -> bool:
    return product.child_price is None and bool(product.facts.child_price)


def sums(products: Sequence[Product], party: Party | None) -> list[tuple[str, str]]:
    """Each total, after its label."""
    if party:
        kinds = {"party": totals(products, party.adults, party.children)}
    else:
        kinds = {
            "per_person": totals((each for each in products if not each.per_group), 1, 0),
            "per_group": totals((each for each in products if each.per_group), 1, 0),
        }
    return [
        (WORDS["totals"][kind].format(currency=currency), format_money(amount, currency))
        for kind, amounts in kinds.items()
        for currency, amount in amounts.items()
    ]


def notes(products: Sequence[Product], party: Party | None) -> list[str]:
    priced = [each for each in products if each.price is not None]
    per_person = [each for each in priced if not each.per_group]
    for_children = per_person if party and party.children else []
    applies = {
        "child_is_text": any(map(_child_price_is_text, for_children)),
        "child_as_adult": any(
            each.child_price is None and not each.facts.child_price for each in for_children
        ),
        "split_unknown": bool(party and party.assumed and per_person),
        "group_unknown": any(each.per_group and not each.group_size for each in priced),
        "currencies": len({each.currency for each in priced}) > 1,
        "unpriced": len(priced) < len(products),
        "prices": True,
    }
    return [WORDS["notes"][name] for name in applies if applies[name]]
