"""Turning a catalogue's rows into products."""

import re
from dataclasses import dataclass
from pathlib import Path

from orchestrator.catalog.cells import cell_text, identifier
from orchestrator.catalog.facts import fact_text
from orchestrator.catalog.layout import candidates, columns
from orchestrator.catalog.prices import thousands_marks
from orchestrator.catalog.pricing import Conventions, read_charge, read_child_price
from orchestrator.catalog.product_columns import FACTS, LAYOUT, SWITCHES
from orchestrator.catalog.switches import allows_sale
from orchestrator.catalog.tables import Problem, Row, read_table
from orchestrator.catalog.units import capacity_in
from orchestrator.text import fold
from states.products import NO_FACTS, Facts, Product

__all__ = ["LAYOUT", "CatalogFile", "parse_product", "read_catalog"]

_LONGEST = {"id": 100, "name": 300, "destination": 200}
_TEXTS = (*_LONGEST, "city", "region", "country", "type", "description", "url", "image")
_ALONE = Conventions()


@dataclass(frozen=True, slots=True)
class CatalogFile:
    products: list[Product]
    problems: list[Problem]
    ignored_columns: list[str]
    unsold: int = 0  # inactive, hidden, draft and out-of-stock rows


def parse_product(row: Row, file: Conventions = _ALONE) -> Product | None:
    """None when the row is not on sale. Raise ValueError with the cause."""
    keys = tuple(row)
    headers = columns(LAYOUT, keys)
    for name in SWITCHES:
        if (header := headers.get(name)) and not allows_sale(name, header, cell_text(row[header])):
            return None
    cells = {name: cell_text(row[headers[name]]) for name in _TEXTS if name in headers}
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


def _destination(cells: Row) -> str:
    """From the narrowest place to the widest, as in "Paris, França"."""
    places: dict[str, str] = {}
    if cells.get("destination") or cells.get("city"):
        for name in ("city", "destination", "region", "country"):
            for place in filter(None, cells.get(name, "").split(", ")):
                places.setdefault(fold(place), place)
    return ", ".join(places.values())


def _web_address(text: str) -> str:
    return text.replace(" ", "%20") if re.match(r"https?://[^\s/\\]", text, re.IGNORECASE) else ""


def read_catalog(path: Path) -> CatalogFile:
    table = read_table(path, LAYOUT)
    rows = []
    ignored: dict[str, None] = {}
    prices = []
    for number, row in table.rows:
        try:
            headers = columns(LAYOUT, tuple(row))
        except ValueError as error:
            table.report(number, error)
            continue
        rows.append((number, row))
        if len(row) > len(headers):
            ignored |= {header: None for header in row if header not in headers.values()}
        if "price" in headers:
            prices.append(row[headers["price"]])
    file = Conventions(thousands_marks(prices))
    unsold = 0

    first: dict[str, tuple[int, Product]] = {}
    for number, row in rows:
        try:
            product = parse_product(row, file)
        except ValueError as error:
            table.report(number, error)
            continue
        if product is None:
            unsold += 1
            continue
        earlier, kept = first.setdefault(product.id, (number, product))
        if kept != product:
            table.report(number, f"the id {product.id!r} is already on {table.unit} {earlier}")
    products = [product for _, product in first.values()]
    return CatalogFile(products, sorted(table.problems), [name for name in ignored if name], unsold)
