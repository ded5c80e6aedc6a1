"""Reading workbooks, and writing CSV that a spreadsheet does not run."""

import csv
import re
import tempfile
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, Any

from useevents.errors import UserError
from useevents.files import MAX_FILE_BYTES, atomic_file
from useevents.progress import tracked

MAX_COLUMNS = 1000

Grid = list[tuple[str, list[str]]]
"""The rows that are not blank, each with its place in the file."""

_BLOCK_BYTES = 1 << 22
_EMPTY_CELL = re.compile(rb'<c r="[^>]*+>(?:(?<=/>)|</c>)')
_EMPTY_ROW = re.compile(rb'<row r="[^>]*+>(?:(?<=/>)|</row>)')
_UNPLACED = re.compile(rb'<(?:c|row)(?! r=")[\s/>]')
_PLAIN_TEXT = re.compile(rb' t="inlineStr"><is><t(?: xml:space="preserve")?>([^<]*+)</t></is></c>')
_FORMULA = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r\n])")


def write_sheet(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write CSV for a spreadsheet. Text that would be taken for a formula gets a leading apostrophe."""
    with atomic_file(path) as file:
        file.write("\ufeff")  # Excel reads UTF-8 only after this mark.
        # Quoted, so that a semicolon cannot start a new cell in a locale that splits on it.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_guard, header))
        writer.writerows(map(_guard, row) for row in rows)


def _guard(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return (cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell).strip()


def workbook_sheets(path: Path) -> dict[str, Grid]:
    import openpyxl  # Slow to import, and most files are not workbooks.

    try:
        # openpyxl warns about styles and extensions, which do not bear on the values.
        with tempfile.TemporaryFile() as file, warnings.catch_warnings(action="ignore"):
            _copy_lightened(path, file)
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            return {sheet.title: _grid(sheet) for sheet in book if sheet.sheet_state == "visible"}
    except (zipfile.BadZipFile, zlib.error, RuntimeError, KeyError, SyntaxError, TypeError, ValueError):
        raise UserError(
            f"{path} is damaged, locked or not a workbook. Save it again as xlsx or CSV."
        ) from None


def _copy_lightened(path: Path, file: IO[bytes]) -> None:
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(file, "w") as copy:
        if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
            raise UserError(f"{path} unpacks to over {MAX_FILE_BYTES >> 30} GiB. Split it into parts.")
        for name in dict.fromkeys(archive.namelist()):
            with archive.open(name) as source, copy.open(name, "w") as target:
                rest = b""
                while block := source.read(_BLOCK_BYTES):
                    xml = rest + block
                    cut = xml.rfind(b"<row ") if b"<row " in block else len(xml)
                    target.write(_lightened(xml[:cut]))
                    rest = xml[cut:]
                target.write(_lightened(rest))


def _without_empty_cells(xml: bytes) -> bytes:
    """A border or a colour on whole columns stores millions of cells, and openpyxl would build each."""
    # A cell or row that does not give its place has it from those before it, which must then stay.
    if b"<row " not in xml or _UNPLACED.search(xml):
        return xml
    return _EMPTY_ROW.sub(b"", _EMPTY_CELL.sub(b"", xml))


def _lightened(xml: bytes) -> bytes:
    """The same values, in the form that openpyxl reads fastest."""
    if b"<![CDATA[" in xml:
        return xml
    # It builds objects for rich text around each inline string.
    parts = _PLAIN_TEXT.split(_without_empty_cells(xml))
    parts[1::2] = [b' t="str"><v>%b</v></c>' % text for text in parts[1::2]]
    # It reads a sheet that gives no size twice. The size itself is ignored.
    return b"".join(parts).replace(b"<sheetData>", b'<dimension ref="A1"/><sheetData>', 1)


def _grid(sheet: Any) -> Grid:
    sheet.reset_dimensions()  # Some programs record a wrong size, which would cut rows off.
    rows: Grid = []
    for number, row in enumerate(tracked(sheet.rows, "Reading rows"), 1):
        if any(cells := ["" if cell.value is None else _shown(cell) for cell in row[:MAX_COLUMNS]]):
            rows.append((f"row {number}", cells))
    width = max((len(cells) for _, cells in rows), default=0)
    for _, cells in rows:
        cells += [""] * (width - len(cells))
    return rows


def _shown(cell: Any) -> str:
    """A cell as the spreadsheet shows it: 007 is stored as 7 with the format 000."""
    value = cell.value
    if isinstance(value, str):
        return unguard(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and value % 1 == 0:
        return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return unguard(str(value))
