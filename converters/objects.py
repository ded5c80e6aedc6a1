"""The pool of objects that narrators choose from."""

import re
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from useevents.converters.columns import Columns, holds_data, is_bookkeeping, is_prose, listing, unread
from useevents.converters.plain_lists import read_list
from useevents.converters.plain_pickle import load_plain_pickle
from useevents.converters.records import Row, unwrapped
from useevents.converters.tables import NoHeader, read_rows
from useevents.errors import UserError, describe_invalid
from useevents.events import Thing

STARTER_OBJECTS = Path(__file__).parent / "data" / "starter_objects.jsonl"

_NAME = ("name", "object_name", "item_name", "object", "item", "names", "objects", "items")
# "descripton" is how LIGHT's objects.json spells it.
_DESCRIPTION = (
    *("description", "descriptions", "descripton", "desc", "physical_description"),
    *("object_description", "item_description"),
)
_EXPECTED = "the columns name and description"
_is_column = {*_NAME, *_DESCRIPTION}.__contains__


def read_objects(path: Path | None, columns: Columns | None = None) -> list[Thing]:
    """The objects in one of LIGHT's files or a user's list, in order; None gives the starter set."""
    path, columns = path or STARTER_OBJECTS, columns or Columns()
    columns.require_fields(_is_column, _EXPECTED)
    things = [_thing(path, row, columns) for row in _rows(path, columns)]
    if not things:
        raise UserError(f"{path} holds no objects. Give each a row with a name and a description.")
    columns.require_met(path)
    return things


def _rows(path: Path, columns: Columns) -> list[Row]:
    if path.suffix.lower() in {".pkl", ".pickle"}:
        return _unwrapped(Row("record 1", load_plain_pickle(path)))
    try:
        rows = [inner for row in read_rows(path, _is_column, _EXPECTED, columns) for inner in _unwrapped(row)]
    except NoHeader as error:
        return read_list(path, error)
    listed = unwrapped(rows, _is_column)
    return rows if listed is rows else [_with_key_as_name(row, columns) for row in listed]


def _with_key_as_name(row: Row, columns: Columns) -> Row:
    """For {"ladle": {"description": …}}."""
    is_keyed = row.where.startswith("record ") and isinstance(row.record, dict)
    if not is_keyed or any(columns.key(title) in _NAME for title in row.record):
        return row
    key = row.where.removeprefix("record ")
    return row if key.isdigit() else row._replace(record={"name": key} | row.record)


def _unwrapped(row: Row) -> list[Row]:
    """LIGHT's environment and world files keep their objects under one key."""
    objects = row.record.get("objects") if isinstance(row.record, dict) else None
    if isinstance(objects, dict):
        return [Row(f"object {key}", record) for key, record in objects.items()]
    if not isinstance(objects, list):
        return [row]
    if isinstance(nodes := row.record.get("nodes"), dict):
        objects = [nodes.get(str(node_id)) for node_id in objects]
    return [Row(f"object {number}", record) for number, record in enumerate(objects, 1)]


def _thing(path: Path, row: Row, columns: Columns) -> Thing:
    where = f"{path} {row.where}"
    if row.problem:
        raise UserError(f"{where}: {row.problem}.")
    cells = list(columns.cells(row.record)) if isinstance(row.record, dict) else [("", "name", row.record)]
    (named, name), (described, description) = (_first(cells, keys, columns) for keys in (_NAME, _DESCRIPTION))
    others = [cell for cell in cells if cell[0] not in (named, described)]
    for title, key, value in others:
        columns.ignore(title, value)
        is_telling = holds_data(value) and re.search("desc|defin", key)
        if (
            described is None
            and named is not None
            and not is_bookkeeping(key)
            and (is_telling or is_prose(value))
        ):
            raise UserError(f"{where}: {unread(title, 'description')}.")
    if named is None and others:
        raise UserError(
            f"{where} has no name among {listing(title for title, _, _ in others)}. "
            f"Say which it is, as in --column '{others[0][0]}=name'."
        )
    if name == "":
        raise UserError(f"{where} has no name. Give it one under 'name', or delete it.")
    try:
        return Thing(name=name, description=description)
    except ValidationError as error:
        raise UserError(f"{where}: {describe_invalid(error)}.") from None


def _first(
    cells: list[tuple[str, str, Any]], keys: tuple[str, ...], columns: Columns
) -> tuple[str | None, Any]:
    """The title and value of the best of these columns."""
    found = [cell for cell in cells if cell[1] in keys]
    if not found:
        return None, ""
    title, _, value = min(found, key=lambda cell: (not columns.is_chosen(cell[1]), keys.index(cell[1])))
    if title:
        columns.read(title)
    if isinstance(value, list):  # LIGHT has several descriptions of some objects.
        value = next(filter(None, value), None)
    return title, "" if value is None else str(value) if type(value) in (int, float) else value
