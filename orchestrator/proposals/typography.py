"""The proposal's type and colours, and the one way that text gets onto the page."""

import unicodedata
from functools import cache
from importlib.resources import files
from typing import Any
from xml.sax.saxutils import escape

from reportlab.lib.colors import Color, HexColor
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Paragraph

# PDF's built-in fonts stop at Western Europe; this one also has Łódź, Αθήνα and Москва.
REGULAR, BOLD = "SourceSansPro-Regular", "SourceSansPro-Semibold"
INK, MUTED, ACCENT = HexColor("#1c2b33"), HexColor("#566770"), HexColor("#0b5563")
RULE, TINT = HexColor("#d5dee2"), HexColor("#edf5f6")


def _style(font: str, size: float, colour: Color, **more: Any) -> ParagraphStyle:
    return ParagraphStyle(
        "", fontName=font, fontSize=size, leading=size * 1.35, textColor=colour, **more
    )


BRAND = _style(BOLD, 13, ACCENT, spaceAfter=10)
TITLE = _style(BOLD, 26, INK)
HEADING = _style(BOLD, 12, ACCENT, spaceBefore=20, spaceAfter=6)
BODY = _style(REGULAR, 10.5, INK)
QUOTED = _style(REGULAR, 10.5, INK, spaceAfter=4)
STRONG = _style(BOLD, 11, INK)
SMALL = _style(REGULAR, 9, MUTED)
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
    """The default length keeps a table's row within a page."""
    return Paragraph(escape(printable(text, longest)), style)
