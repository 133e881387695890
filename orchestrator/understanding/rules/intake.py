"""From the text as it arrives to a draft: tidy characters, identifiers read, words split."""

import unicodedata
from datetime import date

from orchestrator.text import fold
from orchestrator.understanding.rules.contact import Identifiers
from orchestrator.understanding.rules.draft import Draft
from orchestrator.understanding.rules.message import IDENTIFIER, Message
from states.effects import Understand


def start_draft(request: Understand, today: date) -> Draft:
    found = Identifiers(_tidy(request.text), request.asks)
    return Draft(
        found.findings.values,
        found.findings.rejected,
        message=Message(found.text),
        asks=frozenset(request.asks),
        known=request.known,
        today=today,
    )


def _tidy(text: str) -> str:
    """One character for each letter, and none of the invisible ones that pasting brings."""
    text = text.replace(IDENTIFIER, " ")
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text).replace("‐", "-")
    if text.isprintable() and len(fold(text)) == len(text):
        return text
    return "".join(
        c for c in text if len(fold(c)) == 1 and unicodedata.category(c) not in ("Cf", "Cs")
    )
