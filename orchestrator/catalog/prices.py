"""Prices and currencies as they are typed in a catalogue."""

import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import Any

from babel.numbers import get_currency_precision, is_currency

from orchestrator.catalog.cells import cell_text
from orchestrator.catalog.layout import spaced
from orchestrator.text import fold

_CURRENCIES = {
    name: code
    for code, names in {
        "BRL": ("r$", "real", "reais"),
        "USD": ("us$", "u$", "u$s", "u$d", "dolar", "dolares", "dollar", "dollars"),
        "EUR": ("€", "euro", "euros"),
        "GBP": ("£", "libra", "libras"),
    }.items()
    for name in names
}
# "Sol e Mar", "Top", "All" and "Cup" are words first, so in running text only these are codes.
_COMMON_CODE = re.compile(
    "brl|usd|eur|gbp|ars|clp|uyu|pyg|cop|pen|bob|mxn|cad|aud|nzd|chf|jpy|cny|aed|zar|thb"
)
_OTHER_DOLLARS = {"canad": "CAD", "austral": "AUD", "neozel": "NZD"}
_PESOS = {"argentin": "ARS", "chilen": "CLP", "urugua": "UYU", "colombi": "COP", "mexican": "MXN"}
_UNPRICED = re.compile(
    r"(r\$ ?)?[-–—]*|n/?[ad]|null|(preco |valor )?(sob (consulta|orcamento|cotacao)"
    r"|(a )?(consultar|combinar|definir|confirmar)|consulte(-nos)?)[.!]?"
    r"|(price )?(on|upon) (request|application)|poa|tb[acd]"
)
_FREE = re.compile(r"gratis|gratuit[oa]|free( of charge)?|cortesia|isent[oa]|nao pagam?|sem custo")
_PRICE = re.compile(r"([^\d.,(−-]*)(\d(?:[\d.,' ’]*\d)?)([^\d.,)−-]*)")
_LONE_MARK = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")  # 1.250: a thousand or one?
_AMOUNT = re.compile(
    r"(?P<whole>\d+|[1-9]\d{0,2}(?P<group>[.,' ’])\d{3}(?:(?P=group)\d{3})*)"
    r"(?:(?!(?P=group))(?P<mark>[.,])(?P<cents>\d+))?"
)
_TOO_MUCH = 10**12


@lru_cache(maxsize=256)
def currency_code(text: str) -> str | None:
    code = _CURRENCIES.get(fold(text), text.upper())
    return code if is_currency(code) else None


def currencies_in(text: str) -> list[str]:
    """Those that a header or a title names. "$" and "pesos" stand for one that is not said."""
    found: dict[str, str] = {}
    words = re.findall(r"(?:\b[a-z]{1,2})?\$[sd]?|[€£]|[a-z]+", spaced(text))
    for word, following in zip(words, [*words[1:], ""], strict=False):
        kinds = _PESOS if word == "pesos" else _OTHER_DOLLARS if word[:3] == "dol" else {}
        if code := next((kinds[start] for start in kinds if following.startswith(start)), None):
            found[code] = code
        elif word in _CURRENCIES or _COMMON_CODE.fullmatch(word) or "$" in word or word == "pesos":
            found.setdefault(currency_code(word) or word, word.upper())
    if len(found) > 1:
        found.pop("$", None)
    return list(found.values())


def is_free(text: str) -> bool:
    return _FREE.fullmatch(fold(text)) is not None


def thousands_marks(prices: Iterable[Any]) -> str:
    """Which of "." and "," groups thousands, going by the prices that can be read only one way."""
    decimal_marks = set()
    for price in prices:
        parts = _PRICE.match(cell_text(price)) if isinstance(price, str) else None
        if parts and not _LONE_MARK.fullmatch(parts[2]) and (amount := _AMOUNT.fullmatch(parts[2])):
            decimal_marks.add(amount["mark"])
    return "".join(mark for mark in ".," if mark not in decimal_marks) if decimal_marks else ""


def parse_price(value: Any, stated: str, thousands: str) -> tuple[Decimal | None, str]:
    """The amount and its currency. `stated` is the currency that the row or the header names."""
    currency = currency_code(stated) if stated else None
    if stated not in ("", "$") and not currency:
        raise ValueError(f"unknown currency {stated!r}; use a code such as BRL")
    text = cell_text(value)
    if stated == "R$":  # as it does before an amount
        thousands += "."
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        amount = Decimal(text)
    elif text[-1:].isdigit():
        amount, currency = _parse_text(text, currency, thousands)
    elif _UNPRICED.fullmatch(fold(text)):
        return None, currency or "BRL"
    elif is_free(text):
        amount = Decimal(0)
    else:
        amount, currency = _parse_text(text, currency, thousands)
    if not (amount.is_finite() and 0 <= amount < _TOO_MUCH):
        raise ValueError(f"the price {text!r} is out of range")
    if stated == "$" and not currency:
        raise ValueError(f"the price {text!r} does not say which $; write R$, US$ or a code")
    currency = currency or "BRL"
    # A formula's result is rounded as the spreadsheet shows it.
    return amount.quantize(_smallest(currency), ROUND_HALF_UP), currency


@lru_cache(maxsize=256)
def _smallest(currency: str) -> Decimal:
    return Decimal(1).scaleb(-max(2, get_currency_precision(currency)))


def _parse_text(text: str, currency: str | None, thousands: str) -> tuple[Decimal, str | None]:
    parts = _PRICE.fullmatch(text)
    number = parts and _AMOUNT.fullmatch(parts[2])
    if not (parts and number):
        raise ValueError(f"the price {text!r} is not an amount such as 1.250,50")
    sign = (parts[1] + parts[3]).strip()
    if sign == "$":
        if currency in (None, "EUR", "GBP"):
            raise ValueError(f"the price {text!r} does not say which $; write R$, US$ or a code")
    elif sign:
        own = currency_code(sign)
        if not own:
            raise ValueError(f"the price {text!r} is not an amount such as 1.250,50")
        if currency and own != currency:
            raise ValueError(f"the price {text!r} is in {own}, but the currency is {currency}")
        currency = own
    if lone := _LONE_MARK.fullmatch(parts[2]):
        if lone[1] not in thousands and (sign, lone[1]) != ("R$", "."):
            raise ValueError(f"the price {text!r} can be read two ways; write it with its cents")
        return Decimal(parts[2].replace(lone[1], "")), currency
    whole = number["whole"].replace(number["group"] or "", "")
    return Decimal(f"{whole}.{number['cents'] or 0}"), currency
