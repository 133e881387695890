"""Turning a catalogue's rows into products."""

import re
from dataclasses import dataclass
from pathlib import Path

from orchestrator.catalog.prices import currency_code, parse_price, thousands_marks
from orchestrator.catalog.tables import (
    Layout,
    Problem,
    Row,
    cell_text,
    columns,
    identifier,
    read_table,
)
from orchestrator.text import fold
from states.products import Product

_THING = "(produto|passeio|servico|experiencia|atividade|atracao|tour|product)"
_OF = f"( (d[oa] )?{_THING})?"
_PRICE = "(price|preco|valor|tarifa)"
LAYOUT = Layout(
    headers={
        "id": ("id", f"(id|cod|codigo|code|sku|ref|referencia){_OF}|product (id|code)"),
        "name": ("name|nome", f"(nome|titulo|title){_OF}|product name", _THING),
        "destination": ("destination|destino", "destinos|destinations"),
        "city": ("cidade( (de )?destino)?|city", "localidade|local|localizacao|location"),
        "region": ("region|regiao", "estado|uf|state"),
        "country": ("country|pais",),
        "type": (f"(type|tipo)( d[eoa] {_THING})?", "categoria|category"),
        "price": (
            _PRICE,
            f"{_PRICE} (por pessoa|per person|pp|por pax|(por )?adulto|unitario|(de )?venda|final)",
            f"{_PRICE} (?!.*(custo|cost|net|crianca|infantil|child|chd|total|grupo|comissao)).*",
        ),
        "currency": ("currency|moeda",),
        "description": (f"(description|descricao){_OF}", "detalhes|resumo"),
        "url": (f"(url|link){_OF}", "pagina|site"),
        "image": ("image|imagem|foto", "(url|link) (da )?(imagem|foto)|(image|imagem|foto) url"),
    },
    required=(("id",), ("name",), ("destination", "city")),
)
_LONGEST = {"id": 100, "name": 300, "destination": 200}


@dataclass(frozen=True, slots=True)
class CatalogFile:
    products: list[Product]
    problems: list[Problem]
    ignored_columns: list[str]


def parse_product(row: Row, thousands: str = "") -> Product:
    """Raise ValueError with the cause. `thousands` holds the marks known to group thousands."""
    headers = columns(LAYOUT, tuple(row))
    cells = {name: cell_text(row[header]) for name, header in headers.items()}
    cells["destination"] = _destination(cells)
    for name, longest in _LONGEST.items():
        if not cells.get(name):
            raise ValueError(f"the {name} is empty")
        if len(cells[name]) > longest:
            raise ValueError(f"the {name} is over {longest} characters")
    price_header = headers.get("price", "")
    stated = cells.get("currency") or _currency_in(price_header)
    price, currency = parse_price(row[price_header] if price_header else None, stated, thousands)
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
    )


def _destination(cells: Row) -> str:
    """From the narrowest place to the widest, as in "Paris, França"."""
    places: dict[str, str] = {}
    if cells.get("destination") or cells.get("city"):
        for name in ("city", "destination", "region", "country"):
            for place in filter(None, cells.get(name, "").split(", ")):
                places.setdefault(fold(place), place)
    return ", ".join(places.values())


def _currency_in(header: str) -> str:
    """As in "Preço (US$)"."""
    return next((word for word in re.split(r"[\s_()]+", header)[1:] if currency_code(word)), "")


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
    thousands = thousands_marks(prices)

    first: dict[str, tuple[int, Product]] = {}
    for number, row in rows:
        try:
            product = parse_product(row, thousands)
        except ValueError as error:
            table.report(number, error)
            continue
        earlier, kept = first.setdefault(product.id, (number, product))
        if kept != product:
            table.report(number, f"the id {product.id!r} is already on {table.unit} {earlier}")
    products = [product for _, product in first.values()]
    return CatalogFile(products, sorted(table.problems), [name for name in ignored if name])
