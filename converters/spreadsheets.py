"""Reading workbooks, and writing CSV that a spreadsheet does not run."""

import csv
import re
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from useevents.errors import UserError
from useevents.files import MAX_FILE_BYTES, atomic_file

MAX_COLUMNS = 1000

Grid = list[tuple[str, list[str]]]
"""The rows that are not blank, each with its place in the file."""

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
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                raise UserError(f"{path} unpacks to over {MAX_FILE_BYTES >> 30} GiB. Split it into parts.")
        # openpyxl warns about styles and extensions, which do not bear on the values.
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            return {sheet.title: _grid(sheet) for sheet in book if sheet.sheet_state == "visible"}
    except (zipfile.BadZipFile, KeyError, SyntaxError, TypeError, ValueError):
        raise UserError(
            f"{path} is damaged, locked or not a workbook. Save it again as xlsx or CSV."
        ) from None


def _grid(sheet: Any) -> Grid:
    sheet.reset_dimensions()  # Some programs record a wrong size, which would cut rows off.
    rows = [(f"row {number}", [*map(_shown, row[:MAX_COLUMNS])]) for number, row in enumerate(sheet.rows, 1)]
    width = max((len(cells) for _, cells in rows), default=0)
    return [(where, cells + [""] * (width - len(cells))) for where, cells in rows if any(cells)]


def _shown(cell: Any) -> str:
    """A cell as the spreadsheet shows it: 007 is stored as 7 with the format 000."""
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and value % 1 == 0:
        return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return "" if value is None else unguard(str(value))
