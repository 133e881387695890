"""The words and phrases in data/, as sets and patterns.

A phrase entry holds one alternative a line. Each is a regular expression over a message's
respelt words (see message.py), with four shorthands: `@name` is another entry, `{a|b}` is an
optional word, `~` is a gap of up to three words, and plain parentheses do not capture. No phrase
repeats without a bound, so matching takes linear time.
"""

import re
from functools import cache
from typing import Any

from orchestrator.packaged import read_text, read_toml

_OPTIONAL = r"\{([a-z@,:/[-][^{}]*)\}"
PHRASE_FILES = ("dates", "trip")


@cache
def table(name: str) -> dict[str, Any]:
    if name == "conditions":
        return read_toml("orchestrator.shopping", "conditions.toml")
    return read_toml(__package__, f"data/{name}.toml")


def word_set(name: str) -> frozenset[str]:
    return frozenset(table("words")[name].split())


def _source(name: str) -> str:
    file, _, key = name.partition(".")
    lines = table(file)[key].strip().splitlines()
    return "(?:" + "|".join(_expand(line.strip(), file) for line in lines) + ")"


def _expand(line: str, file: str) -> str:
    line = re.sub(
        rf"(?: {_OPTIONAL})+(?=$|[()|])",
        lambda run: re.sub(f" {_OPTIONAL}", r"( (\1))?", run[0]),
        line,
    )
    line = re.sub(f"{_OPTIONAL} ", r"((\1) )?", line).replace("~ ", "([a-z0-9]+ ){0,3}?")
    line = re.sub(r"(?<!\\)\((?!\?)", "(?:", line)
    return re.sub(
        r"@(\w+(?:\.\w+)?)",
        lambda entry: _source(entry[1] if "." in entry[1] else f"{file}.{entry[1]}"),
        line,
    )


@cache
def phrase(name: str, ending: str = "(?= )") -> re.Pattern[str]:
    """The entry `file.key`, to search for in words that each follow a space."""
    return re.compile(f" {_source(name)}{ending}")


def phrase_words() -> set[str]:
    """Every word that a phrase spells out."""
    text = " ".join(entry for file in PHRASE_FILES for entry in table(file).values())
    return set(re.findall(r"[a-z]{2,}", re.sub(r"@[\w.]+|<\w+>", " ", text)))


def groups(file: str, name: str) -> dict[str, str]:
    """For a table of word lists, the list that each word is in."""
    return {word: key for key, words in table(file)[name].items() for word in words.split()}


def _listed(name: str) -> frozenset[str]:
    return frozenset(read_text(__package__, f"data/{name}.txt").split())


FILLER = word_set("filler")
THINGS = word_set("things")
VAGUE = word_set("vague")
PARTICLES = word_set("particles")
SUBJECTS = groups("words", "subjects")
FIRST_NAMES = _listed("first_names")
SURNAMES = _listed("surnames")
ORDINARY = FILLER | THINGS | VAGUE | _listed("everyday")
