"""Lists of submissions for a reviewer, by their ids."""

import json

from useevents.collection.store.database import Database
from useevents.collection.store.submissions import Verdict


def review_queue(
    db: Database, stage: str | None = None, worker_id: int | None = None, limit: int | None = None
) -> list[int]:
    """Submissions that wait for review: the most flagged first, then the oldest."""
    return db.column(
        "SELECT id FROM submissions s WHERE verdict = 'pending' "
        "AND (?1 IS NULL OR stage = ?1) AND (?2 IS NULL OR worker_id = ?2) "
        "ORDER BY (SELECT count(*) FROM flags WHERE submission_id = s.id) DESC, id LIMIT ?3",
        *(stage, worker_id, -1 if limit is None else limit),
    )


def reviewed_work(
    db: Database, verdict: Verdict | None, stage: str | None, worker_id: int | None
) -> list[int]:
    """The most lately reviewed first."""
    return db.column(
        "SELECT id FROM submissions s WHERE verdict != 'pending' AND (?1 IS NULL OR verdict = ?1) "
        "AND (?2 IS NULL OR stage = ?2) AND (?3 IS NULL OR worker_id = ?3) "
        "ORDER BY (SELECT max(decision_id) FROM reviews WHERE submission_id = s.id) DESC, id DESC",
        *(verdict, stage, worker_id),
    )


def waiting_count(db: Database) -> int:
    return db.number("SELECT count(*) FROM submissions WHERE verdict = 'pending'")


def waiting_work_of(db: Database, worker_id: int, stage: str) -> list[int]:
    sql = "SELECT id FROM submissions WHERE worker_id = ? AND stage = ? AND verdict = 'pending'"
    return db.column(sql, worker_id, stage)


def untouched_work_of(db: Database, worker_id: int) -> list[int]:
    """Waiting work that has no flag and was never reviewed."""
    return db.column(
        "SELECT id FROM submissions s WHERE worker_id = ? AND +verdict = 'pending' "
        "AND NOT EXISTS (SELECT 1 FROM flags WHERE submission_id = s.id) "
        "AND NOT EXISTS (SELECT 1 FROM reviews WHERE submission_id = s.id)",
        worker_id,
    )


def work_beside(db: Database, submission_ids: list[int]) -> list[int]:
    """The other submissions on the items of these."""
    return db.column(
        "WITH given(id) AS (SELECT value FROM json_each(?)) SELECT id FROM submissions "
        "WHERE item_id IN (SELECT item_id FROM submissions WHERE id IN given) AND id NOT IN given",
        json.dumps(submission_ids),
    )
