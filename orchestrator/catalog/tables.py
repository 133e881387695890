"""Rows of a CSV, xlsx or JSON file, whatever its separator, encoding or title rows."""

import csv
import io
import json
import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from pathlib import Path

from charset_normalizer import from_bytes

from orchestrator.catalog.cells import cell_text, code_text, identifier, was_rounded
from orchestrator.catalog.grid import (
    HEADER_WITHIN,
    Line,
    Problem,
    Row,
    Table,
    fill,
    find_header,
    texts_of,
)
from orchestrator.catalog.layout import Layout, columns

__all__ = [
    "BadFile", "Layout", "Problem", "Row", "Table", "cell_text", "code_text", "columns",
    "identifier", "read_table", "read_tables", "was_rounded",
]  # fmt: skip

MOST_BYTES = 200_000_000
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")  # `splitlines` knows other breaks too
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class BadFile(Exception):
    """Nothing in the file can be trusted."""


def read_table(path: Path, layout: Layout) -> Table:
    table, *others = read_tables(path, [layout])
    if others:
        raise BadFile(f"sheets {table.sheet!r} and {others[0].sheet!r} both hold a table; keep one")
    return table


def read_tables(path: Path, layouts: Sequence[Layout], by_sheet: str = "") -> list[Table]:
    """One table, or one for each sheet, in the first layout that fits it.

    Sheets may lack the field `by_sheet` when there are several: their names stand for it.
    """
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
            return _read_workbook(data, layouts, by_sheet)
        readings = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1)
        # Valid UTF-8 is never an accident, though its other reading may look more like a language.
        text = next((each for each in readings if each.encoding == "utf_8"), readings.best())
        if text is None:
            raise BadFile("the file is not text in UTF-8, UTF-16 or Windows-1252")
        content = str(text)
        if path.suffix.lower() == ".json" or re.match(r'\s*(\[\s*[{\]]|\{\s*")', content):
            return [_read_json(content, layouts[-1])]
        return [_read_csv(content, layouts)]
    except ValueError as error:
        raise BadFile(str(error)) from None


def _read_json(text: str, layout: Layout) -> Table:
    try:
        items = json.loads(text, parse_float=Decimal)
    except (ValueError, RecursionError) as error:
        raise BadFile(f"invalid JSON: {error}") from None
    table = Table(layout, "item")
    if isinstance(items, dict):
        table.title = [f"{key}: {value}" for key, value in items.items() if isinstance(value, str)]
        lists = [value for value in items.values() if isinstance(value, list)]
        items = lists[0] if len(lists) == 1 else None
    if not isinstance(items, list):
        raise BadFile("the JSON must be a list of objects, or an object that holds one such list")
    for number, item in enumerate(items, 1):
        if isinstance(item, dict):
            table.rows.append((number, item))
        else:
            table.report(number, "not an object")
    return table


def _read_workbook(data: bytes, layouts: Sequence[Layout], by_sheet: str) -> list[Table]:
    from orchestrator.catalog.workbook import read_sheets  # openpyxl is slow to import

    sheets = read_sheets(data)
    found = {name: find_header(rows, layouts) for name, rows in sheets.items()}
    if by_sheet:
        named = {
            name: header
            for name, rows in sheets.items()
            if isinstance(found[name], list)
            and isinstance(header := find_header(rows, layouts, [by_sheet]), tuple)
        }
        if len(named) + sum(isinstance(header, tuple) for header in found.values()) > 1:
            found |= named
    headers = {name: header for name, header in found.items() if isinstance(header, tuple)}
    if not headers:
        raise _no_header([each for each in found.values() if isinstance(each, list)], layouts)
    cover = texts_of(
        row for name, rows in sheets.items() if name not in headers for row in rows[:HEADER_WITHIN]
    )
    tables = []
    for name, (layout, start) in headers.items():
        table = Table(layout, sheet=name if len(headers) > 1 else "", cover=cover)
        tables.append(fill(table, list(enumerate(sheets[name], 1)), start))
        table.title.append(name)
    return tables


def _no_header(missing: list[list[str]], layouts: Sequence[Layout]) -> BadFile:
    fewest = min(missing, key=len, default=layouts[-1].missing(()))
    return BadFile(f"no header row has a column for: {', '.join(fewest)}")


def _read_csv(text: str, layouts: Sequence[Layout]) -> Table:
    missing = []
    for separator in ",;\t|":
        top = csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=separator)
        if isinstance(found := find_header(top, layouts), tuple):
            break
        missing.append(found)
    else:
        raise _no_header(missing, layouts)
    layout, start = found
    physical = _LINE.findall(text)
    reader = csv.reader(physical, delimiter=separator, skipinitialspace=True)
    lines: list[Line] = []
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
    ends = dict(pairwise([*(first for first, _ in lines), number]))

    def raw(first: int) -> str:
        return "".join(physical[first - 1 : ends[first] - 1])

    return fill(Table(layout), lines, start, raw if separator == "," else None)
