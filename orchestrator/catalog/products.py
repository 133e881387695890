"""Turning a catalogue's rows into products."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from orchestrator.catalog import shopify, woocommerce
from orchestrator.catalog.cells import cell_text, identifier
from orchestrator.catalog.facts import fact_text
from orchestrator.catalog.layout import Layout, candidates, columns
from orchestrator.catalog.markup import plain_text
from orchestrator.catalog.prices import thousands_marks
from orchestrator.catalog.pricing import (
    Conventions,
    read_charge,
    read_child_price,
    settle_unit_column,
)
from orchestrator.catalog.product_columns import FACTS, LAYOUT, PRICES, SWITCHES
from orchestrator.catalog.surroundings import (
    check_public,
    check_units,
    is_internal_sheet,
    place_by_sheet,
    stated_currency,
)
from orchestrator.catalog.switches import allows_sale, stated_state
from orchestrator.catalog.tables import BadFile, Problem, Row, Table, read_tables
from orchestrator.catalog.units import capacity_in
from orchestrator.text import fold
from states.products import NO_FACTS, Facts, Product

__all__ = ["LAYOUT", "CatalogFile", "parse_product", "read_catalog"]

_LONGEST = {"id": 100, "name": 300, "destination": 200}
_TEXTS = (*_LONGEST, "city", "region", "country", "type", "description", "url", "image")
_WEB_ADDRESS = re.compile(r"https?://[^\s/\\]", re.IGNORECASE)
_ALONE = Conventions()
_EXPORTS = {shopify.LAYOUT: shopify.convert, woocommerce.LAYOUT: woocommerce.convert}


@dataclass(slots=True)
class CatalogFile:
    products: list[Product] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    ignored_columns: list[str] = field(default_factory=list)
    unsold: int = 0  # inactive, hidden, draft and out-of-stock rows
    sources: dict[str, list[str]] = field(default_factory=dict)  # the headers behind each field
    ignored_sheets: list[str] = field(default_factory=list)


def parse_product(row: Row, file: Conventions = _ALONE) -> Product | None:
    """None when the row is not on sale. Raise ValueError with the cause."""
    keys = tuple(row)
    headers = columns(LAYOUT, keys)
    for name in SWITCHES:
        if (header := headers.get(name)) and not allows_sale(name, header, cell_text(row[header])):
            return None
    for name in ("region", "days"):
        value = row[headers[name]] if name in headers else None
        if isinstance(value, str) and (on := stated_state(value)) is not None:
            if not on:
                return None
            headers = {other: header for other, header in headers.items() if other != name}
    headers = settle_unit_column(headers, row)
    cells = {name: _text(name, row[headers[name]]) for name in _TEXTS if name in headers}
    cells["destination"] = _destination(cells)
    for name, longest in _LONGEST.items():
        if not cells.get(name):
            raise ValueError(f"the {name} is empty")
        if len(cells[name]) > longest:
            raise ValueError(f"the {name} is over {longest} characters")
    facts = {
        name: fact_text(name, header, row[header])
        for name in FACTS
        if (header := headers.get(name))
    }
    price, currency, unit, full_price = read_charge(row, headers, file)
    child_price = group_size = None
    if "child_price" in headers:
        bands = candidates(LAYOUT, keys)["child_price"]
        child_price, facts["child_price"] = read_child_price(row, bands, currency, file.thousands)
    if unit and unit.per_group:
        facts["price_unit"] = unit.text
        seats = fact_text("", "", row[headers["capacity"]]) if "capacity" in headers else ""
        group_size = (
            unit.size
            or capacity_in(f"{seats} pessoas")
            or capacity_in(cells["name"])
            or capacity_in(cells.get("description", ""))
        )
    return Product(
        id=identifier(cells["id"]),
        name=cells["name"],
        destination=cells["destination"],
        type=cells.get("type", ""),
        price=price,
        currency=currency,
        description=cells.get("description", ""),
        url=_web_address(cells.get("url", "")),
        image=_web_address(cells.get("image", "")),
        full_price=full_price,
        child_price=child_price,
        per_group=bool(unit and unit.per_group),
        group_size=group_size,
        facts=Facts(**facts) if any(facts.values()) else NO_FACTS,
    )


def _text(name: str, value: Any) -> str:
    if isinstance(value, (list, dict)) and name in ("image", "type"):
        value = next(iter(value), "") if isinstance(value, list) else ""
        return cell_text(value) if isinstance(value, str) else ""
    text = cell_text(value)
    if name == "image":  # the first of a gallery
        return re.split(r"[,;| ]+(?=https?://)", text)[0]
    return plain_text(text) if name in ("name", "description") else text


def _destination(cells: Row) -> str:
    """From the narrowest place to the widest, as in "Paris, França"."""
    places: dict[str, str] = {}
    narrowest = (
        ("destination", "city") if "destination" in cells or "city" in cells else ("region",)
    )
    if any(map(cells.get, narrowest)):
        for name in ("city", "destination", "region", "country"):
            for place in filter(None, cells.get(name, "").split(", ")):
                places.setdefault(fold(place), place)
    return ", ".join(places.values())


def _web_address(text: str) -> str:
    return text.replace(" ", "%20") if _WEB_ADDRESS.match(text) else ""


def read_catalog(path: Path) -> CatalogFile:
    """Raise BadFile when nothing in the file can be trusted."""
    file = CatalogFile()
    first: dict[str, tuple[str, int, Product]] = {}
    tables = read_tables(path, [*_EXPORTS, LAYOUT], by_sheet="destination")
    whole = [table for table in tables if LAYOUT.fields(table.headers) & {"destination", "city"}]
    for table in tables:
        if is_internal_sheet(table) or not place_by_sheet(table, needed=not whole):
            file.ignored_sheets.append(table.sheet)
            continue
        check_public(table)
        if convert := _EXPORTS.get(table.layout):
            _note_columns(file, table.layout, table.headers, convert(table))
        check_units(table)
        conventions = Conventions(_survey(file, table), stated_currency(table))
        for number, row in table.rows:
            try:
                product = parse_product(row, conventions)
            except ValueError as error:
                table.report(number, error)
                continue
            if product is None:
                file.unsold += 1
                continue
            sheet, earlier, kept = first.setdefault(product.id, (table.sheet, number, product))
            if kept is product or kept == product:
                continue
            if sheet != table.sheet:  # such as last year's prices
                raise BadFile(f"sheets {sheet!r} and {table.sheet!r} both use the id {kept.id!r}")
            table.report(number, f"the id {product.id!r} is already on {table.unit} {earlier}")
        file.problems += sorted(table.problems)
    if len(file.ignored_sheets) == len(tables):
        raise BadFile("every sheet is named as internal; keep one with the customers' prices")
    file.products = [product for _, _, product in first.values()]
    return file


def _survey(file: CatalogFile, table: Table) -> str:
    """Note the table's columns, and return the marks that group thousands in its prices."""
    shapes = {table.headers: None}
    prices: set[str] = set()
    for _, row in table.rows:
        shapes[keys := tuple(row)] = None
        found = candidates(LAYOUT, keys)
        cells = (row[found[name][0]] for name in PRICES if name in found)
        prices.update(cell for cell in cells if isinstance(cell, str))
    if table.layout is LAYOUT:
        for keys in shapes:
            _note_columns(file, LAYOUT, keys, {})
    return thousands_marks(prices)


def _note_columns(
    file: CatalogFile, layout: Layout, headers: tuple[str, ...], more: Mapping[str, str]
) -> None:
    read = [
        (name, header)
        for name, hits in candidates(layout, headers).items()
        for header in (hits if name == "child_price" else hits[:1])
    ]
    read += [(name, header) for header, name in more.items()]
    for name, header in read:
        if header not in file.sources.setdefault(name, []):
            file.sources[name].append(header)
    unread = set(headers) - {"", *(header for _, header in read), *file.ignored_columns}
    file.ignored_columns += [header for header in dict.fromkeys(headers) if header in unread]
