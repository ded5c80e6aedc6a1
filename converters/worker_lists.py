"""Lists of workers to allow, block or invite."""

from collections.abc import Iterator
from pathlib import Path

from useevents.converters.tables import NoHeader, Row, column_key, read_cells, read_rows
from useevents.errors import UserError
from useevents.events import MAX_NAME, one_line

# Best first: an export from a platform also has ids and names of other things.
_COLUMNS = (
    ("participant_id", "participant_ids", "prolific_pid", "prolific_id", "participant", "participants"),
    ("worker", "workers", "worker_id", "worker_ids", "workerid", "worker_name"),
    ("name", "names", "id", "ids"),
    ("username",),
    ("email",),
)
_KNOWN = {column for rank in _COLUMNS for column in rank}


def read_worker_names(path: Path) -> list[str]:
    """Each worker once, in order, from one name a line or a table with a column of workers."""
    try:
        rows = list(read_rows(path, _KNOWN.__contains__, "the column worker"))
    except NoHeader:
        rows = list(_plain_list(path))
    names = list(dict.fromkeys(_name(path, row) for row in rows))
    if not names:
        raise UserError(f"{path} names no workers. Write one name or id on each line.")
    return names


def _plain_list(path: Path) -> Iterator[Row]:
    for where, cells in read_cells(path):
        first, *others = filter(None, cells)
        if not first.startswith("#"):
            problem = "there are several cells; write one worker on each line, or head their column 'worker'"
            yield Row(where, first, problem if others else None)


def _name(path: Path, row: Row) -> str:
    where = f"{path} {row.where}"
    if row.problem:
        raise UserError(f"{where}: {row.problem}.")
    value = row.record
    if isinstance(value, dict):
        fields = {column_key(key): cell for key, cell in value.items()}
        columns = next(filter(None, ([key for key in rank if key in fields] for rank in _COLUMNS)), [])
        if len(columns) > 1:
            raise UserError(
                f"{path} has both {columns[0]} and {columns[1]}. Rename the right one to 'worker'."
            )
        value = fields[columns[0]] if columns else None
    name = one_line(str(value)) if type(value) in (str, int) else ""
    if not name:
        raise UserError(f"{where} names no worker. Fill in 'worker', or delete it.")
    if len(name) > MAX_NAME:
        raise UserError(f"{where} is over {MAX_NAME} characters long. Write one worker on each line.")
    return name
