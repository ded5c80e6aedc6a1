"""Review: approve, set aside (paid, not used) or reject, with undo."""

from collections.abc import Sequence
from typing import NamedTuple

from useevents.collection.store.decisions import (
    add_decision,
    add_review,
    covered_by,
    decision_by_id,
    decision_in_force,
    forget_reviews,
    latest_decision_by_hand,
    mark_undone,
)
from useevents.collection.store.flags import raise_flag
from useevents.collection.store.review_queues import untouched_work_of
from useevents.collection.store.submissions import (
    ReviewState,
    Submission,
    Verdict,
    save_verdict,
    submission_by_id,
)
from useevents.collection.store.workers import worker_by_id
from useevents.collection.study.folder import Study
from useevents.collection.workflow.bonuses import update_top_ups
from useevents.collection.workflow.items import refresh_item
from useevents.collection.workflow.rewards import update_reward, why_fixed
from useevents.errors import UserError
from useevents.events import MAX_TEXT, one_line


class Reviewed(NamedTuple):
    """`left` says why each of the other submissions stays as it was."""

    decision: int
    changed: list[int]
    left: dict[int, str]


def decide(
    study: Study,
    submission_ids: Sequence[int],
    verdict: Verdict,
    reason: str = "",
    *,
    automatic: bool = False,
) -> int:
    """Give submissions a verdict, all or none. Returns the decision's number, for undo."""
    with study.transaction():
        reviewed = decide_where_possible(study, submission_ids, verdict, reason, automatic=automatic)
        if reviewed.left:
            raise UserError(next(iter(reviewed.left.values())))
    return reviewed.decision


def decide_where_possible(
    study: Study,
    submission_ids: Sequence[int],
    verdict: Verdict,
    reason: str = "",
    *,
    automatic: bool = False,
) -> Reviewed:
    """Leaves out what can no longer change, and is refused only if that is everything."""
    reason = one_line(reason)
    if verdict == "rejected" and not reason:
        raise UserError("A rejection is not paid, so it needs a reason. Give one, or set the work aside.")
    if len(reason) > MAX_TEXT:
        raise UserError(f"The reason is over the limit of {MAX_TEXT:,} characters.")
    if not submission_ids:
        raise UserError("There is no such work to review.")
    with study.transaction():
        decision_id, changed, left = 0, [], {}
        for submission in [submission_by_id(study, one) for one in dict.fromkeys(submission_ids)]:
            if why := why_fixed(study, submission, verdict):
                left[submission.id] = why
                continue
            decision_id = decision_id or add_decision(study, verdict, reason, automatic=automatic)
            add_review(study, submission.id, decision_id)
            _apply(study, submission, verdict)
            changed.append(submission)
        return _concluded(study, decision_id, changed, left)


def decide_wholesale(study: Study, submission_ids: Sequence[int], verdict: Verdict, reason: str) -> Reviewed:
    """For all of a worker's work, unseen. Setting it aside takes it back, so a rejection stands."""
    with study.transaction():
        rejected = {
            one: "It stays rejected, and unpaid."
            for one in submission_ids
            if verdict == "set_aside" and submission_by_id(study, one).verdict == "rejected"
        }
        if rejected and len(rejected) == len(submission_ids):
            raise UserError("All of that work is rejected, so none of it is in use or paid.")
        rest = [one for one in submission_ids if one not in rejected]
        reviewed = decide_where_possible(study, rest, verdict, reason)
    return reviewed._replace(left=reviewed.left | rejected)


def undo(study: Study, decision_id: int | None = None) -> Reviewed:
    """Take back a decision, by default the researcher's latest, wherever that is still possible."""
    with study.transaction():
        decision = (
            latest_decision_by_hand(study) if decision_id is None else decision_by_id(study, decision_id)
        )
        if decision is None or decision.undone_at is not None:
            raise UserError("There is no such decision to undo.")
        mark_undone(study, decision.id)
        changed, left = [], {}
        for submission in [submission_by_id(study, one) for one in covered_by(study, decision.id)]:
            earlier = decision_in_force(study, submission.id)
            verdict: ReviewState = earlier.verdict if earlier else "pending"
            if why := why_fixed(study, submission, verdict):
                left[submission.id] = why
            else:
                _apply(study, submission, verdict)
                changed.append(submission)
        if left:
            standing = add_decision(study, decision.verdict, decision.reason, automatic=True)
            for submission_id in left:
                add_review(study, submission_id, standing)
        return _concluded(study, decision.id, changed, left)


def adopt_verdict(study: Study, submission: Submission, verdict: ReviewState, reason: str) -> None:
    """For one that was given in another copy of the study, and that the money has followed already."""
    if verdict == "pending":
        forget_reviews(study, submission.id)
    else:
        add_review(study, submission.id, add_decision(study, verdict, reason, automatic=False))
    _apply(study, submission, verdict)


def describe_left(left: dict[int, str]) -> list[str]:
    """A line for each reason."""
    by_reason: dict[str, list[str]] = {}
    for submission_id, why in sorted(left.items()):
        by_reason.setdefault(why, []).append(str(submission_id))
    return [f"Not changed: no. {', '.join(ids)}. {why}" for why, ids in by_reason.items()]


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


def _apply(study: Study, submission: Submission, verdict: ReviewState) -> None:
    save_verdict(study, submission.id, verdict)
    if submission.claim_id is not None:
        update_reward(study, submission.claim_id)
    if submission.item_id is not None:
        refresh_item(study, submission.item_id)


def _concluded(study: Study, decision_id: int, changed: list[Submission], left: dict[int, str]) -> Reviewed:
    if left and not changed:
        raise UserError(next(iter(left.values())))
    for worker_id in sorted({one.worker_id for one in changed if one.worker_id is not None}):
        update_top_ups(study, worker_id)
    return Reviewed(decision_id, [one.id for one in changed], left)
