"""Turning reviews of items into Prolific's decision on a whole sitting."""

import time

from useevents.collection.prolific.client import NoEffect, Prolific, RemoteSubmission, parse
from useevents.collection.prolific.statuses import approves_itself_at, take_status
from useevents.collection.store.listings import Listing, ask_for_sync
from useevents.collection.store.sittings import Sitting, find_sitting, unsettled_sittings
from useevents.collection.study.folder import Study
from useevents.collection.workflow.outcomes import last_reviewed_at, settle_sitting
from useevents.collection.workflow.overtime import end_overtime
from useevents.collection.workflow.returns import answer_return
from useevents.collection.workflow.sittings import set_outcome, update_sitting
from useevents.errors import UserError
from useevents.events import MAX_TEXT, one_line

REFUSALS = (400, 403, 409, 422)


def settle_reviewed(study: Study, listing: Listing) -> None:
    """Set the outcome of each sitting whose reviews have stood for the undo time."""
    with study.transaction():
        end_overtime(study)
        for sitting in unsettled_sittings(study, listing.id):
            if _reviews_stand(study, sitting):
                settle_sitting(study, sitting)


def _reviews_stand(study: Study, sitting: Sitting) -> bool:
    # Nobody waits for ever: work that is never reviewed is paid when Prolific would have paid it.
    is_open = sitting.pending or sitting.withdrawal == "asked"
    if sitting.takes_work or (is_open and time.time() < approves_itself_at(sitting)):
        return False
    changed_at = max(last_reviewed_at(study, sitting), sitting.status_at)
    return time.time() >= changed_at + study.settings.prolific.undo_minutes * 60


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
    try:
        reply = await prolific.call("POST", f"submissions/{sitting.remote_id}/transition/", body)
    except NoEffect as error:
        # The approval of a submission that waits for it can only be put off, as for lack of funds.
        if error.status not in REFUSALS or (sitting.state, sitting.outcome) == ("awaiting", "approved"):
            raise
        await _stop_sending(study, prolific, sitting, str(error))
    else:
        take_status(study, sitting.id, parse(RemoteSubmission, reply).status)


async def _stop_sending(study: Study, prolific: Prolific, sitting: Sitting, problem: str) -> None:
    """A refused rejection waits for the researcher. A timed-out sitting falls back to a bonus."""
    remote = await prolific.get(RemoteSubmission, f"submissions/{sitting.remote_id}/")
    with study.transaction():
        now = take_status(study, sitting.id, remote.status)
        if now.status == sitting.status:
            update_sitting(study, now, outcome=None, problem=problem)
            ask_for_sync(study)


def named_sitting(study: Study, remote_id: str) -> Sitting:
    sitting = find_sitting(study, remote_id.strip().lower())
    if sitting is None:
        raise UserError(f"There is no Prolific submission {remote_id}. 'useevents prolific sync' lists them.")
    return sitting


def undecided_sitting(study: Study, remote_id: str) -> Sitting:
    sitting = named_sitting(study, remote_id)
    if sitting.state != "awaiting" or sitting.outcome in ("approved", "rejected"):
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
    """For a submission with no work at all, or to send again a rejection that was refused or taken back."""
    with study.transaction():
        sitting = undecided_sitting(study, remote_id)
        reason = one_line(reason) or sitting.rejection_reason
        if not 0 < len(reason) <= MAX_TEXT:
            raise UserError(
                f"A rejection needs a --reason of 1 to {MAX_TEXT:,} characters. The participant reads it."
            )
        if sitting.rejected < sitting.done:
            raise UserError(
                f"{remote_id} holds work. It is rejected if 'useevents review' rejects all of it."
            )
        if sitting.ending and not sitting.done:
            raise UserError(
                f"The study turned {remote_id} away, which Prolific does not allow as a reason to reject. "
                "Ask for its return, and then ask Prolific's support."
            )
        set_outcome(study, update_sitting(study, sitting, problem=""), "rejected", reason)
        ask_for_sync(study)


def settle_return(study: Study, remote_id: str, *, withdrawn: bool) -> None:
    with study.transaction():
        answer_return(study, named_sitting(study, remote_id), withdrawn=withdrawn)
        ask_for_sync(study)


async def request_return(study: Study, prolific: Prolific, remote_id: str, reason: str) -> None:
    sitting = undecided_sitting(study, remote_id)
    body = {
        "request_return_reasons": [one_line(reason) or sitting.rejection_reason or "Didn't finish the study"]
    }
    await prolific.call_once("POST", f"submissions/{sitting.remote_id}/request-return/", body)
    update_sitting(study, sitting, return_requested=True)
