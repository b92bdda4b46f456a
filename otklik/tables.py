"""Spreadsheets as people save them, and writing one that is safe to open."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, time
from typing import IO, Any, NamedTuple

from otklik.errors import BadFile
from otklik.files import LARGEST_WHOLE_FILE, read_text

MOST_ROWS = 200_000
MOST_COLUMNS = 200
_SEPARATORS = "\t;,|"
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


class Row(NamedTuple):
    place: str  # "row 12" or "sheet Доставка, row 12"
    cells: list[str]


def read_sheets(stream: IO[bytes]) -> list[list[Row]]:
    """The rows that aren't empty, of a CSV or TSV file or of each visible sheet of an XLSX file."""
    signature = stream.read(4)
    stream.seek(0)
    if signature == b"\xd0\xcf\x11\xe0":
        raise BadFile("this is an old .xls file or one with a password; save it as .xlsx or .csv")
    sheets = _workbook(stream) if signature == b"PK\x03\x04" else [_delimited(read_text(stream))]
    return [rows for sheet in sheets if (rows := [row for row in sheet if any(row.cells)])]


def write_csv(rows: Iterable[Sequence[object]]) -> bytes:
    """For Excel. A cell that it would take for a formula gets an apostrophe, which `read_sheets` takes off."""
    output = io.StringIO()
    cells = ([f"'{cell}" if _FORMULA.match(str(cell)) else cell for cell in row] for row in rows)
    csv.writer(output, delimiter=";", quoting=csv.QUOTE_ALL).writerows(cells)
    return output.getvalue().encode("utf-8-sig", "replace")


def _delimited(text: str) -> list[Row]:
    """The separator is the one that gives the most rows one width. A comma is common in text, so it loses ties."""
    if declared := re.match(r"sep=(.)\r?\n", text):
        return _rows("\n" + text[declared.end() :], declared[1])

    def regularity(separator: str) -> float:
        rows = list(filter(None, csv.reader(io.StringIO(text[:100_000]), delimiter=separator, skipinitialspace=True)))
        widths = Counter(len(row) for row in rows if len(row) > 1 and not any(cell.count('"') % 2 for cell in row))
        return max(widths.values(), default=0) / max(1, len(rows))

    return _rows(text, max(_SEPARATORS, key=regularity))


def _rows(text: str, separator: str) -> list[Row]:
    rows: list[Row] = []
    unpadded = re.sub(rf'(?m)(?<!")" +(?={re.escape(separator)}|$)', '"', text)
    try:
        for cells in csv.reader(io.StringIO(unpadded), delimiter=separator, skipinitialspace=True, strict=True):
            unguarded = [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells]
            rows.append(Row(f"row {len(rows) + 1}", [cell.strip() for cell in unguarded]))
            _check_size(len(rows), len(cells))
    except csv.Error:
        raise BadFile(
            f"row {len(rows) + 1}: a quotation mark is opened and not closed at the end of its cell; use « » in text"
        ) from None
    return rows


def _workbook(stream: IO[bytes]) -> list[list[Row]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if sum(member.file_size for member in zipfile.ZipFile(stream).infolist()) > 4 * LARGEST_WHOLE_FILE:
            raise BadFile(f"it unpacks to more than {4 * LARGEST_WHOLE_FILE >> 20} MB")
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        return [
            list(_sheet(book.get_sheet_by_name(name, load_merged_cells=True), f"sheet {name}, " * (len(names) > 1)))
            for name in names
        ]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise BadFile(f"not a readable spreadsheet ({error})") from None


def _sheet(sheet: Any, prefix: str) -> Iterator[Row]:
    """A cell that is merged down several rows is repeated in each."""
    if sheet.end:
        _check_size(*sheet.end)
    grid = [list(map(_shown, row)) for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:
            row[left : left + 1] = grid[top][left : left + 1]
    return (Row(f"{prefix}row {number}", cells) for number, cells in enumerate(grid, 1))


def _shown(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, date | time):
        return value.strftime(
            "%d.%m.%Y %H:%M" if isinstance(value, datetime) else "%d.%m.%Y" if isinstance(value, date) else "%H:%M"
        )
    return str(value).replace("\r\n", "\n").strip()


def _check_size(rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS:
        raise BadFile(f"a table may have up to {MOST_ROWS:,} rows and {MOST_COLUMNS} columns")
