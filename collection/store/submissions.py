"""Submissions: finished work, which is never changed, and its present verdict."""

import time
from dataclasses import dataclass
from typing import Literal, get_args

from pydantic import BaseModel, TypeAdapter

from useevents.collection.store.claims import Claim
from useevents.collection.store.database import Database
from useevents.errors import UserError
from useevents.events import Grounding, Invalid, Narration

Verdict = Literal["approved", "set_aside", "rejected"]
ReviewState = Literal["pending"] | Verdict
VERDICTS: tuple[ReviewState, ...] = ("pending", *get_args(Verdict))
CORRECTION: TypeAdapter[Grounding | Invalid] = TypeAdapter(Grounding | Invalid)

COUNTS = (
    "(+s.verdict IN ('pending', 'approved') AND +s.id NOT IN (SELECT submission_id FROM withheld) "
    "AND NOT EXISTS (SELECT 1 FROM workers WHERE id = s.worker_id AND standing = 'withdrawn'))"
)
"""Whether the submission `s` counts towards any dataset or figure: not refused, withheld or withdrawn."""


@dataclass(frozen=True)
class Submission:
    """Imported work has no claim, worker or time. A planted check and a judgement have no item."""

    id: int
    claim_id: int | None
    stage: str
    kind: str
    item_id: int | None
    worker_id: int | None
    submitted_at: float
    seconds: float | None
    pasted: int
    verdict: ReviewState
    record: str
    instructions_version: int | None


def submission_by_id(db: Database, submission_id: int) -> Submission:
    submission = db.record(Submission, "SELECT * FROM submissions WHERE id = ?", submission_id)
    if submission is None:
        raise UserError(f"There is no submission {submission_id}. 'useevents review list' shows the queue.")
    return submission


def submission_of_claim(db: Database, claim_id: int) -> Submission | None:
    return db.record(Submission, "SELECT * FROM submissions WHERE claim_id = ?", claim_id)


def latest_submission_id(db: Database) -> int:
    return db.number("SELECT max(id) FROM submissions")


def work_on(db: Database, item_id: int) -> list[Submission]:
    return db.records(Submission, "SELECT * FROM submissions WHERE item_id = ? ORDER BY id", item_id)


def counted_work_on(db: Database, item_id: int) -> list[Submission]:
    sql = f"SELECT * FROM submissions s WHERE item_id = ? AND {COUNTS} ORDER BY id"
    return db.records(Submission, sql, item_id)


def narration_of(db: Database, item_id: int) -> Narration:
    """As the researcher last edited it, or else as it was submitted."""
    edited = (
        "SELECT narration FROM edits WHERE item_id = ?1 AND narration IS NOT NULL AND undone_at IS NULL "
        "ORDER BY id DESC"
    )
    sql = f"SELECT coalesce(({edited}), record) FROM submissions WHERE item_id = ?1 AND stage = 'narration'"
    return Narration.model_validate_json(db.value(sql, item_id))


def work_of(db: Database, worker_id: int, *, include_reviewed: bool) -> list[int]:
    sql = "SELECT id FROM submissions WHERE worker_id = ? AND (? OR verdict = 'pending') ORDER BY id"
    return db.column(sql, worker_id, include_reviewed)


def verdicts_on_work_of(db: Database, worker_id: int) -> dict[int, ReviewState]:
    return db.pairs("SELECT id, verdict FROM submissions WHERE worker_id = ? ORDER BY id", worker_id)


def latest_work_of(db: Database, worker_id: int, stage: str, limit: int) -> list[Submission]:
    # The ids are sorted from the index alone. The + keeps SQLite from compiling this again for each stage.
    latest = "SELECT id FROM submissions WHERE worker_id = ? AND stage = +? ORDER BY id DESC LIMIT +?"
    sql = f"SELECT * FROM submissions WHERE id IN ({latest}) ORDER BY id DESC"
    return db.records(Submission, sql, worker_id, stage, limit)


def items_worked_on_by(db: Database, worker_id: int) -> list[int]:
    return db.column("SELECT item_id FROM submissions WHERE worker_id = ? AND item_id IS NOT NULL", worker_id)


def add_submission(db: Database, claim: Claim, item_id: int | None, record: BaseModel, pasted: int) -> int:
    now = time.time()
    return db.insert(
        "submissions",
        claim_id=claim.id,
        stage=claim.stage,
        kind=claim.kind,
        item_id=item_id,
        worker_id=claim.worker_id,
        submitted_at=now,
        # A page left open overnight is not a night's work.
        seconds=min(now, claim.expires_at) - claim.started_at,
        pasted=pasted,
        instructions_version=claim.instructions_version,
        record=record.model_dump_json(),
    )


def add_imported_narration(db: Database, item_id: int, kind: str, record: str) -> int:
    return db.insert(
        "submissions",
        stage="narration",
        kind=kind,
        item_id=item_id,
        submitted_at=time.time(),
        record=record,
    )


def save_verdict(db: Database, submission_id: int, verdict: ReviewState) -> None:
    db.update("submissions", submission_id, verdict=verdict)
