"""The cleaned events of usable items."""

from collections.abc import Iterator
from typing import NamedTuple

from useevents.collection.store.database import Database
from useevents.collection.store.submissions import COUNTS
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


def has_imported_event(db: Database, item_id: int) -> bool:
    return db.exists("SELECT 1 FROM events WHERE item_id = ? AND grounding_id IS NULL", item_id)


def usable_event(db: Database, item_id: int) -> Event | None:
    record = db.value(f"SELECT e.record {_USABLE} AND i.id = ?", item_id)
    return None if record is None else Event.model_validate_json(record)


def usable_items(db: Database) -> Iterator[ItemEvent]:
    return db.stream(_item_event, f"SELECT e.item_id, e.record {_USABLE} ORDER BY i.id")


def has_usable_events(db: Database) -> bool:
    return db.exists(f"SELECT 1 {_USABLE}")


def imported_event_count(db: Database) -> int:
    """Usable events whose narration was written elsewhere."""
    return db.number(f"SELECT count(*) {_USABLE} AND i.import_digest IS NOT NULL")


def grounded_event_count(db: Database) -> int:
    """Usable events that one of the study's workers grounded."""
    return db.number(f"SELECT count(*) {_USABLE} AND e.grounding_id IS NOT NULL")


def contributor_count(db: Database, stage: str) -> int:
    """How many people's work in this stage is behind the usable events."""
    return db.number(
        f"SELECT count(DISTINCT s.worker_id) FROM submissions s WHERE s.stage = ? AND s.verdict = 'approved' "
        f"AND {COUNTS} AND s.item_id IN (SELECT id FROM items WHERE state = 'usable')",
        stage,
    )
