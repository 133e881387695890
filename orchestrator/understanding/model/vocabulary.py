"""The word lists that a model's answers are checked against."""

import re

from orchestrator.packaged import read_toml
from orchestrator.text import fold

EVIDENCE = read_toml(__package__, "evidence.toml")
WRITING = read_toml(__package__, "writing.toml")


def any_of(words: str) -> re.Pattern[str]:
    """Finds any of a list's words in folded text. `*` stands for any ending, `_` for a space."""
    choices = (re.escape(word) for word in sorted(fold(words).split(), key=len, reverse=True))
    pattern = "|".join(choices).replace(r"\*", r"\w*").replace("_", r"\s+")
    return re.compile(rf"(?<!\w)(?:{pattern})(?!\w)")
