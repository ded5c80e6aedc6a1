"""Review: approve, set aside (paid, not used) or reject, with undo."""

import json
import time
from collections.abc import Sequence
from typing import Literal

from useevents.collection.items import refresh_item
from useevents.collection.pay.ledger import update_reward
from useevents.collection.quality.flags import raise_flag
from useevents.collection.study import Study
from useevents.errors import UserError
from useevents.events import MAX_TEXT, one_line

Verdict = Literal["approved", "set_aside", "rejected"]


def review_queue(
    study: Study, stage: str | None = None, worker_id: int | None = None, limit: int | None = None
) -> list[int]:
    """Submissions that wait for review: the most flagged first, then the oldest."""
    return study.column(
        "SELECT id FROM submissions s WHERE verdict = 'pending' "
        "AND (?1 IS NULL OR stage = ?1) AND (?2 IS NULL OR worker_id = ?2) "
        "ORDER BY (SELECT count(*) FROM flags WHERE submission_id = s.id) DESC, id LIMIT ?3",
        *(stage, worker_id, -1 if limit is None else limit),
    )


def work_of(study: Study, worker_id: int, *, include_reviewed: bool) -> list[int]:
    sql = "SELECT id FROM submissions WHERE worker_id = ? AND (? OR verdict = 'pending') ORDER BY id"
    return study.column(sql, worker_id, include_reviewed)


def decide(
    study: Study,
    submission_ids: Sequence[int],
    verdict: Verdict,
    reason: str = "",
    *,
    automatic: bool = False,
) -> int:
    """Give submissions a verdict, all or none. Returns the decision's number, for undo."""
    reason = one_line(reason)
    if verdict == "rejected" and not reason:
        raise UserError("A rejection is not paid, so it needs a reason. Give one, or set the work aside.")
    if len(reason) > MAX_TEXT:
        raise UserError(f"The reason is over the limit of {MAX_TEXT:,} characters.")
    if not submission_ids:
        raise UserError("There is no such work to review.")
    with study.transaction():
        missing = study.value(
            "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT id FROM submissions)",
            json.dumps(list(submission_ids)),
        )
        if missing is not None:
            raise UserError(f"There is no submission {missing}. 'useevents review list' shows the queue.")
        decision_id = study.insert(
            "decisions", verdict=verdict, reason=reason, automatic=automatic, at=time.time()
        )
        for submission_id in dict.fromkeys(submission_ids):
            study.insert("reviews", submission_id=submission_id, decision_id=decision_id)
            _apply_reviews(study, submission_id)
    return decision_id


def undo(study: Study, decision_id: int | None = None) -> list[int]:
    """Take back a decision, by default the researcher's latest. Returns its submissions."""
    with study.transaction():
        found = study.value(
            "SELECT id FROM decisions WHERE undone_at IS NULL "
            "AND (id = ?1 OR (?1 IS NULL AND NOT automatic)) ORDER BY id DESC LIMIT 1",
            decision_id,
        )
        if found is None:
            raise UserError("There is no such decision to undo.")
        study.execute("UPDATE decisions SET undone_at = ? WHERE id = ?", time.time(), found)
        submission_ids = study.column("SELECT submission_id FROM reviews WHERE decision_id = ?", found)
        for submission_id in submission_ids:
            _apply_reviews(study, submission_id)
    return submission_ids


def approve_trusted_work(study: Study, worker_id: int) -> int:
    """Approve an allowlisted worker's unflagged work, except an audit sample and what was ever reviewed."""
    unflagged = study.column(
        "SELECT s.id FROM workers w JOIN submissions s ON s.worker_id = w.id "
        "WHERE w.id = ? AND w.standing = 'allowed' AND +s.verdict = 'pending' "
        "AND NOT EXISTS (SELECT 1 FROM flags WHERE submission_id = s.id) "
        "AND NOT EXISTS (SELECT 1 FROM reviews WHERE submission_id = s.id)",
        worker_id,
    )
    trusted = []
    for submission_id in unflagged:
        if study.random("audit", submission_id).random() < study.settings.quality.audit_share:
            raise_flag(study, submission_id, "audit", "Drawn at random from allowlisted work.")
        else:
            trusted.append(submission_id)
    if trusted:
        decide(study, trusted, "approved", "Allowlisted, and no check was raised.", automatic=True)
    return len(trusted)


def _apply_reviews(study: Study, submission_id: int) -> None:
    verdict = study.value(
        "SELECT d.verdict FROM reviews r JOIN decisions d ON d.id = r.decision_id "
        "WHERE r.submission_id = ? AND d.undone_at IS NULL ORDER BY r.decision_id DESC LIMIT 1",
        submission_id,
    )
    [(claim_id, item_id)] = study.rows(
        "UPDATE submissions SET verdict = ? WHERE id = ? RETURNING claim_id, item_id",
        *(verdict or "pending", submission_id),
    )
    if claim_id is not None:
        update_reward(study, claim_id)
    if item_id is not None:
        refresh_item(study, item_id)
