"""The proposal's products: a table of prices, its totals, and then each one's facts."""

from collections.abc import Iterator, Sequence

from reportlab.lib.units import mm
from reportlab.platypus import CondPageBreak, Flowable, KeepTogether, Spacer, Table

from orchestrator.fares import child_fare, cost
from orchestrator.money import format_money
from orchestrator.proposals import typography as look
from orchestrator.proposals.pricing import WORDS, notes, remarks, sums, working
from orchestrator.proposals.typography import WIDTH, joined, labelled, paragraph
from states.party import Party
from states.products import Product

_LONGEST_CELL = 2000


def services(products: Sequence[Product], party: Party | None) -> list[Flowable]:
    words = WORDS["products"]
    heading = [CondPageBreak(45 * mm), paragraph(words["heading"], look.HEADING)]
    if not products:
        return [*heading, paragraph(words["none"], look.BODY)]
    figures = {"price": 50 * mm} | ({"subtotal": 30 * mm} if party else {})
    header = [
        paragraph(words["service"], look.LABEL),
        *(paragraph(words[name], look.LABEL_RIGHT) for name in figures),
    ]
    table = Table(
        [header, *(_row(product, party) for product in products)],
        colWidths=[WIDTH - sum(figures.values()), *figures.values()],
        repeatRows=1,
    )
    table.setStyle(
        [
            ("VALIGN", (0, 0), (-1, -1), "TOP"),
            ("LINEBELOW", (0, 0), (-1, 0), 1, look.ACCENT),
            ("LINEBELOW", (0, 1), (-1, -1), 0.5, look.RULE),
            ("LEFTPADDING", (0, 0), (0, -1), 0),
            ("RIGHTPADDING", (-1, 0), (-1, -1), 0),
            ("TOPPADDING", (0, 1), (-1, -1), 7),
            ("BOTTOMPADDING", (0, 1), (-1, -1), 8),
        ]
    )
    return [*heading, table, KeepTogether(_totals(products, party)), *_details(products)]


def _row(product: Product, party: Party | None) -> list[list[Flowable]]:
    price: list[Flowable] = [
        *(paragraph(line, look.WORKING) for line in working(product, party)),
        *(paragraph(line, look.SMALL_RIGHT) for line in remarks(product, party)),
    ]
    code = WORDS["products"]["code"].format(id=product.id)
    about = paragraph(joined(product.destination, product.type, code), look.SMALL)
    row: list[list[Flowable]] = [[paragraph(product.name, look.STRONG), about], price]
    if party:
        amount = cost(product, party)
        subtotal = "—" if amount is None else format_money(amount, product.currency)
        row.append([paragraph(subtotal, look.FIGURE)])
    return row


def _totals(products: Sequence[Product], party: Party | None) -> list[Flowable]:
    flowables: list[Flowable] = []
    if lines := sums(products, party):
        rows = [[paragraph(name, look.FIGURE), paragraph(sum, look.TOTAL)] for name, sum in lines]
        table = Table(rows, colWidths=[WIDTH - 42 * mm, 42 * mm], spaceBefore=10)
        table.setStyle(
            [("VALIGN", (0, 0), (-1, -1), "MIDDLE"), ("RIGHTPADDING", (-1, 0), (-1, -1), 0)]
        )
        flowables.append(table)
    small_print = (paragraph(note, look.NOTE) for note in notes(products, party))
    return [*flowables, Spacer(0, 18), *small_print]


def _details(products: Sequence[Product]) -> list[Flowable]:
    blocks: list[list[Flowable]] = [
        [paragraph(joined(product.name, product.destination), look.NAME), *about]
        for product in products
        if (about := list(_about(product)))
    ]
    if blocks:
        blocks[0].insert(0, paragraph(WORDS["products"]["details"], look.HEADING))
    return [KeepTogether(block) for block in blocks]


def _about(product: Product) -> Iterator[Flowable]:
    if product.description:
        yield paragraph(product.description, look.NOTE, _LONGEST_CELL)
    cells = {name: getattr(product.facts, name) for name in WORDS["facts"]}
    if product.child_price not in (None, child_fare(product)):
        del cells["child_price"]  # it is not what a child is charged
    for name, cell in cells.items():
        if cell:
            yield labelled(WORDS["facts"][name], cell, _LONGEST_CELL)
