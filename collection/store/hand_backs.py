"""Items that their worker gave back: skipped, or left for another day."""

import time
from dataclasses import dataclass

from useevents.collection.store.claims import Claim
from useevents.collection.store.database import Database


@dataclass(frozen=True)
class Skip:
    at: float
    worker: str
    stage: str
    item_id: int | None
    phrase: str | None
    """Of the narration, where the item was to ground one."""
    reason: str


def add_hand_back(db: Database, claim: Claim, reason: str, *, skipped: bool) -> None:
    """The first one for a claim stands."""
    db.execute(
        "INSERT OR IGNORE INTO hand_backs VALUES (?, ?, ?, ?, ?, ?)",
        *(claim.id, claim.worker_id, claim.item_id, skipped, reason, time.time()),
    )


def was_handed_back(db: Database, claim_id: int) -> bool:
    return db.exists("SELECT 1 FROM hand_backs WHERE claim_id = ?", claim_id)


def claims_skipped_by(db: Database, worker_id: int) -> set[int]:
    return set(db.column("SELECT claim_id FROM hand_backs WHERE worker_id = ? AND skipped", worker_id))


def skips_in_a_row(db: Database, worker_id: int) -> int:
    return db.number(
        "SELECT count(*) FROM hand_backs WHERE worker_id = ?1 AND skipped AND claim_id > "
        "(SELECT coalesce(max(id), 0) FROM claims WHERE worker_id = ?1 AND state = 'submitted')",
        worker_id,
    )


def has_skips(db: Database, sitting_id: int) -> bool:
    sql = "SELECT 1 FROM claims JOIN hand_backs ON claim_id = id WHERE sitting_id = ? AND skipped"
    return db.exists(sql, sitting_id)


def skips(db: Database) -> list[Skip]:
    """The latest first, without those of people who have withdrawn."""
    return db.records(
        Skip,
        "SELECT h.at, w.name AS worker, c.stage, c.item_id, h.reason, "
        "json_extract(c.payload, '$.narration.phrase') AS phrase FROM hand_backs h "
        "CROSS JOIN claims c ON c.id = h.claim_id JOIN workers w ON w.id = h.worker_id "
        "WHERE h.skipped AND w.standing != 'withdrawn' ORDER BY h.at DESC",
    )
