"""A web shop's product with its variants, as rows of a catalogue."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from orchestrator.catalog.cells import cell_text, shortened
from orchestrator.catalog.labels import sort_labels
from orchestrator.catalog.layout import columns
from orchestrator.catalog.markup import plain_text
from orchestrator.catalog.price_headers import AGES, INTERNAL
from orchestrator.catalog.product_columns import FACTS, LAYOUT
from orchestrator.catalog.tables import Row, Table
from orchestrator.catalog.units import read_unit
from orchestrator.text import fold

LONGEST_DESCRIPTION = 2_000
_ADDED = {*FACTS, "destination", "city", "region", "country", "currency", "url", "child_price"}
_ADULT = re.compile(r"(adultos?|adults?|adt|inteira)\b")
_CHILD = re.compile(r"(criancas?|infantil|child(ren)?|kids?|chd|bebes?|infants?|colo)\b")
_FOR_A_GROUP = re.compile(r"\b(por|per) |privat\w+.*\d")


@dataclass
class Variant:
    number: int  # of its line
    id: str
    prices: dict[str, str]  # under the catalogue's own headers
    sold: bool
    options: dict[str, str] = field(default_factory=dict)


@dataclass
class Listing:
    id: str
    name: str
    description: str
    type: str
    categories: list[str]
    tags: list[str]
    cells: dict[str, str]  # further columns, under headers that the catalogue knows
    variants: list[Variant] = field(default_factory=list)


def fields_of(table: Table, row: Row) -> dict[str, str]:
    """Every field of the export's layout, empty when the row lacks it."""
    found = columns(table.layout, table.headers)
    return {name: cell_text(row.get(found.get(name, "\0"))) for name in table.layout.headers}


def added_field(label: str) -> str | None:
    """The field that a shop's own column, attribute or option holds."""
    claim = LAYOUT.claim(label)
    return claim[0] if claim and claim[0] in _ADDED else None


def write_rows(table: Table, listings: Iterable[Listing]) -> None:
    table.rows = []
    for listing in listings:
        offers: dict[tuple[str, ...], list[Variant]] = {}
        for variant in listing.variants:
            labels = [fold(value) for value in variant.options.values()]
            if not variant.sold or any(map(INTERNAL.search, labels)):  # such as "Tarifa agência"
                table.rows.append((variant.number, {"active": "0"}))
            else:
                key = tuple(value for value in variant.options.values() if not _age(value))
                offers.setdefault(key, []).append(variant)
        rows = {key: _row(listing, variants) for key, variants in offers.items()}
        # Variants that differ in nothing but a time or a date are one product.
        if len({tuple(sorted(row.items())) for row in rows.values()}) == 1:
            offers = {(): [variant for variants in offers.values() for variant in variants]}
            rows = {(): rows.popitem()[1]}
        for key, variants in offers.items():
            row = rows[key] | _option_facts(variants)
            if key:
                row["id"], row["name"] = variants[0].id, f"{listing.name} - {', '.join(key)}"
            if LAYOUT.missing(LAYOUT.fields(row)):
                cause = "no category or tag is a known place; add a tag such as destino:Paraty"
                table.report(variants[0].number, cause)
            else:
                table.rows.append((variants[0].number, row))


def _age(option: str) -> str:
    plain = fold(option)
    return "adult" if _ADULT.match(plain) else "child" if _CHILD.match(plain) else ""


def _row(listing: Listing, variants: Sequence[Variant]) -> dict[str, str]:
    place, kind = sort_labels(listing.categories, listing.tags)
    row = {
        "id": listing.id,
        "name": listing.name,
        "type": listing.type or kind,
        "description": shortened(plain_text(listing.description), LONGEST_DESCRIPTION),
        "tags": ", ".join(tag for tag in listing.tags if not INTERNAL.search(fold(tag))),
    }
    row |= {header: text for header, text in listing.cells.items() if text}
    if place and not LAYOUT.fields(row) & {"destination", "city"}:
        row["destination"] = place
    for variant in variants:
        child = next((text for text in variant.options.values() if _age(text) == "child"), None)
        if child is None:
            row |= variant.prices
        else:
            ages = AGES.search(child)
            header = f"Preço criança ({ages[0]})" if ages else "Preço criança"
            row[header] = _charged(variant.prices, row.get(header), child)
        for text in variant.options.values():
            if _FOR_A_GROUP.search(fold(text)) and read_unit(text):
                row["price_unit"] = text
    return row


def _charged(prices: Mapping[str, str], other: str | None, label: str) -> str:
    """A sale with dates is left out: the child's cell cannot say when it ends."""
    dated = prices.get("sale_starts") or prices.get("sale_ends")
    price = (not dated and prices.get("sale_price")) or prices["price"]
    if (
        other is None
        and _CHILD.match(fold(label))
        and not re.match("beb|infant\\b|colo", fold(label))
    ):
        return price
    return "; ".join(filter(None, (other, f"{label}: {price}")))


def _option_facts(variants: Sequence[Variant]) -> dict[str, str]:
    values: dict[str, dict[str, None]] = {}
    for variant in variants:
        for name, text in variant.options.items():
            if (known := added_field(name)) and not _age(text) and known != "child_price":
                values.setdefault(known, {})[text] = None
    return {name: ", ".join(texts) for name, texts in values.items()}
