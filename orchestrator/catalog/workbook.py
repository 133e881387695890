"""A workbook's cells as the person who made it sees them.

Formats carry meaning: a bare 45 may show as "€ 45,00", and 7 as the code "0007".
"""

import io
import re
import warnings
from datetime import datetime, time, timedelta
from functools import lru_cache
from typing import Any
from zipfile import ZipFile

from openpyxl.reader.excel import ExcelReader

from orchestrator.catalog.cells import UNCOMPUTED
from orchestrator.catalog.prices import currencies_in
from orchestrator.catalog.sheet_survey import Survey, TooLarge, check_archive, survey

_ZERO_PADDED = re.compile(r"00+")
_LOCALE_CURRENCY = re.compile(r"\[\$([^\]-]+)(?:-([^\]]+))?\]")
_DOLLARS = {  # "$" by the format's locale
    name: code
    for code, names in {
        "USD": ("409", "en-us", "540a"),
        "CAD": ("1009", "c0c", "en-ca"),
        "AUD": ("c09", "en-au"),
        "NZD": ("1409", "en-nz"),
        "ARS": ("2c0a", "es-ar"),
        "CLP": ("340a", "es-cl"),
        "COP": ("240a", "es-co"),
        "MXN": ("80a", "es-mx"),
    }.items()
    for name in names
}
_NOT_SHOWN = re.compile(r'\[[^\]]*\]|[_*].|General|[\\"#0?.,()@-]')
_MEASURE = re.compile(r"h|hs|horas?|hours?|min|minutos|dias?|days?|anos|years")


def read_sheets(data: bytes) -> dict[str, list[list[Any]]]:
    """The visible sheets. Raise ValueError with the cause."""
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            check_archive(archive, len(data))
        with warnings.catch_warnings(action="ignore"):  # about features that we do not read
            return _read(data)
    except TooLarge:
        raise
    except Exception:  # a damaged file raises zip, XML and key errors alike
        raise ValueError(
            "the workbook cannot be opened; save it as xlsx, with no password"
        ) from None


def _read(data: bytes) -> dict[str, list[list[Any]]]:
    # Read-only, because a full load makes an object for every cell of a merged or linked range.
    reader = ExcelReader(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    reader.read()
    settings = reader.archive.read(reader.parser.workbook_part_name)
    stale = re.search(rb'fullCalcOnLoad="(1|true)"', settings) is not None
    parts = {sheet.name: part.target for sheet, part in reader.parser.find_sheets()}
    sheets = [sheet for sheet in reader.wb.worksheets if sheet.sheet_state == "visible"]
    surveys = survey(reader.archive, {sheet.title: parts[sheet.title] for sheet in sheets}, stale)
    return {sheet.title: _rows(sheet, surveys[sheet.title]) for sheet in sheets}


def _rows(sheet: Any, found: Survey) -> list[list[Any]]:
    if not found.rows:
        return []
    cells = sheet.iter_rows(min_row=1, min_col=1, max_row=found.rows, max_col=found.columns)
    rows = [[_shown(cell) for cell in row] for row in cells]
    for number, column in found.uncomputed:
        rows[number - 1][column - 1] = UNCOMPUTED
    for column, first, last in found.merged:
        for row in rows[first:last]:
            row[column - 1] = rows[first - 1][column - 1]
    return rows


def _shown(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str) or value is None or isinstance(value, bool):
        return value
    if isinstance(value, timedelta):
        return "{}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    if isinstance(value, time):
        return f"{value:%H:%M}"
    if isinstance(value, datetime):
        return f"{value:%d/%m/%Y}" if value.time() == time() else f"{value:%d/%m/%Y %H:%M}"
    if not isinstance(value, int | float):
        return value
    if _ZERO_PADDED.fullmatch(cell.number_format) and value == int(value):
        return str(int(value)).zfill(len(cell.number_format))
    currency, text = _marks(cell.number_format)
    if currency:
        return f"{currency} {value:.2f}"
    if text == "%":
        return f"{value * 100:g}%"
    return f"{value:g} {text}" if _MEASURE.fullmatch(text) else value


@lru_cache(maxsize=256)
def _marks(number_format: str) -> tuple[str, str]:
    """The currency that a format shows, and its other text."""
    positive = number_format.partition(";")[0]
    text = _NOT_SHOWN.sub("", positive).strip()
    if named := _LOCALE_CURRENCY.search(positive):
        sign, locale = named[1].strip(), (named[2] or "").lower().lstrip("0")
        sign = _DOLLARS.get(locale, sign) if sign == "$" else sign
    elif re.fullmatch(r"[A-Z]{3}|[A-Z]{0,3}[$¥₹₩฿]|S/", text):
        sign = text
    else:
        sign = "".join(currencies_in(text)[:1])
    # R$ is left out: it is the default, and often applied to a column that has other currencies.
    return "" if sign == "R$" else sign, text
