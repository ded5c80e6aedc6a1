"""Groundings that were set aside and sent on, or back to their authors, with their corrections."""

from dataclasses import dataclass

from useevents.collection.store.database import Database
from useevents.collection.store.decisions import IN_FORCE

_LIVE = (
    "FROM redos r CROSS JOIN submissions s ON s.id = r.submission_id "
    "CROSS JOIN workers w ON w.id = s.worker_id CROSS JOIN decisions d ON d.id = r.decision_id "
    f"WHERE +r.decision_id = {IN_FORCE} AND w.standing != 'withdrawn' "
    "AND +s.id = (SELECT max(id) FROM submissions WHERE item_id = r.item_id)"
)
_SENT_BACK = (
    f"{_LIVE} AND r.until > CAST(strftime('%s') AS REAL) AND w.standing != 'blocked' AND NOT EXISTS "
    "(SELECT 1 FROM hand_backs WHERE item_id = r.item_id AND worker_id = w.id AND skipped)"
)
_COLUMNS = "r.item_id, s.kind, s.id AS submission_id, s.record, d.reason"
KEPT_FOR_AUTHOR = f"(SELECT r.item_id {_SENT_BACK})"
"""The items that nobody else may take just now."""


@dataclass(frozen=True)
class Redo:
    item_id: int
    kind: str
    submission_id: int
    record: str
    reason: str


def add_redo(db: Database, decision_id: int, submission_id: int, item_id: int, until: float) -> None:
    db.insert("redos", decision_id=decision_id, submission_id=submission_id, item_id=item_id, until=until)


def redo_of(db: Database, item_id: int) -> Redo | None:
    return db.record(Redo, f"SELECT {_COLUMNS} {_LIVE} AND r.item_id = ?", item_id)


def sent_back_to(db: Database, worker_id: int) -> list[Redo]:
    """Those that still want grounding, and that nobody holds."""
    return db.records(
        Redo,
        f"SELECT {_COLUMNS} {_SENT_BACK} AND +s.worker_id = ? "
        "AND (SELECT wants_grounding FROM items WHERE id = r.item_id) "
        "AND NOT EXISTS (SELECT 1 FROM claims WHERE item_id = r.item_id AND state = 'open')",
        worker_id,
    )


def work_built_on(db: Database, worker_id: int) -> list[int]:
    """Other people's groundings, waiting or approved, that started from this worker's."""
    return db.column(
        "SELECT DISTINCT later.id FROM redos r CROSS JOIN submissions s ON s.id = r.submission_id "
        "CROSS JOIN submissions later ON later.item_id = r.item_id AND later.id > s.id "
        "CROSS JOIN claims c ON c.id = later.claim_id WHERE +s.worker_id = ?1 AND +later.worker_id != ?1 "
        "AND +later.verdict IN ('pending', 'approved') AND json_extract(c.payload, '$.start') IS NOT NULL",
        worker_id,
    )
