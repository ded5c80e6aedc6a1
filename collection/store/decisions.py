"""Decisions: acts of review, each over one or more submissions."""

import time
from dataclasses import dataclass

from useevents.collection.store.database import Database
from useevents.collection.store.submissions import Verdict

IN_FORCE = (
    "(SELECT max(decision_id) FROM reviews JOIN decisions standing ON standing.id = decision_id "
    "WHERE submission_id = s.id AND standing.undone_at IS NULL)"
)
"""The decision in force on the submission `s`: the latest that has not been undone."""


@dataclass(frozen=True)
class Decision:
    id: int
    verdict: Verdict
    reason: str
    automatic: bool
    at: float
    undone_at: float | None


def decision_by_id(db: Database, decision_id: int) -> Decision | None:
    return db.record(Decision, "SELECT * FROM decisions WHERE id = ?", decision_id)


def decision_in_force(db: Database, submission_id: int) -> Decision | None:
    sql = f"SELECT d.* FROM submissions s CROSS JOIN decisions d ON d.id = {IN_FORCE} WHERE s.id = ?"
    return db.record(Decision, sql, submission_id)


def decisions_on(db: Database, submission_id: int) -> list[Decision]:
    """The oldest first, with those that were undone."""
    return db.records(
        Decision,
        "SELECT d.* FROM reviews r JOIN decisions d ON d.id = r.decision_id "
        "WHERE r.submission_id = ? ORDER BY d.id",
        submission_id,
    )


def latest_decision_by_hand(db: Database) -> Decision | None:
    sql = "SELECT * FROM decisions WHERE undone_at IS NULL AND NOT automatic ORDER BY id DESC LIMIT 1"
    return db.record(Decision, sql)


def covered_by(db: Database, decision_id: int) -> list[int]:
    return db.column("SELECT submission_id FROM reviews WHERE decision_id = ?", decision_id)


def count_covered_by(db: Database, decision_id: int) -> int:
    return db.number("SELECT count(*) FROM reviews WHERE decision_id = ?", decision_id)


def recent_reasons(db: Database, limit: int) -> list[str]:
    """What the researcher has lately written when refusing work."""
    return db.column(
        "SELECT reason FROM decisions WHERE NOT automatic AND verdict != 'approved' AND reason != '' "
        "GROUP BY reason ORDER BY max(id) DESC LIMIT ?",
        limit,
    )


def add_decision(db: Database, verdict: Verdict, reason: str, *, automatic: bool) -> int:
    return db.insert("decisions", verdict=verdict, reason=reason, automatic=automatic, at=time.time())


def add_review(db: Database, submission_id: int, decision_id: int) -> None:
    db.insert("reviews", submission_id=submission_id, decision_id=decision_id)


def forget_reviews(db: Database, submission_id: int) -> None:
    db.execute("DELETE FROM reviews WHERE submission_id = ?", submission_id)


def mark_undone(db: Database, decision_id: int) -> None:
    db.update("decisions", decision_id, undone_at=time.time())
