"""People's text, made fit to compare, to print on one line or to store."""

import re
import unicodedata

# Line breaks of every kind, controls, lone surrogates and marks that reorder text.
_GAPS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+")
# JSON can spell NUL and half a surrogate pair; databases and UTF-8 cannot hold them.
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


class _Folds(dict[int, str]):
    """A translation table that works out each character once."""

    def __missing__(self, code: int) -> str:
        parts = unicodedata.normalize("NFD", chr(code).lower())
        folded = "".join(part for part in parts if not unicodedata.combining(part))
        self[code] = folded = unicodedata.normalize("NFC", folded)
        return folded


_FOLDS = _Folds()


def fold(text: str) -> str:
    """Lower case, without accents. Each character gives one, or none if it is a loose accent."""
    return text.lower() if text.isascii() else text.translate(_FOLDS)


def one_line(text: str) -> str:
    return _GAPS.sub(" ", text).strip()


def is_storable(text: str) -> bool:
    return _UNSTORABLE.search(text) is None


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)
