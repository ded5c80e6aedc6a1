"""The cleaned events of usable items."""

from collections.abc import Iterator
from typing import NamedTuple

from useevents.collection.store.database import Database
from useevents.events import Event

_USABLE = "FROM items i JOIN events e ON e.item_id = i.id WHERE i.state = 'usable'"


class ItemEvent(NamedTuple):
    item_id: int
    event: Event


def _item_event(item_id: int, record: str) -> ItemEvent:
    return ItemEvent(item_id, Event.model_validate_json(record))


def save_event(db: Database, item_id: int, grounding_id: int | None, event: Event) -> None:
    """An imported event has no grounding of ours."""
    db.execute(
        "INSERT OR REPLACE INTO events VALUES (?, ?, ?)", item_id, grounding_id, event.model_dump_json()
    )


def save_imported_event(db: Database, item_id: int, record: str) -> None:
    """`record` is an event as JSON. It takes the id of its item."""
    sql = "INSERT INTO events SELECT id, NULL, json_set(?, '$.id', event_id) FROM items WHERE id = ?"
    db.execute(sql, record, item_id)


def has_imported_event(db: Database, item_id: int) -> bool:
    return db.exists("SELECT 1 FROM events WHERE item_id = ? AND grounding_id IS NULL", item_id)


def usable_event(db: Database, item_id: int) -> Event | None:
    record = db.value(f"SELECT e.record {_USABLE} AND i.id = ?", item_id)
    return None if record is None else Event.model_validate_json(record)


def usable_items(db: Database) -> Iterator[ItemEvent]:
    return db.stream(_item_event, f"SELECT e.item_id, e.record {_USABLE} ORDER BY i.id")


def grounded_event_count(db: Database) -> int:
    """Usable events that one of the study's workers grounded."""
    # Only an imported one can be otherwise, so the others' long records need not be read.
    return db.number(
        "SELECT count(*) FROM items i WHERE state = 'usable' AND (import_digest IS NULL "
        "OR EXISTS (SELECT 1 FROM events WHERE item_id = i.id AND grounding_id IS NOT NULL))"
    )
