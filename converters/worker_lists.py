"""Lists of workers to allow, block or invite."""

import re
from collections import Counter
from pathlib import Path

from useevents.converters.columns import Columns, listing
from useevents.converters.plain_lists import read_list
from useevents.converters.platforms import APPROVED, status_column, status_of
from useevents.converters.records import Row
from useevents.converters.tables import NoHeader, read_rows
from useevents.errors import UserError
from useevents.events import MAX_NAME, one_line

_EMAIL = ("email", "emails", "e_mail", "email_address", "e_mail_address", "mail")
# Best first: an export from a platform also has ids and names of other things.
_COLUMNS = (
    ("participant_id", "participant_ids", "prolific_pid", "prolific_id", "participant", "participants"),
    ("worker", "workers", "worker_id", "worker_ids", "workerid", "worker_name"),
    ("name", "names", "full_name", "id", "ids"),
    ("username",),
    _EMAIL,
)
_is_column = {column for rank in _COLUMNS for column in rank}.__contains__
_EXPECTED = "the column worker"
_IDENTIFIER = re.compile(r"\S+@\S+|[0-9a-f]{24}|A[0-9A-Z]{9,20}")


def read_worker_names(path: Path, columns: Columns | None = None, *, approved_only: bool = True) -> list[str]:
    """Each worker once, in order, from one name a line or a table with a column of workers.

    With `approved_only`, a platform's export gives those who had work approved and none rejected.
    """
    columns = columns or Columns()
    columns.require_fields(_is_column, _EXPECTED)
    try:
        rows = list(read_rows(path, _is_column, _EXPECTED, columns))
    except NoHeader as error:
        rows = read_list(path, error)
        first, *rest = [row.record for row in rows] or [""]
        if " " in first and rest and all(map(_IDENTIFIER.fullmatch, rest)):
            raise  # A heading that we do not know, above addresses or ids.
    status = status_column((row.record for row in rows), columns)
    statuses: dict[str, set[str]] = {}
    people: dict[str, tuple[str, str]] = {}
    for row in rows:
        name, (title, address) = _person(path, row, columns)
        where, known = people.setdefault(name.casefold(), (row.where, address)) if address else ("", "")
        if known != address:
            raise UserError(
                f"{path}: {where} and {row.where} are two people called {name}. Give them names that differ, "
                f"or use --column '{title}=worker'."
            )
        statuses.setdefault(name, set()).update([status_of(row.record, status)] if status else [])
    if not statuses:
        raise UserError(f"{path} names no workers. Write one name or id on each line.")
    columns.require_met(path)
    if not status:
        return list(statuses)
    columns.read(status)
    overall = {
        name: min(found, key=lambda s: (s != "rejected", s != APPROVED, s))
        for name, found in statuses.items()
    }
    names = [name for name in overall if overall[name] == APPROVED or not approved_only]
    others = Counter(found for found in overall.values() if (found == APPROVED) != approved_only)
    counted = ", ".join(f"{count:,} {found}" for found, count in others.items())
    if not names:
        raise UserError(
            f"Nobody in {path} was approved ({counted}). To take them all, add --column '{status}='."
        )
    if others:
        columns.remarks.append(
            f"Left out {others.total():,}: {counted}." if approved_only else f"Among them: {counted}."
        )
    return names


def _person(path: Path, row: Row, columns: Columns) -> tuple[str, tuple[str, str]]:
    """The worker's name, and the title and value of a column that tells namesakes apart."""
    where = f"{path} {row.where}"
    if row.problem:
        raise UserError(f"{where}: {row.problem}.")
    value, address = row.record, ("", "")
    if isinstance(value, dict):
        cells = list(columns.cells(value))
        ranks = [[cell for cell in cells if columns.is_chosen(cell[1])]]
        ranks += ([cell for cell in cells if cell[1] in rank] for rank in _COLUMNS)
        best = next(filter(None, ranks), [])
        if len(best) != 1:
            found = f"both {best[1][0]} and {best[0][0]}" if best else f"only {listing(value) or 'blanks'}"
            raise UserError(f"{path} has {found}. Say which names the worker with --column 'TITLE=worker'.")
        [(chosen, _, value)] = best
        columns.read(chosen)
        for title, key, cell in cells:
            columns.ignore(title, cell)
            if title != chosen and key in (*_EMAIL, "username") and cell:
                address = title, str(cell).casefold()
    name = one_line(str(value)) if type(value) in (str, int) else ""
    if not name:
        raise UserError(f"{where} names no worker. Fill in 'worker', or delete it.")
    if len(name) > MAX_NAME:
        raise UserError(f"{where} is over {MAX_NAME} characters long. Write one worker on each line.")
    return name, address
