"""HTML in a cell, as text."""

import re
from html.parser import HTMLParser

from orchestrator.catalog.cells import cell_lines

# Only known tags, so that "crianças <5 anos" and "<nome>" stay as typed.
_HTML = re.compile(
    r"</?(p|br|div|span|[uo]l|li|b|i|u|a|em|strong|h\d|img|table|script|style|meta|font|section"
    r"|iframe)(\s[^<>]*)?/?>|<!--|&(#\d+|#x[\da-f]+|[a-z]{2,8});",
    re.IGNORECASE,
)
_BLOCKS = re.compile(r"p|div|br|[uod]l|li|d[td]|h\d|hr|tr|table|section|blockquote")
_UNSEEN = ("script", "style", "template", "title", "del", "s", "strike")


class _Reader(HTMLParser):
    def __init__(self, links: bool) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._links = links
        self._address = ""
        self._unseen = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _UNSEEN:
            self._unseen = self._unseen or tag
        elif tag == "a" and self._links:
            self._address = dict(attrs).get("href") or ""
        elif tag in ("td", "th"):
            self.parts.append(" ")
        elif _BLOCKS.fullmatch(tag):
            self.parts.append("\n- " if tag == "li" else "\n")

    def handle_endtag(self, tag: str) -> None:
        if tag == self._unseen:
            self._unseen = ""
        elif tag == "a":
            if self._address.startswith("http") and self._address not in "".join(self.parts[-1:]):
                self.parts.append(f" ({self._address})")
            self._address = ""
        elif tag not in ("li", "br") and _BLOCKS.fullmatch(tag):
            self.parts.append("\n")

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self.parts.append(data)


def plain_lines(text: str, links: bool = True) -> str:
    """Paragraphs and list items become lines."""
    if not (("<" in text or "&" in text) and _HTML.search(text)):
        return text
    reader = _Reader(links)
    reader.feed(text.replace("<![", "<!"))  # html.parser asserts on a marked section it cannot name
    reader.close()
    return cell_lines(re.sub(r"(?m)^- \s+", "- ", "".join(reader.parts)))


def plain_text(text: str) -> str:
    """On one line, with stops where the layout parted things, so no two run together."""
    plain = plain_lines(text, links=False)
    if plain is text:
        return text
    lines = [line for line in plain.splitlines() if line.strip("- ")]
    parts = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if following and line[-1] not in ".,;:!?…":
            line += "." if not following.startswith("- ") else "," if line[:2] == "- " else ":"
        parts.append(line.removeprefix("- "))
    return " ".join(parts)
