"""What a workbook's XML holds, found before any cell is loaded: a small file can span millions."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import IO
from xml.parsers import expat
from zipfile import ZipFile

from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

MOST_CELLS = 3_000_000
MOST_UNZIPPED = 400_000_000
_ANY_RATIO_BELOW = 10_000_000  # bytes
_MOST_RATIO = 100  # real sheets shrink 5 to 30 times


class TooLarge(ValueError):
    pass


@dataclass
class Survey:
    """Rows and columns count from 1, and end at the last value."""

    rows: int = 0
    columns: int = 0
    merged: list[tuple[int, int, int]] = field(default_factory=list)  # column, first row, last row
    uncomputed: list[tuple[int, int]] = field(default_factory=list)  # formulas with no result


def check_archive(archive: ZipFile, zipped: int) -> None:
    """The sizes can be trusted: `zipfile` reads no further than a part declares."""
    size = sum(part.file_size for part in archive.infolist())
    if size > min(MOST_UNZIPPED, max(_ANY_RATIO_BELOW, zipped * _MOST_RATIO)):
        raise TooLarge(f"the workbook unzips to {size // 1_000_000} MB; save its table as CSV")


def survey(archive: ZipFile, parts: Mapping[str, str], stale: bool) -> dict[str, Survey]:
    """`stale` says that the file was never calculated; its writer may have saved 0 for results."""
    surveys = {}
    left = MOST_CELLS
    for name, part in parts.items():
        with archive.open(part) as source:
            surveys[name] = found = _Surveyor(stale).read(source)
        left -= max(found.rows * found.columns, sum(end - top for _, top, end in found.merged))
        if left < 0:
            raise TooLarge(f"with sheet {name!r} the workbook spans over {MOST_CELLS:,} cells")
    return surveys


class _Surveyor:
    def __init__(self, stale: bool) -> None:
        self._found = Survey()
        self._no_result = ("", "0") if stale else ("",)
        self._parser = expat.ParserCreate()
        self._row = self._column = 0
        self._type = ""
        self._result: list[str] = []

    def read(self, source: IO[bytes]) -> Survey:
        self._parser.StartElementHandler = self._start
        self._parser.ParseFile(source)
        found = self._found
        found.merged = [
            (column, first, min(last, found.rows))
            for column, first, last in found.merged
            if column <= found.columns and first < min(last, found.rows)
        ]
        return found

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "c":
            self._column += 1
            if "r" in attributes:
                self._row, self._column = coordinate_to_tuple(attributes["r"])
            self._type = attributes.get("t", "")
        elif tag in ("v", "is", "f") and self._row:
            self._found.rows = max(self._found.rows, self._row)
            self._found.columns = max(self._found.columns, self._column)
            if tag == "f":
                self._parser.EndElementHandler = self._end_in_formula
        elif tag == "row":
            self._row, self._column = int(float(attributes.get("r", self._row + 1))), 0
        elif tag == "mergeCell":
            column, first, _, last = range_boundaries(attributes["ref"])
            self._found.merged.append((column or 1, first or 1, last or MOST_CELLS))
        elif tag == "extLst":  # its formulas belong to no cell
            self._row = 0

    def _end_in_formula(self, tag: str) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "f":
            self._result.clear()
            self._parser.CharacterDataHandler = self._result.append
        elif tag == "c":
            self._parser.EndElementHandler = self._parser.CharacterDataHandler = None
            # A result that is text may be empty.
            if self._type != "str" and "".join(self._result).strip() in self._no_result:
                self._found.uncomputed.append((self._row, self._column))
