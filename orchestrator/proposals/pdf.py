"""The proposal as a PDF. An agency hands it to its client, so it quotes nothing from the chat."""

import io
import threading
from collections.abc import Iterator
from datetime import date
from urllib.parse import urlsplit

from babel.dates import format_date
from reportlab.lib.pagesizes import A4
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Flowable, Frame, PageTemplate, Spacer, Table

from orchestrator.proposals import typography as look
from orchestrator.proposals.pricing import WORDS, describe
from orchestrator.proposals.services import services
from orchestrator.proposals.typography import MARGIN, WIDTH, joined, paragraph, printable
from states.effects import MakeProposal
from states.party import party_of

_DRAWING = threading.Lock()  # reportlab's fonts are shared, and not safe across threads


def render(proposal: MakeProposal, *, brand: str, reference: str, issued: date) -> bytes:
    """The same arguments give the same bytes. It takes milliseconds of CPU: use a thread."""
    if proposal.whitelabel:
        brand = (urlsplit(proposal.whitelabel).hostname or "").removeprefix("www.")
    label = WORDS["reference"].format(reference=reference)

    def decorate(canvas: Canvas, _: object) -> None:
        canvas.setFillColor(look.ACCENT)
        canvas.rect(0, A4[1] - 5 * mm, A4[0], 5 * mm, stroke=0, fill=1)
        canvas.setFillColor(look.MUTED)
        canvas.setFont(look.REGULAR, 8.5)
        canvas.drawString(MARGIN, 12 * mm, printable(joined(brand, label), 100))
        page = WORDS["page"].format(number=canvas.getPageNumber())
        canvas.drawRightString(MARGIN + WIDTH, 12 * mm, page)

    output = io.BytesIO()
    with _DRAWING:
        frame = Frame(MARGIN, MARGIN, WIDTH, A4[1] - 2 * MARGIN, 0, 0, 0, 0)
        document = BaseDocTemplate(
            output,
            pagesize=A4,
            pageTemplates=[PageTemplate(frames=[frame], onPage=decorate)],
            title=printable(label, 100),
            author=printable(brand, 100),
            creator=printable(brand, 100),
            subject=WORDS["title"],
            lang="pt-BR",
            invariant=True,
        )
        dated = WORDS["issued"].format(date=_day(issued))
        document.build(
            [
                paragraph(brand, look.BRAND),
                paragraph(WORDS["title"], look.TITLE),
                paragraph(joined(label, dated), look.SMALL),
                *_overview(proposal),
                *services(
                    proposal.products, party_of(proposal.slots, proposal.ages, proposal.apart)
                ),
            ]
        )
    return output.getvalue()


def _day(day: date) -> str:
    return format_date(day, "long", locale="pt_BR")


def _overview(proposal: MakeProposal) -> list[Flowable]:
    boxes = [
        [
            paragraph(WORDS[section]["heading"], look.LABEL),
            Spacer(0, 3),
            paragraph(lines[0], look.STRONG),
            *(paragraph(line, look.BODY) for line in lines[1:]),
        ]
        for section, facts in (("client", [proposal.client]), ("trip", _trip(proposal)))
        if (lines := [fact for fact in facts if fact.strip()])
    ]
    if not boxes:
        return []
    table = Table([boxes], colWidths=WIDTH / len(boxes), spaceBefore=16, splitInRow=1)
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


def _trip(proposal: MakeProposal) -> Iterator[str]:
    words, slots = WORDS["trip"], proposal.slots
    # The catalogue's places: those in the slots are words from the chat.
    yield joined(*dict.fromkeys(product.destination for product in proposal.products))
    start, end = slots.start_date, slots.end_date
    if start and end and end > start:
        yield words["dates"].format(start=_day(start), end=_day(end))
    elif start:
        yield words["start"].format(date=_day(start))
    elif slots.period:
        yield words["period"].format(period=slots.period)
    if party := party_of(slots):
        yield describe(party)
