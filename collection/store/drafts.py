"""Each item's one draft."""

import time
from typing import NamedTuple

from useevents.collection.store.database import Database
from useevents.grounding.drafter import Draft


class DrafterTally(NamedTuple):
    model: str
    drafts: int
    fallbacks: int


def add_draft(db: Database, item_id: int, draft: Draft) -> None:
    db.insert("drafts", item_id=item_id, at=time.time(), record=draft.model_dump_json())


def draft_of(db: Database, item_id: int) -> Draft | None:
    record = db.value("SELECT record FROM drafts WHERE item_id = ?", item_id)
    return None if record is None else Draft.model_validate_json(record)


def drafted_at(db: Database, item_id: int) -> float | None:
    at: float | None = db.value("SELECT at FROM drafts WHERE item_id = ?", item_id)
    return at


def draft_count(db: Database) -> int:
    return db.number("SELECT count(*) FROM drafts")


def drafters_of_usable_events(db: Database) -> list[DrafterTally]:
    return db.records(
        DrafterTally,
        "SELECT json_extract(record, '$.model') AS model, count(*) AS drafts, "
        "sum(json_extract(record, '$.fallback')) AS fallbacks "
        "FROM drafts WHERE item_id IN (SELECT id FROM items WHERE state = 'usable') GROUP BY 1",
    )
