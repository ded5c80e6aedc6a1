"""Usable events with the work that they came from."""

from collections.abc import Iterator
from typing import NamedTuple

from useevents.collection.store.database import Database


class Origin(NamedTuple):
    """The records are JSON. An imported event has no grounding or draft."""

    item_id: int
    event: str
    is_narrated_here: bool
    grounding_id: int | None
    grounding: str | None
    draft: str | None
    is_edited: bool


class Period(NamedTuple):
    first: float | None
    last: float | None


def usable_origins(db: Database) -> Iterator[Origin]:
    return db.stream(
        Origin,
        "SELECT e.item_id, e.record AS event, i.import_digest IS NULL AS is_narrated_here, e.grounding_id, "
        "g.record AS grounding, d.record AS draft, "
        "EXISTS (SELECT 1 FROM edits WHERE item_id = i.id AND undone_at IS NULL) AS is_edited "
        "FROM items i JOIN events e ON e.item_id = i.id LEFT JOIN submissions g ON g.id = e.grounding_id "
        "LEFT JOIN drafts d ON d.item_id = i.id WHERE i.state = 'usable' ORDER BY i.id",
    )


def collection_period(db: Database) -> Period:
    """When workers did the work on events."""
    return db.records(
        Period,
        "SELECT min(submitted_at) AS first, max(submitted_at) AS last FROM submissions "
        "WHERE +worker_id IS NOT NULL AND +item_id IS NOT NULL",
    )[0]
