"""How a proposal explains its prices: the working of each, the totals, and what they assume."""

from collections.abc import Iterator, Sequence

from orchestrator.fares import charges, has_an_open_rule, is_too_young, totals
from orchestrator.money import format_money
from orchestrator.packaged import read_toml
from states.party import Party
from states.products import Product

WORDS = read_toml("prompts", "proposal.toml")


def _counted(kind: str, count: int) -> str:
    return str(WORDS["counts"][kind][count != 1].format(count=count))


def describe(party: Party) -> str:
    adults = _counted("adults" if party.split else "people", party.adults)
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
    lines = []
    for kind, count, each in charges(product, party):
        mixed = kind == "adults" and (count > party.taking(product.id).adults or not party.split)
        who = _counted("people" if mixed else kind, count)
        lines.append(words["times"].format(who=who, price=format_money(each, product.currency)))
    return lines


def remarks(product: Product, party: Party | None) -> Iterator[str]:
    """What is said under the working."""
    words = WORDS["prices"]
    if product.price is None:
        return
    if product.full_price is not None:
        yield words["usual"].format(price=format_money(product.full_price, product.currency))
    if product.per_group and product.group_size:
        yield words["group_size"].format(people=_counted("people", product.group_size))
    if party and has_an_open_rule(product, party):
        yield words["child_to_confirm"]
    if party and is_too_young(product, party):
        yield words["too_young"]


def sums(products: Sequence[Product], party: Party | None) -> list[tuple[str, str]]:
    """Each total, after its label."""
    if party:
        kinds = {"party": totals(products, party)}
    else:
        kinds = {
            "per_person": totals((each for each in products if not each.per_group), Party(1)),
            "per_group": totals((each for each in products if each.per_group), Party(1)),
        }
    return [
        (WORDS["totals"][kind].format(currency=currency), format_money(amount, currency))
        for kind, amounts in kinds.items()
        for currency, amount in amounts.items()
    ]


def notes(products: Sequence[Product], party: Party | None) -> list[str]:
    priced = [each for each in products if each.price is not None]
    per_person = [each for each in priced if not each.per_group]
    for_children = [each for each in per_person if party and party.taking(each.id).children]
    applies = {
        "child_is_text": bool(party and any(has_an_open_rule(each, party) for each in priced)),
        "child_as_adult": any(
            each.child_price is None and not each.facts.child_price for each in for_children
        ),
        "split_unknown": bool(party and not party.split and per_person),
        "group_unknown": any(each.per_group and not each.group_size for each in priced),
        "currencies": len({each.currency for each in priced}) > 1,
        "unpriced": len(priced) < len(products),
        "prices": True,
    }
    return [WORDS["notes"][name] for name in applies if applies[name]]
