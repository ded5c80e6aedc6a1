"""Users' lists of records, whether saved as CSV, TSV, xlsx, JSON or JSON lines."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from useevents.converters.columns import Columns, IsColumn, column_key, listing
from useevents.converters.records import FENCE, Row, json_rows, parquet_rows
from useevents.converters.spreadsheets import MAX_COLUMNS, Grid, unguard, workbook_sheets
from useevents.errors import UserError
from useevents.files import read_text

MAX_TITLE_ROWS = 50
SEPARATORS = ",;\t|"

_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+")
_WORKBOOKS = {".xlsx", ".xlsm"}
_JSON = {".json", ".jsonl", ".ndjson"}
_UNREADABLE = {".xls", ".xlsb", ".ods", ".numbers", ".zip", ".gz", ".docx", ".pdf"}


Known = Callable[[str], str]
"""The key of a title that the reader knows, and otherwise nothing."""


class NoHeader(UserError):
    """No row of a table names a column that the reader knows."""


def read_rows(
    path: Path, is_column: IsColumn, expected: str, columns: Columns | None = None
) -> Iterator[Row]:
    """Each record of a file, under the file's own titles. A table's cells are always text.

    A table's header is the row in which `is_column` accepts most keys. `expected` describes the columns to a
    user whose table has none of them.
    """
    key = columns.key if columns else column_key

    def known(title: str) -> str:
        return key(title) if is_column(key(title)) else ""

    if path.suffix.lower() in _JSON:
        return json_rows(path)
    if path.suffix.lower() == ".parquet":
        return parquet_rows(path)
    if path.suffix.lower() in _WORKBOOKS:
        sheets = workbook_sheets(path)
        found = {name: grid for name, grid in sheets.items() if _header(grid, known)[0]}
        if len(found) > 1:
            raise UserError(f"{path} has such a table on several sheets ({', '.join(found)}). Keep one.")
        return _table_rows(path, next(iter((found or sheets).values()), []), known, expected)
    text = _text(path)
    if re.match(r'\s*(\[\s*)?\{\s*"', text):
        return json_rows(path)
    return _table_rows(path, _split(path, text, _separator(path, text, known)), known, expected)


def read_cells(path: Path, comment: re.Pattern[str]) -> Grid:
    """The rows of a table that has no header."""
    if path.suffix.lower() in _WORKBOOKS:
        return [row for grid in workbook_sheets(path).values() for row in grid]
    text = comment.sub("", _text(path))
    return list(_split(path, text, max(SEPARATORS, key=text.count)))


def _text(path: Path) -> str:
    if path.suffix.lower() in _UNREADABLE:
        raise UserError(f"{path}: {path.suffix} files cannot be read. Save it as xlsx, CSV or JSON lines.")
    return read_text(path)


def _split(path: Path, text: str, separator: str, strict: bool = True) -> Iterator[tuple[str, list[str]]]:
    # Not a StringIO, which would hold the text again at four bytes a character.
    lines = (found[0] for found in _LINE.finditer(text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    start = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)) and not FENCE.fullmatch(cells[0]):
                yield f"line {start}", [cell and unguard(cell) for cell in cells]
            start = reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"{path} line {start} has a stray quotation mark or too long a cell ({error}). "
            'Put the whole cell in quotation marks, and write "" for one inside it.'
        ) from None


def _separator(path: Path, text: str, known: Known) -> str:
    """The separator that gives the best header; for a single column, one that does not cut the cells."""
    opening = text[: csv.field_size_limit()]

    def merit(separator: str) -> tuple[int, int, int]:
        grid = list(islice(_split(path, opening, separator, strict=False), MAX_TITLE_ROWS + 1))
        count, index = _header(grid, known)
        return count, len(grid[index][1]) if grid else 0, -text.count(separator)

    return max(SEPARATORS, key=merit)


def _header(grid: Grid, known: Known) -> tuple[int, int]:
    """How many known columns the best header names, and its index."""
    merits = [
        (len(set(map(known, cells[:MAX_COLUMNS])) - {""}), sum(map(bool, cells)))
        for _, cells in grid[: MAX_TITLE_ROWS + 1]
    ]
    if not merits:
        return 0, 0
    index = merits.index(max(merits))
    if merits[index : index + 2] == [(1, 1), (1, 1)]:  # The title "Workers" above the header "name".
        index += 1
    return merits[index][0], index


def _table_rows(
    path: Path, rows: Iterable[tuple[str, list[str]]], known: Known, expected: str
) -> Iterator[Row]:
    rest = iter(rows)
    grid = list(islice(rest, MAX_TITLE_ROWS + 1))
    count, index = _header(grid, known)
    header = grid[index][1] if grid else []
    if not count:
        found = [*filter(None, header)] or ["nothing"]
        raise NoHeader(
            f"{path} has no header row with {expected}; it starts with: {listing(found)}. Add such a row, or "
            f"say what a column holds with --column '{found[0][:60]}=FIELD'."
        )
    if len(header) > MAX_COLUMNS:
        raise UserError(f"{path} is over the limit of {MAX_COLUMNS:,} columns. Delete those not needed.")
    if twice := [t for t, count in Counter(map(str.casefold, header)).items() if count > 1 and known(t)]:
        raise UserError(f"{path} has two columns called {twice[0]}. Rename or delete one.")
    named = max(position for position, title in enumerate(header, 1) if title)
    titles = [title or f"column {position}" for position, title in enumerate(header, 1)]
    for where, cells in chain(grid[index + 1 :], rest):
        if len(cells) > len(header) and any(cells[named:]):
            problem = "the row has more cells than the header; put text with a separator in quotation marks"
            yield Row(where, cells, problem)
        elif cells != header:  # Joined files repeat their header.
            padded = cells + [""] * (named - len(cells))
            yield Row(where, dict(zip(titles, padded, strict=False)))
