"""The word lists that a model's answers are checked against."""

import re
import tomllib
from importlib.resources import files
from typing import Any

from orchestrator.text import fold


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text("utf-8"))


EVIDENCE = _load("evidence.toml")
WRITING = _load("writing.toml")


def any_of(words: str) -> re.Pattern[str]:
    """Finds any of a list's words in folded text. `*` stands for any ending, `_` for a space."""
    choices = (re.escape(word) for word in sorted(fold(words).split(), key=len, reverse=True))
    pattern = "|".join(choices).replace(r"\*", r"\w*").replace("_", r"\s+")
    return re.compile(rf"(?<!\w)(?:{pattern})(?!\w)")
