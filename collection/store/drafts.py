"""Each item's one draft."""

import time
from typing import NamedTuple

from useevents.collection.store.database import Database
from useevents.grounding.backend import Draft

_TALLY = "SELECT drafter AS model, count(*) AS drafts, sum(fallback) AS fallbacks FROM drafts"


class DrafterTally(NamedTuple):
    model: str
    drafts: int
    fallbacks: int


def add_draft(db: Database, item_id: int, draft: Draft) -> None:
    db.insert(
        "drafts",
        item_id=item_id,
        at=time.time(),
        record=draft.model_dump_json(),
        drafter=draft.model,
        fallback=draft.fallback,
    )


def draft_of(db: Database, item_id: int) -> Draft | None:
    record = db.value("SELECT record FROM drafts WHERE item_id = ?", item_id)
    return None if record is None else Draft.model_validate_json(record)


def drafted_at(db: Database, item_id: int) -> float | None:
    at: float | None = db.value("SELECT at FROM drafts WHERE item_id = ?", item_id)
    return at


def draft_count(db: Database) -> int:
    return db.number("SELECT count(*) FROM drafts")


def drafter_tallies(db: Database) -> list[DrafterTally]:
    """In the order in which they began."""
    return db.records(DrafterTally, f"{_TALLY} GROUP BY 1 ORDER BY min(item_id)")


def withdrawn_items(db: Database) -> set[int]:
    """Those that someone who has withdrawn worked on."""
    return set(
        db.column(
            "SELECT item_id FROM submissions WHERE item_id IS NOT NULL "
            "AND worker_id IN (SELECT id FROM workers WHERE standing = 'withdrawn')"
        )
    )
