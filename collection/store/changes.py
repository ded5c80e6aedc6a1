"""What has been submitted or reviewed since some moment, for keeping a copy in step."""

from typing import NamedTuple

from useevents.collection.store.database import Database
from useevents.collection.store.submissions import ReviewState, latest_submission_id


class Moment(NamedTuple):
    submission: int
    decision: int
    undone_at: float


def present_moment(db: Database) -> Moment:
    return Moment(
        latest_submission_id(db),
        db.number("SELECT max(id) FROM decisions"),
        db.value("SELECT max(undone_at) FROM decisions WHERE undone_at IS NOT NULL") or 0.0,
    )


def claims_changed_since(db: Database, moment: Moment) -> list[int]:
    return db.column(
        "SELECT claim_id FROM submissions WHERE id > ? AND claim_id IS NOT NULL UNION "
        "SELECT claim_id FROM submissions s JOIN reviews r ON r.submission_id = s.id "
        "WHERE claim_id IS NOT NULL AND r.decision_id IN "
        "(SELECT id FROM decisions WHERE id > ? UNION ALL SELECT id FROM decisions WHERE undone_at > ?)",
        *moment,
    )


def verdicts_by_claim(db: Database) -> dict[int, ReviewState]:
    return db.pairs("SELECT claim_id, verdict FROM submissions WHERE claim_id IS NOT NULL")
