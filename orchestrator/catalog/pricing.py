"""What a row's price columns come to: the charge, its currency and unit, a sale, a child's."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from babel.numbers import get_currency_precision

from orchestrator.catalog.cells import cell_text
from orchestrator.catalog.facts import fact_text
from orchestrator.catalog.layout import plain_header
from orchestrator.catalog.price_headers import AGES, NET_RATE, PriceHeader, price_header
from orchestrator.catalog.prices import currency_code, is_free, parse_price
from orchestrator.catalog.tables import Row
from orchestrator.catalog.units import GROUP, PERSON, Unit, read_unit
from orchestrator.money import format_money
from orchestrator.text import fold

_LONGEST_PRICE = 200
_UNIT_AFTER = re.compile(
    r"(\D*\d[\d.,' ’]*?\D*?)[ ,(–-]*"
    r"((?:(?<![a-z])(?:por|per|para|for|at[eé]|up to|cada|each|o|a|pp|p\.p"
    rf"|{GROUP}|{PERSON})\b|p?/).*)",
    re.IGNORECASE,
)
_WAS_NOW = re.compile(r"de:? (\D{0,4}[\d.,]*\d\D{0,6}?),? por:? (\D{0,4}\d.*)", re.IGNORECASE)
_AMOUNT = re.compile(r"\W*[A-Z]{0,3}\W*\d[\d., ]*€?")
_UNSIGNED = re.compile(r"[\d.,' ’$]*")
_WORDS = re.compile(r"[a-z]{2}|p\.p|b2b", re.IGNORECASE)
_YES = re.compile(r"sim|s|yes|true|verdadeiro|x")
_YES_OR_NO = re.compile(rf"{_YES.pattern}|nao|n|no|false|falso")
_PER_CHILD = re.compile(r"(por |per |/ ?)(crian[cç]a|child|pessoa|person)|\bcada\b", re.IGNORECASE)
_plain = lru_cache(maxsize=256)(plain_header)
_LEAST_SHARE = Decimal("0.3")  # of the price: under a bare "Promoção", less may be the discount


@dataclass(frozen=True, slots=True)
class Conventions:
    """What the rest of a file says about a row's prices."""

    thousands: str = ""  # the marks known to group thousands
    currency: str = ""  # from the title
    today: date | None = None


class Charge(NamedTuple):
    amount: Decimal | None
    currency: str
    unit: Unit | None = None
    full: Decimal | None = None


def settle_unit_column(headers: dict[str, str], row: Row) -> dict[str, str]:
    """Two headers hold a unit in some shops only: "Preço por" may be a sale, and "Base" a town."""
    header = headers.get("price_unit")
    if header is None or (plain := _plain(header)) not in ("preco por", "valor por", "base"):
        return headers
    text = fact_text("price_unit", header, row[header])
    rest = {name: each for name, each in headers.items() if name != "price_unit"}
    if plain == "base":
        return headers if read_unit(text) else rest
    return {"sale_price": header} | rest if _AMOUNT.fullmatch(text) else headers


def read_charge(row: Row, headers: Mapping[str, str], file: Conventions) -> Charge:
    """Raise ValueError with the cause."""
    stated = cell_text(row[headers["currency"]]) if "currency" in headers else ""
    found: dict[str, Charge] = {}
    charge = None
    for name in ("price", "group_price", "full_price", "sale_price"):
        if name not in headers or (name == "group_price" and found):
            continue
        header, value = headers[name], _scalar(row[headers[name]])
        if name == "group_price" and _YES_OR_NO.fullmatch(fold(cell_text(value))):
            continue
        if name == "sale_price" and _is_no_sale(header, value):
            continue
        usual = charge.currency if charge and found else file.currency
        cell = _read_cell(header, value, stated, usual, file.thousands)
        if not found:
            charge = cell
        if cell.amount is not None:
            found[name] = cell
    if charge is None:
        _refuse_doubtful(row)
        charge = _read_cell("price", None, stated, file.currency, "")
    if any(cell.currency != charge.currency for cell in found.values()):
        raise ValueError("the usual price and the sale price are in different currencies")
    if charge.amount is not None:
        full = found["full_price"].amount if "full_price" in found else None
        if full is not None and full > charge.amount:
            charge = charge._replace(full=full)
        sale = found["sale_price"].amount if "sale_price" in found else None
        if sale and charge.amount and sale < charge.amount and _sale_is_on(row, headers, file):
            if _header(headers["sale_price"]).bare and sale < charge.amount * _LEAST_SHARE:
                raise ValueError(f"the sale price {sale} may be a discount; write what is charged")
            charge = charge._replace(amount=sale, full=charge.full or charge.amount)
    return _with_unit(charge, row, headers, next(iter(found), None))


def _refuse_doubtful(row: Row) -> None:
    """With no other price, leaving such a column out would unprice the product unnoticed."""
    for header, value in row.items():
        if _header(header).role == "doubtful rate" and re.search(r"\d", str(value)):
            raise ValueError(f"{header!r} may not be what a customer pays; if it is, name it Preço")


def _scalar(value: Any) -> Any:
    if isinstance(value, dict):  # {"amount": 45, "currency": "EUR"}
        keys = {fold(key).replace("_", ""): cell_text(item) for key, item in value.items()}
        currency = keys.pop("currency", "") or keys.pop("currencycode", "") or keys.pop("moeda", "")
        if len(keys) == 1 and keys.keys() <= {"amount", "value", "valor"}:
            return f"{currency} {keys.popitem()[1]}".strip()
    return cell_text(value) if isinstance(value, list | dict) else value


def _header(header: str) -> PriceHeader:
    return price_header(header) or PriceHeader("price")


def _is_no_sale(header: str, value: Any) -> bool:
    """Exports write 0 for none, and the cell may be a flag or a campaign's name."""
    text = cell_text(value)
    if text.startswith("#"):  # a formula's error, which may hide a sale
        return False
    return not any(map(str.isdigit, text.replace("0", ""))) or (
        text == "1" and _header(header).bare
    )


@lru_cache(maxsize=8192, typed=True)
def _read_cell(header: str, value: Any, stated: str, usual: str, thousands: str) -> Charge:
    """`stated` is the row's currency, which binds. `usual` holds only when nothing else says."""
    about = _header(header)
    if len({currency_code(stated), currency_code(about.currency)} - {None}) > 1:
        raise ValueError(f"the currency is {stated}, but the price is under {header!r}")
    stated = stated or about.currency
    text = cell_text(value)
    if len(text) > _LONGEST_PRICE:
        raise ValueError(f"the price is over {_LONGEST_PRICE} characters")
    unit = None
    if _WORDS.search(text):
        _check_public(text)
        if both := _WAS_NOW.fullmatch(text):
            was = _read_cell(header, both[1], stated, usual, thousands)
            now = _read_cell(header, both[2], stated, was.currency, thousands)
            if was.currency == now.currency and (was.amount or 0) > (now.amount or 0) > 0:
                return now._replace(full=was.amount)
        if parts := _UNIT_AFTER.fullmatch(text):
            unit = read_unit(parts[2].rstrip(")") if "(" not in parts[2] else parts[2])
            if unit is None or unit.more_figures:
                raise ValueError(f"the price {text!r} is not one amount, per person or per group")
            value = text = parts[1]
    if not stated and _UNSIGNED.fullmatch(text):
        stated = usual if "$" not in text or usual != "BRL" else ""
    amount, currency = parse_price(value, stated, thousands)
    if amount and about.cents:
        if amount != int(amount):
            raise ValueError(f"the price {text!r} under {header!r} is not a whole number of cents")
        amount = Decimal(int(amount)).scaleb(-get_currency_precision(currency))
    return Charge(amount, currency, unit)


@lru_cache(maxsize=1024)
def _check_public(text: str) -> None:
    if NET_RATE.search(fold(text)):
        raise ValueError("the price is marked as an internal rate")


def _with_unit(charge: Charge, row: Row, headers: Mapping[str, str], source: str | None) -> Charge:
    unit = charge.unit
    header = headers.get("price_unit")
    if header and (text := fact_text("price_unit", header, row[header])):
        _check_public(text)
        stated = read_unit(text)
        if stated is None and charge.amount is not None:
            raise ValueError(f"unknown price unit {text!r}; write 'por pessoa' or 'por grupo'")
        if stated and unit and stated.per_group != unit.per_group:
            raise ValueError(f"the price is {unit.text!r}, but its unit is {text!r}")
        if stated and not (unit and unit.size and not stated.size):
            unit = stated
    elif "group_price" in headers and _YES.fullmatch(fold(str(row[headers["group_price"]]))):
        unit = unit if unit and unit.per_group else read_unit("por grupo")  # as `per_group: true`
    elif not (unit and unit.per_group):
        named = _header(headers[source]).unit if source and not unit else None
        unit = named if named and named.per_group else None
    return charge if unit is charge.unit else charge._replace(unit=unit)


def _sale_is_on(row: Row, headers: Mapping[str, str], file: Conventions) -> bool:
    starts, ends = (
        _day(cell_text(row[headers[name]])) if name in headers else None
        for name in ("sale_starts", "sale_ends")
    )
    if not (starts or ends):
        return True
    today = file.today or datetime.now(ZoneInfo("America/Sao_Paulo")).date()
    return (starts or today) <= today <= (ends or today)


def _day(text: str) -> date | None:
    if not text.strip("-–—"):
        return None
    try:
        if day_first := re.match(r"(\d\d?)[/.-](\d\d?)[/.-](\d{4})\b", text):
            return date(int(day_first[3]), int(day_first[2]), int(day_first[1]))
        return date.fromisoformat(text[:10].replace("/", "-"))
    except ValueError:
        raise ValueError(f"the sale's date {text!r} is not a date such as 31/12/2030") from None


def read_child_price(
    row: Row, headers: Sequence[str], currency: str, thousands: str
) -> tuple[Decimal | None, str]:
    """The amount when there is only one, and the text when it says more than that amount."""
    cells = {}
    for header in headers:
        if text := fact_text("child_price", header, row[header]):
            value = text if isinstance(row[header], str | list | bool) else row[header]
            cells[header] = _child_cell(header, value, currency, thousands)
    if len(cells) == 1:
        return cells.popitem()[1]
    texts = (  # a column for each age band
        text if text or amount is None else f"{header}: {format_money(amount, currency)}"
        for header, (amount, text) in cells.items()
    )
    return None, "; ".join(filter(None, texts))


@lru_cache(maxsize=8192, typed=True)
def _child_cell(header: str, value: Any, currency: str, marks: str) -> tuple[Decimal | None, str]:
    about, text = _header(header), cell_text(value)
    if (about.bare and _YES_OR_NO.fullmatch(fold(text))) or NET_RATE.search(fold(text)):
        return None, ""
    band = (
        AGES.search(text)
        if re.search(r"(?i)anos|year|yr|age|\(|\d[ay]\b|\bat[eé] \d\d?$", text)
        else None
    )
    rest = _PER_CHILD.sub("", text.replace(band[0], "") if band else text).strip(" ():,-–")
    if text.startswith("-"):
        return None, text
    try:
        bare = rest if isinstance(value, str) else value
        amount, own, unit, _ = _read_cell(header, bare, "", currency, marks)
    except ValueError:
        amount, own, unit = None, currency, None
    if amount and not band and (about.ages or own != currency):
        text = format_money(amount, own)
    if about.ages and not band:
        text = f"{'Grátis' if amount == 0 and not is_free(text) else text} ({about.ages})"
    banded = bool(band or about.ages)
    # "Grátis até 5 anos" says nothing of what an older child pays.
    if amount is None or unit or (amount == 0 and banded) or (amount and own != currency):
        return None, text
    return amount, text if banded else ""
