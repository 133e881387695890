"""WooCommerce's product export, in English or Portuguese.

A variation is a row of its own, which names its parent by SKU or as "id:12".
"""

import re

from orchestrator.catalog.cells import cell_text
from orchestrator.catalog.layout import Layout, plain_header
from orchestrator.catalog.listings import Listing, Variant, added_field, fields_of, write_rows
from orchestrator.catalog.markup import plain_text
from orchestrator.catalog.tables import Table

_ATTRIBUTES = range(1, 21)
_META = re.compile(r"(?:meta|metadado): ?([^_ ].*)", re.IGNORECASE)  # "_" starts a private key
_SHORTCODE = re.compile(r"\[/?(?:[a-z]+_\w+|caption|gallery|embed|video)\b[^\[\]]*\]")
LAYOUT = Layout(
    headers={
        "id": ("id",),
        "kind": ("type|tipo",),
        "sku": ("sku|ref",),
        "name": ("name|nome",),
        "published": ("published|publicado",),
        "visible": ("visibility in catalog(ue)?|visibilidade no catalogo",),
        "summary": ("short description|descricao (curta|breve)",),
        "description": ("description|descricao",),
        "in_stock": ("in stock|em (estoque|stock)",),
        "price": ("regular price|preco( normal)?",),
        "sale_price": ("sale price|preco promocional",),
        "sale_starts": ("date sale price starts|data d.* promo.* (comeca|inicia).*",),
        "sale_ends": ("date sale price ends|data d.* promo.* termina.*",),
        "categories": ("categories|categorias",),
        "tags": ("tags|etiquetas",),
        "image": ("images|imagens",),
        "parent": ("parent|ascendente|pai",),
        "url": ("external url|url extern[oa]",),
        **{
            f"{name}{n}": (pattern.format(n),)
            for n in _ATTRIBUTES
            for name, pattern in {
                "attribute": "attribute {0} name|nome do atributo {0}",
                "values": "attribute {0} values?|valor(es)? do atributo {0}",
                "shown": "attribute {0} visible|visibilidade do atributo {0}",
            }.items()
        },
    },
    required=(("id", "sku"), ("kind",), ("name",), ("categories",), ("visible", "parent")),
    # Brackets count, so that "Preço (custo)" is not the price.
    plain=lambda header: plain_header(re.sub(r"\(e?s\)", "", header).replace("(", " ")),
)


def convert(table: Table) -> dict[str, str]:
    """Turn the rows into a catalogue's. Return the shop's own columns, with their fields."""
    labels = {
        header: meta[1] if (meta := _META.fullmatch(header)) else header
        for header in table.headers
        if not LAYOUT.claim(header)
    }
    added = {header: name for header, label in labels.items() if (name := added_field(label))}
    parents: dict[str, tuple[dict[str, str], Listing]] = {}
    products = []
    variations = []
    for number, row in table.rows:
        # The export puts a quote before what a spreadsheet would take for a formula.
        cells = {
            name: text[1:] if re.match("'[-=+@]", text) else text
            for name, text in fields_of(table, row).items()
        }
        if "variation" in cells["kind"]:
            variations.append((number, cells))
            continue
        listing = _listing(cells, {labels[header]: cell_text(row.get(header)) for header in added})
        products.append((number, cells, listing))
        parents[cells["sku"]] = parents[f"id:{cells['id']}"] = cells, listing
    for number, cells in variations:
        if not cells["parent"] or cells["parent"] not in parents:
            table.report(number, f"the variation's parent {cells['parent']!r} is not in the file")
            continue
        parent, listing = parents[cells["parent"]]
        variant = _variant(number, cells, _attributes(cells))
        variant.sold = variant.sold and _is_sold(parent)
        listing.variants.append(variant)
    for number, cells, listing in products:
        # A grouped product only lists others, which have rows of their own.
        if not listing.variants and "grouped" not in cells["kind"]:
            listing.variants.append(_variant(number, cells, {}))
    write_rows(table, (listing for _, _, listing in products))
    return added


def _listing(cells: dict[str, str], more: dict[str, str]) -> Listing:
    summary, body = (
        plain_text(_SHORTCODE.sub("", cells[name].replace("\\n", "<br>")))
        for name in ("summary", "description")
    )
    if summary and body and summary not in body:
        body = f"{summary}{'' if summary[-1] in '.!?' else '.'} {body}"
    for label, text in _attributes(cells).items():
        if name := added_field(label):
            more[name if name not in ("duration", "min_age") else label] = text
    more |= {name: cells[name] for name in ("image", "url") if cells[name]}
    categories, tags = _listed(cells["categories"]), _listed(cells["tags"])
    code = cells["id"] or cells["sku"]
    return Listing(code, cells["name"], body or summary, "", categories, tags, more)


def _attributes(cells: dict[str, str]) -> dict[str, str]:
    return {
        cells[f"attribute{n}"]: ", ".join(_listed(cells[f"values{n}"]))
        for n in _ATTRIBUTES
        if cells[f"values{n}"] and cells[f"shown{n}"] != "0"
    }


def _listed(text: str) -> list[str]:
    items = (item.replace("\\,", ",").strip() for item in re.split(r"(?<!\\),", text))
    return [plain_text(item) for item in items if item]


def _is_sold(cells: dict[str, str]) -> bool:
    """Published is 0 when private, -1 as a draft and 2 while pending."""
    return (
        cells["published"].lower() in ("", "1", "true")
        and cells["visible"] != "hidden"
        and cells["in_stock"].lower() not in ("0", "false")
    )


def _variant(number: int, cells: dict[str, str], options: dict[str, str]) -> Variant:
    prices = {name: cells[name] for name in ("price", "sale_price", "sale_starts", "sale_ends")}
    return Variant(number, cells["id"] or cells["sku"], prices, _is_sold(cells), options)
