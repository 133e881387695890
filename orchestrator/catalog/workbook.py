"""A workbook's cells as the person who made it sees them.

Formats carry meaning: a bare 45 may show as "€ 45,00", and 7 as the code "0007".
"""

import io
import re
import warnings
from typing import Any

from openpyxl import load_workbook
from openpyxl.worksheet.worksheet import Worksheet

MOST_CELLS = 3_000_000
_ZERO_PADDED = re.compile(r"00+")
# R$ is left out: it is the default, and often applied to a column that has other currencies.
_FOREIGN_CURRENCY = re.compile(
    r'\[\$(?!R\$)([^\]-]+)|(US\$|[€£]|(?<=")\$|^\$|(?<=")[A-Z]{3}(?= ?"))'
)


def read_sheets(data: bytes) -> dict[str, list[list[Any]]]:
    """The visible sheets. Raise ValueError with the cause."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about features that we do not read
            book = load_workbook(io.BytesIO(data), data_only=True)
    except Exception:  # a damaged file raises zip, XML and key errors alike
        raise ValueError(
            "the workbook cannot be opened; save it as xlsx, with no password"
        ) from None
    return {
        sheet.title: _rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"
    }


def _rows(sheet: Worksheet) -> list[list[Any]]:
    if sheet.max_row * sheet.max_column > MOST_CELLS:
        raise ValueError(f"sheet {sheet.title!r} spans over {MOST_CELLS:,} cells")
    rows = [[_shown(cell) for cell in row] for row in sheet.iter_rows()]
    for merged in sheet.merged_cells.ranges:
        column = merged.min_col - 1
        for row in rows[merged.min_row : merged.max_row]:
            row[column] = rows[merged.min_row - 1][column]
    return rows


def _shown(cell: Any) -> Any:
    value = cell.value
    if not isinstance(value, int | float):
        return value
    if _ZERO_PADDED.fullmatch(cell.number_format) and value == int(value):
        return str(int(value)).zfill(len(cell.number_format))
    if currency := _FOREIGN_CURRENCY.search(cell.number_format):
        return f"{currency[1] or currency[2]} {value:.2f}"
    return value
