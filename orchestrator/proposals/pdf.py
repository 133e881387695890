"""The proposal as a PDF."""

import io
import threading
from collections.abc import Iterator, Sequence
from datetime import date
from urllib.parse import urlsplit

import phonenumbers
from babel.dates import format_date
from reportlab.lib.pagesizes import A4
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    BaseDocTemplate,
    CondPageBreak,
    Flowable,
    Frame,
    KeepTogether,
    PageTemplate,
    Spacer,
    Table,
)
from stdnum.br import cnpj

from orchestrator.money import format_money, totals
from orchestrator.packaged import read_toml
from orchestrator.proposals import typography as look
from orchestrator.proposals.typography import paragraph, printable
from states.effects import MakeProposal
from states.products import Product
from states.slots import Slots

_WORDS = read_toml("prompts", "proposal.toml")
_MARGIN = 20 * mm
_WIDTH = A4[0] - 2 * _MARGIN
_LONGEST_MESSAGE = 10_000
_DRAWING = threading.Lock()  # reportlab's fonts are shared, and not safe across threads


def render(proposal: MakeProposal, *, brand: str, reference: str, issued: date) -> bytes:
    """The same arguments give the same bytes. It takes milliseconds of CPU: use a thread."""
    if proposal.whitelabel:
        brand = (urlsplit(proposal.whitelabel).hostname or "").removeprefix("www.")
    label = _WORDS["reference"].format(reference=reference)

    def decorate(canvas: Canvas, _: object) -> None:
        canvas.setFillColor(look.ACCENT)
        canvas.rect(0, A4[1] - 5 * mm, A4[0], 5 * mm, stroke=0, fill=1)
        canvas.setFillColor(look.MUTED)
        canvas.setFont(look.REGULAR, 8.5)
        canvas.drawString(_MARGIN, 12 * mm, printable(_joined(brand, label), 100))
        page = _WORDS["page"].format(number=canvas.getPageNumber())
        canvas.drawRightString(_MARGIN + _WIDTH, 12 * mm, page)

    output = io.BytesIO()
    with _DRAWING:
        frame = Frame(_MARGIN, _MARGIN, _WIDTH, A4[1] - 2 * _MARGIN, 0, 0, 0, 0)
        document = BaseDocTemplate(
            output,
            pagesize=A4,
            pageTemplates=[PageTemplate(frames=[frame], onPage=decorate)],
            title=printable(label, 100),
            author=printable(brand, 100),
            creator=printable(brand, 100),
            subject=_WORDS["title"],
            lang="pt-BR",
            invariant=True,
        )
        dated = _WORDS["issued"].format(date=_day(issued))
        document.build(
            [
                paragraph(brand, look.BRAND),
                paragraph(_WORDS["title"], look.TITLE),
                paragraph(_joined(label, dated), look.SMALL),
                *_overview(proposal.slots),
                *_briefing(proposal.briefing),
                *_services(proposal),
            ]
        )
    return output.getvalue()


def _joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def _day(day: date) -> str:
    return format_date(day, "long", locale="pt_BR")


def _heading(section: str) -> list[Flowable]:
    return [CondPageBreak(45 * mm), paragraph(_WORDS[section]["heading"], look.HEADING)]


def _overview(slots: Slots) -> list[Flowable]:
    boxes = [
        [
            paragraph(_WORDS[section]["heading"], look.LABEL),
            Spacer(0, 3),
            paragraph(lines[0], look.STRONG),
            *(paragraph(line, look.BODY) for line in lines[1:]),
        ]
        for section, facts in (("client", _client(slots)), ("trip", _trip(slots)))
        if (lines := [fact for fact in facts if fact])
    ]
    if not boxes:
        return []
    table = Table([boxes], colWidths=_WIDTH / len(boxes), spaceBefore=16, splitInRow=1)
    table.setStyle(
        [
            ("BACKGROUND", (0, 0), (-1, -1), look.TINT),
            ("VALIGN", (0, 0), (-1, -1), "TOP"),
            ("LEFTPADDING", (0, 0), (-1, -1), 12),
            ("TOPPADDING", (0, 0), (-1, -1), 11),
            ("BOTTOMPADDING", (0, 0), (-1, -1), 12),
        ]
    )
    return [table]


def _client(slots: Slots) -> Iterator[str | None]:
    yield slots.name
    yield slots.company
    yield slots.cnpj and _WORDS["client"]["cnpj"].format(cnpj=cnpj.format(slots.cnpj))
    yield slots.email
    if slots.phone:
        number = phonenumbers.parse(f"+{slots.phone}")
        yield phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.INTERNATIONAL)


def _trip(slots: Slots) -> Iterator[str | None]:
    words = _WORDS["trip"]

    def counted(kind: str, count: int) -> str:
        return str(words[kind][count != 1].format(count=count))

    yield ", ".join(filter(None, (slots.destination, *slots.extra_destinations)))
    if slots.start_date:
        yield words["start"].format(date=_day(slots.start_date))
    elif slots.period:
        yield words["period"].format(period=slots.period)
    if slots.adults and slots.children:
        adults, children = counted("adults", slots.adults), counted("children", slots.children)
        yield words["party"].format(adults=adults, children=children)
    elif slots.travellers:
        yield counted("adults" if slots.adults == slots.travellers else "people", slots.travellers)


def _briefing(messages: Sequence[str]) -> list[Flowable]:
    lines = [
        paragraph(f"“{text}”", look.QUOTED, _LONGEST_MESSAGE + 2)
        for message in messages
        if (text := printable(message, _LONGEST_MESSAGE))
    ]
    return [*_heading("briefing"), *lines] if lines else []


def _services(proposal: MakeProposal) -> list[Flowable]:
    words = _WORDS["products"]
    if not proposal.products:
        return [*_heading("products"), paragraph(words["none"], look.BODY)]
    travellers = proposal.slots.travellers
    figures = {"unit_price": 30 * mm}
    if travellers:
        figures |= {"travellers": 18 * mm, "subtotal": 32 * mm}
    header = [
        paragraph(words["service"], look.LABEL),
        *(paragraph(words[name], look.LABEL_RIGHT) for name in figures),
    ]
    table = Table(
        [header, *(_row(product, travellers) for product in proposal.products)],
        colWidths=[_WIDTH - sum(figures.values()), *figures.values()],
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
    return [*_heading("products"), table, KeepTogether(_totals(proposal))]


def _row(product: Product, travellers: int | None) -> list[object]:
    words = _WORDS["products"]
    facts = _joined(product.destination, product.type, words["code"].format(id=product.id))
    about = [paragraph(product.name, look.STRONG), paragraph(facts, look.SMALL)]
    if product.description:
        about.append(paragraph(product.description, look.SMALL, longest=600))

    def cost(people: int) -> str:
        if product.price is None:
            return str(words["unpriced"])
        return format_money(product.price * people, product.currency)

    figures = [cost(1), str(travellers), cost(travellers)] if travellers else [cost(1)]
    return [about, *(paragraph(figure, look.FIGURE) for figure in figures)]


def _totals(proposal: MakeProposal) -> list[Flowable]:
    slots = proposal.slots
    sums = totals(proposal.products, slots.travellers or 1, 0)
    label = _WORDS["totals"]["party" if slots.travellers else "per_person"]
    flowables: list[Flowable] = []
    if sums:
        rows = [
            [
                paragraph(label.format(currency=currency), look.FIGURE),
                paragraph(format_money(amount, currency), look.TOTAL),
            ]
            for currency, amount in sums.items()
        ]
        table = Table(rows, colWidths=[_WIDTH - 42 * mm, 42 * mm], spaceBefore=10)
        table.setStyle(
            [("VALIGN", (0, 0), (-1, -1), "MIDDLE"), ("RIGHTPADDING", (-1, 0), (-1, -1), 0)]
        )
        flowables.append(table)
    applies = {
        "currencies": len(sums) > 1,
        "unpriced": any(product.price is None for product in proposal.products),
        "children": bool(slots.children),
        "prices": True,
    }
    notes = [paragraph(_WORDS["notes"][name], look.SMALL) for name in applies if applies[name]]
    return [*flowables, Spacer(0, 18), *notes]
