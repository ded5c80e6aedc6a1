"""The pool of objects that narrators choose from."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from useevents.converters.plain_pickle import load_plain_pickle
from useevents.converters.tables import Row, column_key, read_rows
from useevents.errors import UserError, describe_invalid
from useevents.events import Thing

STARTER_OBJECTS = Path(__file__).parent / "data" / "starter_objects.jsonl"

_NAME = ("name", "object_name", "item_name", "object", "item", "names")
# "descripton" is how LIGHT's objects.json spells it.
_DESCRIPTION = ("description", "descriptions", "descripton", "desc", "object_description", "item_description")


def read_objects(path: Path | None) -> list[Thing]:
    """The objects in one of LIGHT's files or a user's list, in order; None gives the starter set."""
    path = path or STARTER_OBJECTS
    things = [_thing(path, inner) for row in _rows(path) for inner in _unwrapped(row)]
    if not things:
        raise UserError(f"{path} holds no objects. Give each a row with a name and a description.")
    return things


def _rows(path: Path) -> Iterator[Row]:
    if path.suffix.lower() in {".pkl", ".pickle"}:
        return iter([Row("record 1", load_plain_pickle(path))])
    return read_rows(path, {*_NAME, *_DESCRIPTION}.__contains__, "the columns name and description")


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


def _thing(path: Path, row: Row) -> Thing:
    if row.problem:
        raise UserError(f"{path} {row.where}: {row.problem}.")
    record = row.record if isinstance(row.record, dict) else {"name": row.record}
    fields = {column_key(str(key)): value for key, value in record.items()}
    name = _first(fields, _NAME)
    if name == "":
        raise UserError(f"{path} {row.where} has no name. Give it one under 'name', or delete it.")
    try:
        return Thing(name=name, description=_first(fields, _DESCRIPTION))
    except ValidationError as error:
        raise UserError(f"{path} {row.where}: {describe_invalid(error)}.") from None


def _first(fields: dict[str, Any], keys: tuple[str, ...]) -> Any:
    value = next((fields[key] for key in keys if key in fields), None)
    if isinstance(value, list):  # LIGHT has several descriptions of some objects.
        value = next(filter(None, value), None)
    return "" if value is None else str(value) if type(value) in (int, float) else value
