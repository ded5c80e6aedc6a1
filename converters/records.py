"""Files whose records name their own fields: JSON, JSON lines and Parquet."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from useevents.converters.columns import IsColumn, column_key
from useevents.errors import UserError
from useevents.files import MAX_FILE_BYTES, numbered_lines, parse_json, read_text

_PARQUET_BATCH = 1000
FENCE = re.compile(r"```\w*\s*")  # Left over from pasting out of a chat or a Markdown page.


class Row(NamedTuple):
    """One record as it was written. If it cannot be read, `problem` says why and `record` is its text."""

    where: str
    record: Any
    problem: str | None = None


def unwrapped(rows: list[Row], is_column: IsColumn) -> list[Row]:
    """The records of a JSON document that keeps them by id, or in named lists such as train and test."""
    if len(rows) != 1 or not isinstance(whole := rows[0].record, dict):
        return rows
    groups = {name: value for name, value in whole.items() if isinstance(value, list | dict)}
    if len(groups) < len(whole) or any(is_column(column_key(name)) for name in whole):
        return rows
    inner = []
    for name, group in groups.items():
        if isinstance(group, dict):
            inner.append(Row(f"record {name}", group))
        else:
            inner += (Row(f"{name} record {number}", record) for number, record in enumerate(group, 1))
    return inner


def parquet_rows(path: Path) -> Iterator[Row]:
    import pyarrow.parquet  # Slow to import, and most files are not Parquet.

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            if sum(group.total_byte_size for group in groups) > MAX_FILE_BYTES:
                raise UserError(f"{path} unpacks to over {MAX_FILE_BYTES >> 30} GiB. Split it into parts.")
            records = (record for batch in file.iter_batches(_PARQUET_BATCH) for record in batch.to_pylist())
            for number, record in enumerate(records, 1):
                # Rejects are written as JSON, which has no dates or bytes.
                yield Row(f"row {number}", json.loads(json.dumps(record, default=str)))
    except pyarrow.ArrowException:
        raise UserError(f"{path} is damaged or not Parquet. Save it again.") from None


def json_rows(path: Path) -> Iterator[Row]:
    """One JSON document, or else JSON lines, of which a bad one spoils only itself."""
    lines = ((number, line) for number, line in numbered_lines(path) if not FENCE.fullmatch(line))
    opening = list(islice(lines, 1))
    first = opening[0][1].strip() if opening else ""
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
    for number, line in chain(opening, lines):
        try:
            row = Row(f"line {number}", parse_json(line.strip("\ufeff").rstrip().rstrip(","), "the line"))
        except UserError as error:
            row = Row(f"line {number}", line, str(error).rstrip("."))
        yield row
