"""Rows of a CSV, xlsx or JSON file, whatever its separator, encoding or title rows."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from orchestrator.catalog.cells import cell_text, code_text, identifier, was_rounded
from orchestrator.catalog.layout import Layout, columns

__all__ = [
    "BadFile", "Layout", "Problem", "Row", "Table", "cell_text", "code_text", "columns",
    "identifier", "read_table", "was_rounded",
]  # fmt: skip

MOST_BYTES = 200_000_000
_HEADER_WITHIN = 30  # rows
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Row = Mapping[str, Any]
_Line = tuple[int, Sequence[Any]]


class BadFile(Exception):
    """Nothing in the file can be trusted."""


@dataclass(frozen=True, slots=True, order=True)
class Problem:
    number: int
    unit: str  # "line", or "item" in JSON
    cause: str

    def __str__(self) -> str:
        return f"{self.unit} {self.number}: {self.cause}"


@dataclass
class Table:
    unit: str = "line"
    rows: list[tuple[int, Row]] = field(default_factory=list)  # keyed by header, as written
    problems: list[Problem] = field(default_factory=list)

    def report(self, number: int, cause: object) -> None:
        self.problems.append(Problem(number, self.unit, str(cause)))


def read_table(path: Path, layout: Layout) -> Table:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise BadFile(f"the file is over {MOST_BYTES // 1_000_000} MB")
        data = path.read_bytes()
    except OSError as error:
        raise BadFile(error.strerror) from None
    if not data.strip():
        raise BadFile("the file is empty; even with no rows it needs its header")
    try:
        if data.startswith(_WORKBOOK_MARKS):
            return _read_workbook(data, layout)
        text = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
        if text is None:
            raise BadFile("the file is not text in UTF-8, UTF-16 or Windows-1252")
        content = str(text)
        if path.suffix.lower() == ".json" or re.match(r'\s*(\[\s*[{\]]|\{\s*")', content):
            return _read_json(content)
        return _read_csv(content, layout)
    except ValueError as error:
        raise BadFile(str(error)) from None


def _read_json(text: str) -> Table:
    try:
        items = json.loads(text, parse_float=Decimal)
    except (ValueError, RecursionError) as error:
        raise BadFile(f"invalid JSON: {error}") from None
    if isinstance(items, dict):
        lists = [value for value in items.values() if isinstance(value, list)]
        items = lists[0] if len(lists) == 1 else None
    if not isinstance(items, list):
        raise BadFile("the JSON must be a list of objects, or an object that holds one such list")
    table = Table("item")
    for number, item in enumerate(items, 1):
        if isinstance(item, dict):
            table.rows.append((number, item))
        else:
            table.report(number, "not an object")
    return table


def _read_workbook(data: bytes, layout: Layout) -> Table:
    from orchestrator.catalog.workbook import read_sheets  # openpyxl is slow to import

    sheets = read_sheets(data)
    name, start = _find_header(sheets, lambda name: sheets[name], layout)
    for other, rows in sheets.items():
        if other != name and any(not _missing(row, layout) for row in rows[:_HEADER_WITHIN]):
            raise BadFile(f"sheets {name!r} and {other!r} both hold a table; keep one")
    return _under_header(list(enumerate(sheets[name], 1))[start:], layout)


def _read_csv(text: str, layout: Layout) -> Table:
    def top(separator: str) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=separator)

    separator, start = _find_header(",;\t|", top, layout)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    physical = io.StringIO(text, newline="").readlines()
    lines: list[_Line] = []
    number = 1
    try:
        for cells in reader:
            if reader.line_num > number or reader.line_num == len(physical):
                # A quote left open swallows the rows below it, and only strict reading notices.
                span = physical[number - 1 : reader.line_num]
                list(csv.reader(span, reader.dialect, strict=True))
            lines.append((number, cells))
            number = reader.line_num + 1
    except csv.Error:
        raise BadFile(f"line {number}: a quotation mark is not closed") from None
    return _under_header(lines[start:], layout)


def _missing(cells: Sequence[Any], layout: Layout) -> list[str]:
    return layout.missing(layout.fields(map(cell_text, cells)))


def _find_header(
    readings: Iterable[str], rows_of: Callable[[str], Iterable[Sequence[Any]]], layout: Layout
) -> tuple[str, int]:
    """The first reading (a sheet or a separator) that shows a header, and the header's row."""
    fewest = layout.missing(())
    for reading in readings:
        for index, cells in enumerate(islice(rows_of(reading), _HEADER_WITHIN)):
            missing = _missing(cells, layout)
            if not missing:
                return reading, index
            fewest = min(fewest, missing, key=len)
    raise BadFile(f"no header row has a column for: {', '.join(fewest)}")


def _under_header(lines: Sequence[_Line], layout: Layout) -> Table:
    (_, header), *body = lines
    names = tuple(cell_text(cell) for cell in header)
    columns(layout, names)  # refuses two columns for one field
    body = [line for line in body if any(map(cell_text, line[1])) and line[1] != header]
    # Some programs end each row with a separator, but not the header.
    usual = Counter(len(cells) for _, cells in body).most_common(1)
    width = max(len(names), usual[0][0] if len(body) > 1 else 0)
    table = Table()
    for number, cells in body:
        if len(cells) > width or any(map(cell_text, cells[len(names) :])):
            cause = f"{len(cells)} cells under {len(names)} headers"
            table.report(number, f"{cause}; put quotes around a value that holds the separator")
        else:
            table.rows.append((number, dict(zip(names, cells, strict=False))))
    return table
