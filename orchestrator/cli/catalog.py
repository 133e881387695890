"""`trip catalog`: what a catalogue holds, what is wrong with it, and what a search finds."""

import argparse
import asyncio
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from orchestrator.catalog.products import CatalogFile, read_catalog
from orchestrator.catalog.search import LocalCatalog
from orchestrator.catalog.tables import BadFile
from orchestrator.errors import SetupError
from orchestrator.money import format_money
from states.products import Product, Query

_SHOWN = 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a CSV, xlsx or JSON catalogue")
    parser.add_argument("query", nargs="*", metavar="QUERY", help='such as "barco em Lisboa"')
    parser.add_argument("--list", action="store_true", help="print every product as it was read")


def run(args: argparse.Namespace) -> int:
    try:
        file = read_catalog(args.file)
    except BadFile as error:
        raise SetupError(f"{args.file}: {error}") from None
    _summarise(file)
    if args.list:
        _show("Products:", file.products, facts=True)
    if args.query:
        asyncio.run(_search(file.products, " ".join(args.query)))
    return 1 if file.problems else 0


def _summarise(file: CatalogFile) -> None:
    products = file.products
    unpriced = sum(product.price is None for product in products)
    print(f"{len(products)} product{'' if len(products) == 1 else 's'}, {unpriced} unpriced")
    if file.unsold:
        print(f"Not on sale (inactive, hidden, draft or out of stock): {file.unsold}")
    _tally("Destinations", (product.destination for product in products))
    _tally("Types", (product.type for product in products if product.type))
    _tally("Currencies", (product.currency for product in products if product.price is not None))
    print("Columns read:")
    for name, headers in file.sources.items():
        print(f"  {name:<14} {', '.join(headers)}")
    if file.ignored_sheets:
        print(f"Ignored sheets: {', '.join(file.ignored_sheets)}")
    if file.ignored_columns:
        print(f"Ignored columns: {', '.join(file.ignored_columns)}")
    if file.problems:
        print(f"\nBad rows, left out ({len(file.problems)}):")
        for problem in file.problems:
            print(f"  {problem}")


def _tally(title: str, values: Iterable[str]) -> None:
    if counts := Counter(values):
        top = "; ".join(f"{value} {count}" for value, count in counts.most_common(8))
        print(f"{title} ({len(counts)}): {top}{'; ...' if len(counts) > 8 else ''}")


async def _search(products: list[Product], terms: str) -> None:
    catalog = LocalCatalog(products)
    matches = await catalog.search(Query(terms, limit=_SHOWN))
    await catalog.aclose()
    if matches.fits:
        _show(f"The first {_SHOWN} that fit:" if matches.more else "Fits:", matches.fits)
    elif matches.alternatives:
        _show("Nothing fits. Alternatives in the same place:", matches.alternatives)
    else:
        print("\nNothing fits.")


def _show(title: str, products: Iterable[Product], facts: bool = False) -> None:
    print(f"\n{title}")
    for item in products:
        print(f"  {item.id}  {item.name} | {item.destination} | {_prices(item)}")
        for name, text in asdict(item.facts).items() if facts else ():
            if text:
                print(f"      {name}: {text}")


def _prices(item: Product) -> str:
    parts = ["unpriced" if item.price is None else format_money(item.price, item.currency)]
    if item.per_group:
        parts[0] += f" per group of {item.group_size or 'unknown size'}"
    for label, amount in (("was", item.full_price), ("child", item.child_price)):
        if amount is not None:
            parts.append(f"{label} {format_money(amount, item.currency)}")
    return ", ".join(parts)
