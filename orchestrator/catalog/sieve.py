"""Which products are known to meet a customer's conditions, and in what order."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import reduce
from operator import and_, ge, gt, le, lt
from typing import NamedTuple

import numpy as np

from orchestrator.catalog import traits
from orchestrator.catalog.index import Index
from orchestrator.catalog.tokens import Field, Mask, Scores, any_of, token
from orchestrator.catalog.words import split, vocabulary
from orchestrator.text import fold
from states.conditions import OF_THE_TRAVELLERS, Aspect, Bound, Condition
from states.products import Product

_COMPARE = {Bound.AT_MOST: le, Bound.UNDER: lt, Bound.AT_LEAST: ge, Bound.OVER: gt}
_FLAGS = (*traits.DAY_PARTS, *traits.WEEKDAYS, *traits.LANGUAGES, "accessible")
_BITS = {flag: 1 << at for at, flag in enumerate(_FLAGS)}
_SPOKEN = re.compile(
    r"\b(?:guia|visita|tour|audioguia)[a-z ]{0,20} em ((?:\w+(?:, | e | ou )?){1,4})"
)
_UNKNOWN = (np.nan, np.nan)


class Sifted(NamedTuple):
    left: Mask
    unmet: tuple[Condition, ...] = ()
    order: Scores | None = None  # highest first
    currency: str = ""
    other_currencies: bool = False


def _flags(product: Product) -> int:
    facts = product.facts
    parts = traits.day_parts(facts.times, facts.duration)
    spoken = traits.languages(facts.languages)
    if not facts.times:
        parts = traits.named_day_parts(fold(f"{product.name} {product.type} {facts.tags}"))
    if not facts.languages and " em " in product.description:
        sentences = filter(_SPOKEN.search, fold(product.description).split(". "))
        said = _SPOKEN.findall(";".join(map(traits.affirmed, sentences)))
        spoken = traits.languages(", ".join(said))
    accessible = ("accessible",) if traits.is_accessible(facts.accessibility) else ()
    return sum(_BITS[flag] for flag in (*parts, *traits.weekdays(facts.days), *spoken, *accessible))


def _column(values: Iterable[object]) -> Scores:
    """None becomes NaN, which meets no comparison."""
    return np.array(list(values), dtype=np.float64)


class Sieve:
    def __init__(self, products: Sequence[Product], index: Index) -> None:
        self._index = index
        self._prices = _column(product.price for product in products)
        self._per_group = np.array([product.per_group for product in products], dtype=bool)
        self._on_sale = np.array([p.full_price is not None for p in products], dtype=bool)
        self._currencies = {
            code: np.array([p.currency == code and p.price is not None for p in products])
            for code in Counter(product.currency for product in products)
        }
        lengths = [traits.minutes(product.facts.duration) or _UNKNOWN for product in products]
        self._shortest, self._longest = (_column(each[end] for each in lengths) for end in (0, 1))
        self._youngest = _column(traits.youngest(product.facts.min_age) for product in products)
        self._flags = np.array([_flags(product) for product in products], dtype=np.int32)

    def sift(self, among: Mask, conditions: Collection[Condition]) -> Sifted:
        if not (conditions and among.any()):
            return Sifted(among)
        priced = [c for c in conditions if c.aspect is Aspect.PRICE or c.word in _BY_PRICE]
        meets = {c: among & self._meets(c, "") for c in conditions if c not in priced}
        # The currency is chosen among the products that the other conditions leave.
        suitable = reduce(and_, meets.values(), among)
        currency, others = self._currency(suitable if suitable.any() else among, priced)
        meets |= {each: among & self._meets(each, currency) for each in priced}
        left = reduce(and_, meets.values())
        unmet: tuple[Condition, ...] = ()
        if not left.any():
            alone = tuple(each for each in conditions if not meets[each].any())
            limits = tuple(each for each in conditions if each.aspect is not Aspect.ORDER)
            if reduce(and_, (meets[each] for each in limits), among).any():
                # What meets the limits lacks the price or the duration to be sorted by.
                alone = tuple(each for each in conditions if each not in limits)
            # If each is met by some product, the newest is the one too many.
            unmet = alone or limits
            left = reduce(and_, (meets[c] for c in meets if c not in (alone or unmet[-1:])), among)
        orders = (each.word for each in conditions if each.aspect is Aspect.ORDER)
        near = (
            "cheapest" if each.bound in (Bound.AT_MOST, Bound.UNDER) else "dearest"
            for each in unmet
            if each.aspect is Aspect.PRICE and not others
        )
        word, left = next(orders, "") or next(near, ""), left if left.any() else among
        mixed = sum((mask & left).any() for mask in self._currencies.values()) > 1
        order = None if mixed and word in _BY_PRICE else self._order(word)
        return Sifted(left, unmet, order, currency, others)

    def suiting_the_travellers(self, among: Mask, conditions: Collection[Condition]) -> Mask:
        """A budget can stretch for an alternative. An age or a wheelchair cannot."""
        needs = (each for each in conditions if each.aspect in OF_THE_TRAVELLERS)
        return reduce(and_, (self._meets(each, "") for each in needs), among)

    def _currency(self, among: Mask, priced: Collection[Condition]) -> tuple[str, bool]:
        """The one that the customer named; else reais, if any price is; else the commonest."""
        if not priced:
            return "", False
        counts = {code: int((mask & among).sum()) for code, mask in self._currencies.items()}
        named = next((c.word for c in priced if c.aspect is Aspect.PRICE and c.word), "")
        chosen = named or ("BRL" if counts.get("BRL") else max(counts, key=counts.__getitem__))
        return chosen, any(count for code, count in counts.items() if code != chosen)

    def _meets(self, condition: Condition, currency: str) -> Mask:
        compare, amount = _COMPARE[condition.bound], float(condition.amount or 0)
        currency = condition.word or currency if condition.aspect is Aspect.PRICE else currency
        in_currency = self._currencies.get(currency, np.zeros(len(self._prices), dtype=bool))
        meets: Mask
        match condition.aspect:
            case Aspect.PRICE:
                meets = in_currency & compare(self._prices, amount)
            case Aspect.DURATION:
                meets = compare(self._longest if compare in (le, lt) else self._shortest, amount)
            case Aspect.AGE:
                meets = self._youngest <= amount
            case Aspect.ON_SALE:
                meets = self._on_sale
            case Aspect.INCLUSION:
                meets = self._includes(condition.word)
            case Aspect.ORDER:
                meets = in_currency if condition.word in _BY_PRICE else self._longest > 0
            case _:
                flags = condition.word.split() or ["accessible"]
                meets = (self._flags & sum(_BITS.get(flag, 0) for flag in flags)) != 0
        return meets

    def _includes(self, words: str) -> Mask:
        keys = [sense.key for sense in vocabulary().senses(split(words))]
        keys += [key for each in keys for key in vocabulary().counts_as.get(each, ())]
        has, lacks = (
            self._index.mask(any_of(*(token(field, key) for key in keys)))
            for field in (Field.INCLUDED, Field.WITHOUT)
        )
        return has & ~(lacks & ~self._index.mask(any_of(*(token(Field.LISTED, k) for k in keys))))

    def _order(self, word: str) -> Scores | None:
        """A group's price cannot be compared with one person's, so those come last."""
        if not word:
            return None
        column = self._prices
        if word not in _BY_PRICE:  # "a partir de 2h" sorts as 2 hours
            column = np.where(np.isinf(self._longest), self._shortest, self._longest)
        order = np.nan_to_num(-column if word in ("cheapest", "shortest") else column, nan=-1e14)
        return order - 1e13 * self._per_group if word in _BY_PRICE else order


_BY_PRICE = ("cheapest", "dearest")
