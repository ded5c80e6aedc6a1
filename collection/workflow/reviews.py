"""Review: approve, set aside (paid, not used) or reject, with undo."""

from collections.abc import Sequence

from useevents.collection.store.decisions import (
    add_decision,
    add_review,
    covered_by,
    decision_by_id,
    decision_in_force,
    latest_decision_by_hand,
    mark_undone,
)
from useevents.collection.store.flags import raise_flag
from useevents.collection.store.review_queues import untouched_work_of
from useevents.collection.store.submissions import Submission, Verdict, save_verdict, submission_by_id
from useevents.collection.store.workers import worker_by_id
from useevents.collection.study.folder import Study
from useevents.collection.workflow.items import refresh_item
from useevents.collection.workflow.rewards import update_reward
from useevents.errors import UserError
from useevents.events import MAX_TEXT, one_line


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
        submissions = [submission_by_id(study, one) for one in dict.fromkeys(submission_ids)]
        decision_id = add_decision(study, verdict, reason, automatic=automatic)
        for submission in submissions:
            add_review(study, submission.id, decision_id)
            _apply_reviews(study, submission)
    return decision_id


def undo(study: Study, decision_id: int | None = None) -> list[int]:
    """Take back a decision, by default the researcher's latest. Returns its submissions."""
    with study.transaction():
        decision = (
            latest_decision_by_hand(study) if decision_id is None else decision_by_id(study, decision_id)
        )
        if decision is None or decision.undone_at is not None:
            raise UserError("There is no such decision to undo.")
        mark_undone(study, decision.id)
        submission_ids = covered_by(study, decision.id)
        for submission_id in submission_ids:
            _apply_reviews(study, submission_by_id(study, submission_id))
    return submission_ids


def approve_trusted_work(study: Study, worker_id: int) -> int:
    """Approve an allowlisted worker's unflagged work, except an audit sample and what was ever reviewed."""
    if worker_by_id(study, worker_id).standing != "allowed":
        return 0
    trusted = []
    for submission_id in untouched_work_of(study, worker_id):
        if study.random("audit", submission_id).random() < study.settings.quality.audit_share:
            raise_flag(study, submission_id, "audit", "Drawn at random from allowlisted work.")
        else:
            trusted.append(submission_id)
    if trusted:
        decide(study, trusted, "approved", "Allowlisted, and no check was raised.", automatic=True)
    return len(trusted)


def _apply_reviews(study: Study, submission: Submission) -> None:
    decision = decision_in_force(study, submission.id)
    save_verdict(study, submission.id, decision.verdict if decision else "pending")
    if submission.claim_id is not None:
        update_reward(study, submission.claim_id)
    if submission.item_id is not None:
        refresh_item(study, submission.item_id)
