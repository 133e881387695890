"""Text as it is compared: people type the same word with and without capitals and accents."""

import unicodedata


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
