"""From a sheet's or a CSV file's lines to rows under their header."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from typing import Any

from orchestrator.catalog.cells import UNCOMPUTED, cell_text
from orchestrator.catalog.layout import Layout, columns

HEADER_WITHIN = 30  # rows

Row = Mapping[str, Any]
Line = tuple[int, Sequence[Any]]

_UNITS = re.compile(r"\D{0,12}\d[\d.]*")
_CENTS = re.compile(r"(\d{1,2}|\d{3}(\.\d\d)?)(\D.*)?")


@dataclass(frozen=True, slots=True, order=True)
class Problem:
    number: int
    unit: str  # "line", or "item" in JSON
    cause: str
    sheet: str = ""  # when the workbook has several tables

    def __str__(self) -> str:
        sheet = f"sheet {self.sheet!r}, " if self.sheet else ""
        return f"{sheet}{self.unit} {self.number}: {self.cause}"


@dataclass
class Table:
    layout: Layout
    unit: str = "line"
    sheet: str = ""
    headers: tuple[str, ...] = ()  # none in JSON, where each row has its own
    title: list[str] = field(default_factory=list)  # the cells above the header
    cover: list[str] = field(default_factory=list)  # the first cells of sheets with no table
    rows: list[tuple[int, Row]] = field(default_factory=list)  # keyed by header, as written
    problems: list[Problem] = field(default_factory=list)

    def report(self, number: int, cause: object) -> None:
        self.problems.append(Problem(number, self.unit, str(cause), self.sheet))


def find_header(
    rows: Iterable[Sequence[Any]], layouts: Sequence[Layout], given: Iterable[str] = ()
) -> tuple[Layout, int] | list[str]:
    """The layout and the header's row, or else the last layout's fewest missing columns."""
    fewest = layouts[-1].missing(())
    for index, cells in enumerate(islice(rows, HEADER_WITHIN)):
        texts = set(map(cell_text, cells))
        for layout in layouts:
            missing = layout.missing({*layout.fields(texts), *given})
            if not missing:
                return layout, index
        fewest = min(fewest, missing, key=len)
    return fewest


def texts_of(rows: Iterable[Sequence[Any]]) -> list[str]:
    return [text for cells in rows if (text := " ".join(filter(None, map(cell_text, cells))))]


def fill(
    table: Table, lines: Sequence[Line], start: int, raw: Callable[[int], str] | None = None
) -> Table:
    """`raw` gives a line as it was typed, in a file that commas separate."""
    layout = table.layout
    names, heading = _names(lines, start, layout)
    table.headers = names
    table.title = texts_of(cells for _, cells in lines[:start] if cells not in heading)
    read = columns(layout, names)  # refuses two columns for one field
    body = [
        line for line in lines[start:] if any(map(cell_text, line[1])) and line[1] not in heading
    ]
    # Some programs end each row with a separator, but not the header.
    usual = Counter(len(cells) for _, cells in body).most_common(1)
    width = max(len(names), usual[0][0] if len(body) > 1 else 0)
    split = _split_amounts(body, names, layout, raw) if raw else {}
    for number, cells in body:
        row = dict(zip(names, cells, strict=False))
        if len(cells) > width or any(map(cell_text, cells[len(names) :])):
            cause = f"{len(cells)} cells under {len(names)} headers"
            table.report(number, f"{cause}; put quotes around a value that holds the separator")
        elif number in split:
            table.report(number, f"{split[number]} may be one amount; put quotes around each price")
        elif UNCOMPUTED in cells and (
            header := next((name for name in read.values() if row.get(name) is UNCOMPUTED), None)
        ):
            cause = f"the formula under {header!r} has no saved result"
            table.report(number, f"{cause}; open the file in a spreadsheet and save it")
        else:
            table.rows.append((number, row))
    return table


def _names(
    lines: Sequence[Line], start: int, layout: Layout
) -> tuple[tuple[str, ...], list[Sequence[Any]]]:
    """The headers, and the one or two rows that hold them: "Preço" may span "Adulto | Criança"."""
    header = lines[start][1]
    names = [cell_text(cell) for cell in header]
    nests = layout.nests
    if nests is None:
        return tuple(names), [header]
    heading = [header]
    below = [cell_text(cell) for cell in lines[start + 1][1]] if start + 1 < len(lines) else []
    pairs = [(upper, "" if lower == upper else lower) for upper, lower in _pairs(names, below)]
    required = {name for group in layout.required for name in group}
    if any(nests(lower) for _, lower in pairs) and not any(
        lower and layout.fields([upper]) & required for upper, lower in pairs
    ):
        names, label = [], ""
        for upper, lower in pairs:
            label = upper or (label if lower else "")
            names.append(f"{label} {lower}".strip())
        heading.append(lines[start + 1][1])
    above = [cell_text(cell) for cell in lines[start - 1][1]] if start else []
    label, spans = "", False
    for index, (upper, lower) in enumerate(_pairs(above, names)[: len(names)]):
        if upper and nests(lower):  # a label is short; anything else is a title
            label = upper if upper != lower and (len(upper.split()) <= 2 or nests(upper)) else ""
        elif upper or (label and not nests(lower) and not spans):
            # "Fornecedor" may span a name and then a price.
            unread = " " not in upper and nests(upper) and not layout.claim(upper)
            label = upper if index and unread else ""
        spans = bool(label) and not nests(lower)
        if label and nests(lower):
            names[index] = f"{label} {lower}"
            heading.append(lines[start - 1][1])
    return tuple(names), heading


def _pairs(upper: Sequence[str], lower: Sequence[str]) -> list[tuple[str, str]]:
    return list(zip_longest(upper, lower, fillvalue=""))


def _split_amounts(
    body: Sequence[Line], names: Sequence[str], layout: Layout, raw: Callable[[int], str]
) -> dict[int, str]:
    """Lines where a bare 12,50 became two cells, and the count of cells does not give it away."""
    fields = [claim[0] if (claim := layout.claim(name)) else "" for name in names] + [""]
    split = {}
    for at in (index for index, name in enumerate(fields) if name in layout.amounts):
        doubtful = {}
        lengths = {len(names)}
        wordy = bool(fields[at + 1]) and fields[at + 1] not in layout.numbers
        for number, cells in body:
            after = cells[at + 1] if len(cells) > at + 1 else ""
            if (
                (cents := _CENTS.fullmatch(after))
                and _UNITS.fullmatch(cells[at])
                and f"{cells[at]},{after}" in raw(number)
            ):
                doubtful[number] = f"{cells[at]},{after}", len(cells), cents[3]
            else:
                lengths.add(len(cells))
                wordy = wordy or (not fields[at + 1] and after[:1].isalpha())
        for number, (amount, length, words) in doubtful.items():
            misplaced = wordy or re.search(r",0\d\b", amount)
            if length not in lengths or (misplaced and (words or "").strip() in ("", "€", "reais")):
                split[number] = amount
    return split
