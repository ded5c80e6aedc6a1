"""Users' lists of records, whether saved as CSV, TSV, xlsx, JSON or JSON lines."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from useevents.errors import UserError
from useevents.files import MAX_FILE_BYTES, atomic_file, numbered_lines, parse_json, read_text

MAX_TITLE_ROWS = 50
MAX_COLUMNS = 1000
SEPARATORS = ",;\t|"

_WORKBOOKS = {".xlsx", ".xlsm"}
_JSON = {".json", ".jsonl", ".ndjson"}
_UNREADABLE = {".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".zip", ".gz", ".docx", ".pdf"}
_FENCE = re.compile(r"```\w*\s*")  # Left over from pasting out of a chat or a Markdown page.
_FORMULA = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r\n])")

Grid = list[tuple[str, list[str]]]
"""The rows that are not blank, each with its place in the file."""
IsColumn = Callable[[str], bool]


class Row(NamedTuple):
    """One record as it was written. If it cannot be read, `problem` says why and `record` is its text."""

    where: str
    record: Any
    problem: str | None = None


class NoHeader(UserError):
    """No row of a table names a column that the reader knows."""


@lru_cache(maxsize=4096)
def column_key(title: str) -> str:
    """The one spelling of 'Primary Name', 'primary.name' and 'primaryName': primary_name."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|ID\b|\d)", " ", title)
    return "_".join(re.findall(r"[^\W_]+", spaced.casefold()))


def read_rows(path: Path, is_column: IsColumn, expected: str) -> Iterator[Row]:
    """Each record of a file. Cells are always text.

    A table's header is the row in which `is_column` accepts most `column_key`s. `expected` describes the
    columns to a user whose table has none of them.
    """
    if path.suffix.lower() in _JSON:
        return _json_rows(path)
    if path.suffix.lower() in _WORKBOOKS:
        sheets = {name: grid for name, grid in _sheets(path).items() if _header(grid, is_column)[0]}
        if len(sheets) > 1:
            raise UserError(f"{path} has such a table on several sheets ({', '.join(sheets)}). Keep one.")
        return _table_rows(path, next(iter(sheets.values()), []), is_column, expected)
    text = _text(path)
    if re.match(r'\s*(\[\s*)?\{\s*"', text):
        return _json_rows(path)
    return _table_rows(path, list(_split(path, text, _separator(path, text, is_column))), is_column, expected)


def read_cells(path: Path) -> Grid:
    """The rows of a table that has no header."""
    if path.suffix.lower() in _WORKBOOKS:
        return [row for grid in _sheets(path).values() for row in grid]
    text = _text(path)
    return list(_split(path, text, max(SEPARATORS, key=text.count)))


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


def _unguard(cell: str) -> str:
    return (cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell).strip()


def _text(path: Path) -> str:
    if path.suffix.lower() in _UNREADABLE:
        raise UserError(f"{path}: {path.suffix} files cannot be read. Save it as xlsx, CSV or JSON lines.")
    return read_text(path)


def _json_rows(path: Path) -> Iterator[Row]:
    """One JSON document, or else JSON lines, of which a bad one spoils only itself."""
    lines = [(number, line) for number, line in numbered_lines(path) if not _FENCE.fullmatch(line)]
    first = lines[0][1].strip() if lines else ""
    if not first.endswith("}"):
        text = read_text(path)
        if first == "{":  # Indented records one after another, as jq prints them.
            text = "[" + re.sub(r"(?m)^\}(?=\s*^\{)", "},", text) + "]"
        try:
            value = parse_json(text, str(path))
        except UserError:
            if first in ("[", "{"):
                raise
        else:
            records = value if isinstance(value, list) else [value]
            yield from (Row(f"record {number}", record) for number, record in enumerate(records, 1))
            return
    for number, line in lines:
        try:
            row = Row(f"line {number}", parse_json(line.strip("\ufeff").rstrip().rstrip(","), "the line"))
        except UserError as error:
            row = Row(f"line {number}", line, str(error).rstrip("."))
        yield row


def _split(path: Path, text: str, separator: str, strict: bool = True) -> Iterator[tuple[str, list[str]]]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
    )
    start = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)) and not _FENCE.fullmatch(cells[0]):
                yield f"line {start}", [_unguard(cell) for cell in cells]
            start = reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"{path} line {start} has a stray quotation mark or too long a cell ({error}). "
            'Put the whole cell in quotation marks, and write "" for one inside it.'
        ) from None


def _separator(path: Path, text: str, is_column: IsColumn) -> str:
    """The separator that gives the best header; for a single column, one that does not cut the cells."""
    opening = text[: csv.field_size_limit()]

    def merit(separator: str) -> tuple[int, int, int]:
        grid = list(islice(_split(path, opening, separator, strict=False), MAX_TITLE_ROWS + 1))
        known, index = _header(grid, is_column)
        return known, len(grid[index][1]) if known else 0, -text.count(separator)

    return max(SEPARATORS, key=merit)


def _header(grid: Grid, is_column: IsColumn) -> tuple[int, int]:
    """How many known columns the best header names, and its index."""
    merits = [
        (len(set(filter(is_column, map(column_key, cells[:MAX_COLUMNS])))), sum(map(bool, cells)))
        for _, cells in grid[: MAX_TITLE_ROWS + 1]
    ]
    if not merits:
        return 0, 0
    index = merits.index(max(merits))
    if merits[index : index + 2] == [(1, 1), (1, 1)]:  # The title "Workers" above the header "name".
        index += 1
    return merits[index][0], index


def _table_rows(path: Path, grid: Grid, is_column: IsColumn, expected: str) -> Iterator[Row]:
    known, index = _header(grid, is_column)
    if not known:
        raise NoHeader(f"{path} has no header row. Add one that names {expected}.")
    header = grid[index][1]
    if len(header) > MAX_COLUMNS:
        raise UserError(f"{path} is over the limit of {MAX_COLUMNS:,} columns. Delete those not needed.")
    keys = [column_key(title) for title in header]
    if twice := [key for key in keys if is_column(key) and keys.count(key) > 1]:
        raise UserError(f"{path} has two columns called {twice[0]}. Rename or delete one.")
    named = max(position for position, key in enumerate(keys, 1) if key)
    for where, cells in grid[index + 1 :]:
        if len(cells) > len(header) and any(cells[named:]):
            problem = "the row has more cells than the header; put text with a separator in quotation marks"
            yield Row(where, cells, problem)
        elif cells != header:  # Joined files repeat their header.
            padded = cells + [""] * (named - len(cells))
            yield Row(where, {title: cell for title, cell in zip(header, padded, strict=False) if title})


def _sheets(path: Path) -> dict[str, Grid]:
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
    return "" if value is None else _unguard(str(value))
