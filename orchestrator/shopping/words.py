"""Prices, facts and conditions in words, from `prompts/shopping.toml`."""

import re
from collections.abc import Iterable

from orchestrator.catalog.traits import WEEKDAYS, weekdays
from orchestrator.catalog.words import split
from orchestrator.fares import child_fare
from orchestrator.money import format_money
from orchestrator.packaged import read_toml
from orchestrator.recap import listed
from orchestrator.text import fold
from orchestrator.understanding.rules.periods import MONTHS
from states.conditions import Aspect, Condition
from states.products import Product

TEXT: dict[str, dict[str, str]] = read_toml("prompts", "shopping.toml")
_PRICES, _CONDITIONS = TEXT["prices"], TEXT["conditions"]
_MONTH = re.compile(r"(?i)\b(jan|fev|mar|abr|mai|jun|jul|ago|set|out|nov|dez)")
_ON_A_CARD = ("duration", "times", "min_age", "child_price")
_LONGEST_ON_A_CARD = 60


def counted(count: int, forms: str) -> str:
    return f"{count} {forms.split('|')[count != 1]}"


def price_text(product: Product) -> str:
    if product.price is None:
        return _PRICES["unpriced"]
    unit = "per_group" + "_of" * bool(product.group_size) if product.per_group else "per_person"
    price = format_money(product.price, product.currency)
    return _PRICES[unit].format(price=price, size=product.group_size)


def full_price_text(product: Product) -> str:
    return "" if product.full_price is None else format_money(product.full_price, product.currency)


def cell(product: Product, fact: str) -> str:
    """A fact's text; empty when it is unknown."""
    if fact == "price":
        price, full = price_text(product), full_price_text(product)
        return _PRICES["on_sale"].format(price=price, full=full) if full else price
    text: str = getattr(product.facts, fact)
    if fact == "child_price" and not text and product.child_price is not None:
        fare = child_fare(product) or product.child_price
        return format_money(fare, product.currency) if fare else _PRICES["free"]
    if fact == "min_age" and text.isdecimal():
        return counted(int(text), _CONDITIONS["years"])
    return text


def all_facts(product: Product) -> dict[str, str]:
    return {
        fact: text for fact in TEXT["labels"] if fact != "price" and (text := cell(product, fact))
    }


def has_a_season(product: Product) -> bool:
    return _MONTH.search(product.facts.days) is not None


def names_a_month(text: str) -> bool:
    return not set(MONTHS).isdisjoint(split(text))


def runs_only_some_days(product: Product) -> bool:
    return 0 < len(weekdays(fold(product.facts.days))) < len(WEEKDAYS) or has_a_season(product)


def card_facts(product: Product) -> list[dict[str, str]]:
    """The few that decide a purchase. A long one is left for a question, not cut."""
    shown = (*_ON_A_CARD, "days") if runs_only_some_days(product) else _ON_A_CARD
    cells = ((fact, cell(product, fact)) for fact in shown)
    return [
        {"label": TEXT["labels"][fact], "value": text}
        for fact, text in cells
        if 0 < len(text) <= _LONGEST_ON_A_CARD
    ]


def conditions_text(conditions: Iterable[Condition]) -> str:
    limits = [_condition(each) for each in conditions if each.aspect is not Aspect.ORDER]
    order = [_condition(each) for each in conditions if each.aspect is Aspect.ORDER]
    return ", ".join((*([listed(limits)] if limits else ()), *order))


def _condition(condition: Condition) -> str:
    aspect, amount, value = condition.aspect, condition.amount, condition.word
    if aspect is Aspect.PRICE and amount is not None:
        value = format_money(amount, condition.word or "BRL")
    elif aspect is Aspect.DURATION and amount is not None:
        hours, minutes = divmod(int(amount), 60)
        value = f"{hours}h{f'{minutes:02}' if minutes else ''}" if hours else f"{minutes} min"
    elif aspect is Aspect.AGE:
        if not amount:
            return _CONDITIONS["any_age"]
        value = counted(int(amount), _CONDITIONS["years"])
    elif aspect in (Aspect.DAY_PART, Aspect.WEEKDAY):
        return _CONDITIONS["or"].join(_CONDITIONS[f"{aspect} {word}"] for word in value.split())
    keys = (f"{aspect} {condition.bound}", f"{aspect} {condition.word}", aspect)
    return next(_CONDITIONS[key] for key in keys if key in _CONDITIONS).format(value=value)
