"""Narrations that begin with the same object."""

from typing import NamedTuple

from useevents.collection.store.database import Database
from useevents.collection.store.submissions import COUNTS

MOST_COMPARED = 2000


class Told(NamedTuple):
    secondary: str
    phrase: str


def told_of(db: Database, primary: str, kind: str) -> list[Told]:
    """The latest that count. An action on one object has an empty `secondary`."""
    return db.records(
        Told,
        "SELECT coalesce(json_extract(record, '$.secondary.name'), '') AS secondary, "
        "json_extract(record, '$.phrase') AS phrase FROM submissions s INDEXED BY narrations_by_object "
        "WHERE stage = 'narration' AND lower(json_extract(record, '$.primary.name')) = lower(?) "
        f"AND kind = ? AND {COUNTS} AND (SELECT state FROM items WHERE id = s.item_id) != 'dropped' "
        "ORDER BY id DESC LIMIT ?",
        *(primary, kind, MOST_COMPARED),
    )
