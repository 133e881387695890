"""The proposal's type and colours, and the one way that text gets onto the page."""

import unicodedata
from functools import cache
from importlib.resources import files
from typing import Any
from xml.sax.saxutils import escape

from reportlab.lib.colors import Color, HexColor
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Paragraph

# PDF's built-in fonts stop at Western Europe; this one also has Łódź, Αθήνα and Москва.
REGULAR, BOLD = "SourceSansPro-Regular", "SourceSansPro-Semibold"
INK, MUTED, ACCENT = HexColor("#1c2b33"), HexColor("#566770"), HexColor("#0b5563")
RULE, TINT = HexColor("#d5dee2"), HexColor("#edf5f6")
MARGIN = 20 * mm
WIDTH = A4[0] - 2 * MARGIN


def _style(font: str, size: float, colour: Color, **more: Any) -> ParagraphStyle:
    return ParagraphStyle(
        "", fontName=font, fontSize=size, leading=size * 1.35, textColor=colour, **more
    )


BRAND = _style(BOLD, 13, ACCENT, spaceAfter=10)
TITLE = _style(BOLD, 26, INK)
HEADING = _style(BOLD, 12, ACCENT, spaceBefore=20, spaceAfter=6)
BODY = _style(REGULAR, 10.5, INK)
STRONG = _style(BOLD, 11, INK)
NAME = _style(BOLD, 11, INK, spaceBefore=12)
SMALL = _style(REGULAR, 9, MUTED)
FACT = _style(REGULAR, 9, INK)
NOTE = _style(REGULAR, 9, MUTED, spaceAfter=2)
SMALL_RIGHT = _style(REGULAR, 9, MUTED, alignment=TA_RIGHT)
WORKING = _style(REGULAR, 9.5, INK, alignment=TA_RIGHT)
LABEL = _style(BOLD, 9, ACCENT)
LABEL_RIGHT = _style(BOLD, 9, ACCENT, alignment=TA_RIGHT)
FIGURE = _style(REGULAR, 10.5, INK, alignment=TA_RIGHT)
TOTAL = _style(BOLD, 13, ACCENT, alignment=TA_RIGHT)


@cache
def load_fonts() -> frozenset[int]:
    """Register the fonts, and return the characters that both can draw."""
    folder = files("font_source_sans_pro") / "files"
    fonts = [TTFont(name, str(folder / f"{name}.ttf")) for name in (REGULAR, BOLD)]
    for font in fonts:
        registerFont(font)
    return frozenset.intersection(*(frozenset(font.face.charToGlyph) for font in fonts))


def printable(text: str, longest: int) -> str:
    """Without emoji and control characters. A letter that the font lacks shows as "?"."""
    drawable = load_fonts()
    kept = []
    for character in unicodedata.normalize("NFC", " ".join(text.split())):
        category = unicodedata.category(character)
        if ord(character) in drawable and category[0] != "C":
            kept.append(character)
        elif category[0] in "LN":
            kept.append("?")
    plain = " ".join("".join(kept).split())
    return plain if len(plain) <= longest else plain[: longest - 1].rstrip() + "…"


def paragraph(text: str, style: ParagraphStyle, longest: int = 400) -> Paragraph:
    return Paragraph(escape(printable(text, longest)), style)


def labelled(label: str, text: str, longest: int) -> Paragraph:
    value = escape(printable(text, longest))
    return Paragraph(f'<font name="{BOLD}">{escape(label)}:</font> {value}', FACT)


def joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))
