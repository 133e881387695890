"""Keeping text as text in Chatwoot, which renders Markdown and, in notes, Liquid."""

import re

# Only what could be markup is escaped, so that searches and notifications stay readable.
_MARKUP = re.compile(
    r"""
      [\\`*\[\]<~^{]
    | (?<=\{)%                      # a Liquid tag
    | (?<![^\W_])_ | _(?![^\W_])    # inside a word it cannot start emphasis
    | &(?=\#?\w+;)                  # an entity
    | :(?=//)                       # a mention, or an address that would swallow later escapes
    | ^[-+=\#>|:]                   # a list, rule, heading, quote or table
    """,
    re.VERBOSE | re.MULTILINE,
)
_NUMBERED = re.compile(r"^(\d+)([.)])(?!\S)", re.MULTILINE)


def literal(text: str) -> str:
    """Markdown that renders as `text`, less the indentation, which would start a code block."""
    unindented = "\n".join(line.strip() for line in text.splitlines())
    return _NUMBERED.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", unindented))
