"""Shopify's product export, under its older and newer headers.

A product's first row holds what its variants share. Further rows with its handle are variants, or
only images.
"""

import re

from orchestrator.catalog.cells import cell_text
from orchestrator.catalog.layout import Layout
from orchestrator.catalog.listings import Listing, Variant, added_field, fields_of, write_rows
from orchestrator.catalog.tables import Table

_OPTIONS = (1, 2, 3)
LAYOUT = Layout(
    headers={
        "id": ("(url )?handle",),
        "name": ("title",),
        "description": ("body|description",),
        "type": ("(custom product )?type",),
        "collection": ("collection",),
        "tags": ("tags",),
        "published": ("published( on online store)?",),
        "status": ("status",),
        "gift_card": ("gift card",),
        "price": ("(variant )?price",),
        "full_price": ("(variant )?compare at price",),
        "tracker": ("(variant )?inventory tracker",),
        "stock": ("(variant )?inventory (qty|quantity)",),
        "stock_policy": ("variant inventory policy|continue selling when out of stock",),
        "image": ("image src|product image url",),
        **{f"option{n}": (f"option ?{n} name",) for n in _OPTIONS},
        **{f"value{n}": (f"option ?{n} value",) for n in _OPTIONS},
    },
    required=(("id",), ("name",), ("price",), ("value1", "published", "tags")),
    # Brackets count, so that "Price (cost)" is not the price.
    plain=lambda header: " ".join(re.findall(r"\w+", header.lower().removesuffix("(html)"))),
)


def convert(table: Table) -> dict[str, str]:
    """Turn the rows into a catalogue's. Return the shop's own columns, with their fields."""
    added = {
        header: name
        for header in table.headers
        if not LAYOUT.claim(header) and (name := added_field(header))
    }
    listings: dict[str, tuple[dict[str, str], Listing]] = {}
    for number, row in table.rows:
        cells = fields_of(table, row)
        if cells["id"] not in listings:
            if not (cells["id"] and cells["name"]):
                table.report(number, "a product's first row needs its handle and its title")
                continue
            more = {header: cell_text(row.get(header)) for header in added}
            listings[cells["id"]] = cells, _listing(cells, more)
        first, listing = listings[cells["id"]]
        if cells is first or cells["price"] or cells["value1"]:
            listing.variants.append(_variant(number, first, cells))
    write_rows(table, (listing for _, listing in listings.values()))
    return added


def _listing(cells: dict[str, str], more: dict[str, str]) -> Listing:
    tags = [tag.strip() for tag in cells["tags"].split(",") if tag.strip()]
    categories = [label for label in (cells["type"], cells["collection"]) if label]
    more["image"] = cells["image"]
    return Listing(cells["id"], cells["name"], cells["description"], "", categories, tags, more)


def _variant(number: int, first: dict[str, str], cells: dict[str, str]) -> Variant:
    options = {
        first[f"option{n}"] or str(n): value
        for n in _OPTIONS
        if (value := cells[f"value{n}"]) and value != "Default Title"
    }
    sold_out = (
        cells["tracker"]
        and re.fullmatch(r"0+(\.0+)?|-.+", cells["stock"])
        and cells["stock_policy"].lower() not in ("continue", "true")
    )
    sold = (
        first["status"].lower() in ("", "active")
        and first["published"].lower() in ("", "true", "verdadeiro", "1")
        and first["gift_card"].lower() not in ("true", "verdadeiro", "1")
        and not sold_out
    )
    # 0.00 is what Shopify writes for no price; among other variants it is a free one.
    price = cells["price"] if options or cells["price"].strip("0.,") else ""
    name = "/".join((first["id"], *options.values()))
    return Variant(number, name, {"price": price, "full_price": cells["full_price"]}, sold, options)
