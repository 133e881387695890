"""Numbers written in words."""

from collections.abc import Sequence

from text_to_num import text2num  # type: ignore[import-untyped]

from orchestrator.understanding.rules.vocabulary import table, word_set

NUMBER_WORDS = word_set("numbers")
_ORDINALS: dict[str, int] = table("words")["ordinals"]
_MOST_WORDS = 9


def leading_number(words: Sequence[str], start: int) -> tuple[int, int] | None:
    """The number that begins at `start`, and the index after its last word."""
    end = start
    limit = min(len(words), start + _MOST_WORDS)
    while end < limit and (words[end] in NUMBER_WORDS or words[end] in ("e", "um", "uma", "mil")):
        end += 1
    for stop in range(end, start, -1):
        if words[stop - 1] != "e":
            try:
                return text2num(" ".join(words[start:stop]), "pt"), stop
            except ValueError:
                continue
    return None


def number(words: str) -> int:
    """The value of digits, of "um" (which stays a word, being an article too) or of an ordinal."""
    return sum(
        int(word) if word.isdigit() else _ORDINALS.get(word[:-1], word in ("um", "uma"))
        for word in words.split()
    )
