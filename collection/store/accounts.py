"""One worker's own figures."""

from collections import Counter
from dataclasses import dataclass

from useevents.collection.store.database import Database
from useevents.collection.store.decisions import IN_FORCE
from useevents.collection.store.ledger import EntryState
from useevents.collection.store.submissions import ReviewState


@dataclass(frozen=True)
class Rejection:
    submitted_at: float
    stage: str
    phrase: str
    reason: str


def submitted_count(db: Database, worker_id: int) -> int:
    return db.number("SELECT count(*) FROM submissions WHERE worker_id = ?", worker_id)


def verdicts_of(db: Database, worker_id: int) -> Counter[ReviewState]:
    sql = "SELECT verdict, count(*) FROM submissions WHERE worker_id = ? GROUP BY +verdict"
    return Counter(db.pairs(sql, worker_id))


def cents_for(db: Database, worker_id: int) -> Counter[EntryState]:
    sql = (
        "SELECT state, sum(cents) FROM ledger WHERE worker_id = ? AND kind IN ('reward', 'bonus') GROUP BY 1"
    )
    return Counter(db.pairs(sql, worker_id))


def cents_under_review(db: Database, worker_id: int) -> int:
    """For work done outside sittings."""
    return db.number(
        "SELECT sum(e.cents) FROM submissions s CROSS JOIN ledger e ON e.key = 'claim:' || s.claim_id "
        "WHERE s.worker_id = ? AND +e.state = 'reserved'",
        worker_id,
    )


def rejections_of(db: Database, worker_id: int, limit: int) -> list[Rejection]:
    """The latest first."""
    return db.records(
        Rejection,
        "SELECT s.submitted_at, s.stage, d.reason, coalesce(json_extract(s.record, '$.phrase'), "
        "json_extract(s.record, '$.action'), json_extract(c.payload, '$.narration.phrase')) AS phrase "
        f"FROM submissions s CROSS JOIN claims c ON c.id = s.claim_id JOIN decisions d ON d.id = {IN_FORCE} "
        "WHERE s.worker_id = ? AND +s.verdict = 'rejected' ORDER BY s.id DESC LIMIT ?",
        *(worker_id, limit),
    )


def accepted_reward(db: Database, worker_id: int, stage: str) -> int | None:
    """The pay for one item that the worker last agreed to."""
    sql = "SELECT cents FROM accepted_rewards WHERE worker_id = ? AND stage = ?"
    cents: int | None = db.value(sql, worker_id, stage)
    return cents


def accept_reward(db: Database, worker_id: int, stage: str, cents: int) -> None:
    db.execute("INSERT OR REPLACE INTO accepted_rewards VALUES (?, ?, ?)", worker_id, stage, cents)
