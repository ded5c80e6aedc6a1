"""Finding items by their text, objects, workers, flags and ids."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any

from useevents.collection.store.database import Database
from useevents.collection.store.items import ItemState
from useevents.events import Kind

_NOT_TEXT = {"id", "kind", "held", "key", "location", "repairs", "narrator", "grounder", "provenance"}
_ACCENTS = re.compile("[\u0300-\u036f]")
_RECORDS = (
    ("submissions", "record"),
    ("events", "record"),
    ("edits", "narration"),
    ("edits", "grounding"),
)


def search_items(
    db: Database,
    *,
    text: str = "",
    thing: str = "",
    worker_id: int | None = None,
    flag: str | None = None,
    kind: Kind | None = None,
    state: ItemState | None = None,
) -> list[int]:
    """The newest first. Text is found as it was submitted and as it is now, whatever its case and accents."""
    found = db.pairs(
        "SELECT id, event_id FROM items WHERE (?1 IS NULL OR kind = ?1) AND (?2 IS NULL OR state = ?2) "
        "AND (?3 IS NULL OR id IN (SELECT item_id FROM submissions WHERE worker_id = ?3)) AND (?4 IS NULL OR "
        "id IN (SELECT item_id FROM flags CROSS JOIN submissions s ON s.id = submission_id WHERE name = ?4)) "
        "ORDER BY id DESC",
        *(kind, state, worker_id, flag),
    )
    if wanted := _folded(text):
        having = _items_with(db, wanted, lambda key: key not in _NOT_TEXT)
        found = {item: name for item, name in found.items() if item in having or wanted in _folded(name)}
    if wanted := _folded(thing):
        having = _items_with(db, wanted, {"primary", "secondary", "final", "name"}.__contains__)
        return [item for item in found if item in having]
    return list(found)


def _items_with(db: Database, wanted: str, is_searched: Callable[[str], bool]) -> set[int]:
    escaped = json.dumps(wanted, ensure_ascii=False)[1:-1]
    having: set[int] = set()
    for table, column in _RECORDS:
        sql = f"SELECT item_id, {column} FROM {table} WHERE +item_id IS NOT NULL AND {column} IS NOT NULL"
        for item_id, record in db.connection.execute(sql):
            # Parsing is the slow part, and most records can be ruled out without it.
            is_candidate = item_id not in having and escaped in _folded(record)
            if is_candidate and any(
                wanted in _folded(one) for one in _texts(json.loads(record), is_searched)
            ):
                having.add(item_id)
    return having


def _texts(value: Any, is_searched: Callable[[str], bool]) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _texts([part for key, part in value.items() if is_searched(key)], is_searched)
    elif isinstance(value, list):
        for part in value:
            yield from _texts(part, is_searched)


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).replace("’", "'")
