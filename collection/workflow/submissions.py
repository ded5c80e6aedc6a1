"""Storing finished work."""

from collections.abc import Sequence

from pydantic import BaseModel

from useevents.collection.store.claims import Claim, claim_by_id, held_claim, mark_submitted
from useevents.collection.store.extras import add_extras
from useevents.collection.store.late_claims import remove_late_claim
from useevents.collection.store.ledger import entry_state, reward_key
from useevents.collection.store.submissions import add_submission, submission_of_claim, work_on
from useevents.collection.store.workers import worker_by_id
from useevents.collection.study.folder import Study
from useevents.collection.workflow import refusal
from useevents.collection.workflow.admission import require_admission
from useevents.collection.workflow.budget import can_afford
from useevents.collection.workflow.claims import is_taken_late, release_claims, time_out_claims
from useevents.collection.workflow.flags import flag_submission
from useevents.collection.workflow.items import refresh_item
from useevents.collection.workflow.overtime import resume_sitting
from useevents.collection.workflow.reviews import approve_trusted_work
from useevents.collection.workflow.rewards import update_reward
from useevents.collection.workflow.sittings import require_sitting_takes_work
from useevents.collection.workflow.stage import Stage
from useevents.events import Extra

# Work that was handed out stays wanted when these rules change meanwhile.
WAIVED_FOR_LATE_WORK = ("not_allowlisted", "failed_quiz")


def submit(
    stage: Stage, claim: Claim, record: BaseModel, pasted: int = 0, extras: Sequence[Extra] = ()
) -> int:
    """Store a checked record and return its submission's id. A repeat does nothing."""
    study = stage.study
    with study.transaction():
        if earlier := submission_of_claim(study, claim.id):
            return earlier.id
        claim = claim_by_id(study, claim.id)
        if claim.state == "expired":
            _admit_late_work(study, claim)
        item_id = stage.item_for(claim, record)
        submission_id = add_submission(study, claim, item_id, record, pasted)
        add_extras(study, submission_id, extras)
        mark_submitted(study, claim.id)
        update_reward(study, claim.id)
        if item_id is not None:
            refresh_item(study, item_id)
        flag_submission(study, submission_id, record)
        stage.on_submission(submission_id, claim, record)
        approve_trusted_work(study, claim.worker_id)
    return submission_id


def _admit_late_work(study: Study, claim: Claim) -> None:
    """Work that comes after its time limit is still someone's work: keep it while its money is kept."""
    if claim.sitting_id is not None:
        resume_sitting(study, claim.sitting_id)
    require_sitting_takes_work(study, claim.sitting_id)
    if not is_taken_late(study, claim):
        message = (
            "Its time ran out, and the work has since been closed, handed back or overtaken by a later item, "
            "or the time for late work has passed. It is not paid. Your text is still here to copy."
        )
        raise refusal.Refusal("too_late", "This item can no longer be taken", message, 409)
    require_admission(study, claim.worker_id, claim.stage, WAIVED_FOR_LATE_WORK)
    theirs = (one for one in work_on(study, claim.item_id or 0) if one.worker_id == claim.worker_id)
    if any(one.submitted_at > claim.started_at for one in theirs):
        raise refusal.Refusal("repeat", "Already done", "You have already submitted this item.", 409)
    # A study of format 1 kept no money for late work.
    if entry_state(study, reward_key(claim.id)) == "void" and not can_afford(study, claim.reward_cents):
        raise refusal.out_of_budget()
    remove_late_claim(study, claim.id)
    # Whatever they took since is given up, as it may be the same item or their last place under the cap.
    if since := held_claim(study, worker_by_id(study, claim.worker_id), claim.stage):
        is_same_item = claim.item_id is not None and since.item_id == claim.item_id
        (release_claims if is_same_item else time_out_claims)(study, [since.id])
