"""From the text as it arrives to a row of words: tidy characters, identifiers read, words split."""

import unicodedata
from collections.abc import Collection

from orchestrator.text import fold
from orchestrator.understanding.rules.contact import IDENTIFIER, Identifiers
from orchestrator.understanding.rules.dictation import written
from orchestrator.understanding.rules.message import Message
from states.slots import Ask


class _Plain(dict[int, str]):
    """A translation table that leaves one character for each letter, and no invisible ones."""

    def __missing__(self, code: int) -> str:
        plain = unicodedata.normalize("NFKC", chr(code))
        if len(plain) != 1:  # "⑴" would become three characters, and "㍿" four
            plain = chr(code)
        if len(fold(plain)) != 1 or unicodedata.category(plain) in ("Cf", "Cs"):
            plain = ""
        self[code] = plain = "-" if plain == "‐" else plain
        return plain


_PLAIN = _Plain(str.maketrans({IDENTIFIER: " ", "’": "'", "´": "'", "`": "'"}))


def tidy(text: str) -> str:
    return written(unicodedata.normalize("NFC", text).translate(_PLAIN))


def message_of(tidied: str, asks: Collection[Ask]) -> Message:
    identifiers = Identifiers(tidied, asks)
    return Message(identifiers.text, identifiers.found)
