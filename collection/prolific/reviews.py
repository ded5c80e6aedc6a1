"""Turning reviews of items into Prolific's decision on a whole sitting."""

import time

from useevents.collection.prolific.client import Prolific, RemoteSubmission, parse
from useevents.collection.prolific.listings import Listing, ask_for_sync
from useevents.collection.prolific.sittings import (
    AWAITING,
    LEFT,
    Sitting,
    find_sitting,
    set_outcome,
    sittings_where,
    take_status,
    update_sitting,
)
from useevents.collection.study import Study
from useevents.errors import UserError
from useevents.events import MAX_TEXT, one_line


def settle_reviewed(study: Study, listing: Listing) -> None:
    """Set the outcome of each sitting whose reviews have stood for the undo time."""
    with study.transaction():
        for sitting in sittings_where(
            study,
            f"l.id = ? AND t.outcome IS NULL AND t.status IN {(AWAITING, *LEFT)} "
            "AND EXISTS (SELECT 1 FROM claims WHERE sitting_id = t.id AND +state = 'submitted')",
            listing.id,
        ):
            if not _reviews_stand(study, sitting):
                continue
            if sitting.status in LEFT:
                set_outcome(study, sitting, "by_item")
            elif sitting.rejected == sitting.done:
                # A rejection that was taken back on Prolific's site is not made again.
                if not sitting.rejection_reason:
                    set_outcome(study, sitting, "rejected", _reasons(study, sitting))
            elif sitting.is_finished:
                set_outcome(study, sitting, "approved")


def _reviews_stand(study: Study, sitting: Sitting) -> bool:
    # Nobody waits for ever: work that is never reviewed is paid when Prolific would have paid it.
    if sitting.pending and time.time() < sitting.approves_itself_at:
        return False
    reviewed_at = study.value(
        "SELECT max(coalesce(d.undone_at, d.at)) FROM claims c JOIN submissions s ON s.claim_id = c.id "
        "JOIN reviews r ON r.submission_id = s.id JOIN decisions d ON d.id = r.decision_id "
        "WHERE c.sitting_id = ?",
        sitting.id,
    )
    return time.time() >= max(reviewed_at or 0, sitting.status_at) + study.settings.prolific.undo_minutes * 60


def _reasons(study: Study, sitting: Sitting) -> str:
    reasons = study.column(
        "SELECT DISTINCT (SELECT d.reason FROM reviews r JOIN decisions d ON d.id = r.decision_id "
        "WHERE r.submission_id = s.id AND d.undone_at IS NULL ORDER BY d.id DESC LIMIT 1) "
        "FROM claims c JOIN submissions s ON s.claim_id = c.id WHERE c.sitting_id = ?",
        sitting.id,
    )
    return " / ".join(reasons)[:MAX_TEXT]


def unsent_outcomes(study: Study, listing: Listing) -> list[Sitting]:
    condition = "l.id = ? AND t.status = ? AND t.outcome IN ('approved', 'rejected')"
    return sittings_where(study, condition, listing.id, AWAITING)


async def send_outcome(study: Study, prolific: Prolific, sitting: Sitting) -> None:
    """Prolific ignores a repeat of this call, so after a crash it is simply made again."""
    body = {"action": "APPROVE"}
    if sitting.outcome == "rejected":
        body = {
            "action": "REJECT",
            "rejection_category": "LOW_EFFORT" if sitting.done else "NO_DATA",
            "message": "The researcher has reviewed this submission and rejected it, for this reason: "
            f'"{sitting.rejection_reason}" If you think that this is a mistake, please send them a message.',
        }
    reply = await prolific.call("POST", f"submissions/{sitting.remote_id}/transition/", body)
    take_status(study, sitting.id, parse(RemoteSubmission, reply).status)


def undecided_sitting(study: Study, remote_id: str) -> Sitting:
    sitting = find_sitting(study, remote_id.strip().lower())
    if sitting is None:
        raise UserError(f"There is no Prolific submission {remote_id}. 'useevents prolific sync' lists them.")
    if sitting.status != AWAITING or sitting.outcome in ("approved", "rejected"):
        raise UserError(
            f"Submission {remote_id} waits for no decision: it is {sitting.outcome or sitting.status}."
        )
    return sitting


def approve_sitting(study: Study, remote_id: str) -> None:
    """Pay the whole reward, however many items came."""
    with study.transaction():
        sitting = undecided_sitting(study, remote_id)
        if sitting.outcome == "by_item":
            raise UserError(
                f"The items of {remote_id} have been paid as a bonus. Ask for its return instead."
            )
        set_outcome(study, sitting, "approved")
        ask_for_sync(study)


def reject_sitting(study: Study, remote_id: str, reason: str) -> None:
    """For a submission that claims the reward with no work at all."""
    reason = one_line(reason)
    if not 0 < len(reason) <= MAX_TEXT:
        raise UserError(
            f"A rejection needs a --reason of 1 to {MAX_TEXT:,} characters. The participant reads it."
        )
    with study.transaction():
        sitting = undecided_sitting(study, remote_id)
        if sitting.done:
            raise UserError(
                f"{remote_id} holds work. It is rejected if 'useevents review' rejects all of it."
            )
        if sitting.ending:
            raise UserError(
                f"The study turned {remote_id} away, which Prolific does not allow as a reason to reject. "
                "Ask for its return, and then ask Prolific's support."
            )
        set_outcome(study, sitting, "rejected", reason)
        ask_for_sync(study)


async def request_return(study: Study, prolific: Prolific, remote_id: str, reason: str) -> None:
    sitting = undecided_sitting(study, remote_id)
    body = {"request_return_reasons": [one_line(reason) or "Didn't finish the study"]}
    await prolific.call_once("POST", f"submissions/{sitting.remote_id}/request-return/", body)
    update_sitting(study, sitting, return_requested=True)
