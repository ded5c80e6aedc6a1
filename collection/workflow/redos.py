"""Setting a grounding aside so that the next one starts from its corrections, not from the draft."""

import time

from useevents.collection.store.applicants import applicant_for
from useevents.collection.store.claims import claim_by_id
from useevents.collection.store.redos import add_redo
from useevents.collection.store.submissions import Submission, counted_work_on, submission_by_id, work_on
from useevents.collection.store.workers import worker_by_id
from useevents.collection.study.folder import Study
from useevents.collection.workflow.admission import barriers
from useevents.collection.workflow.reviews import decide
from useevents.errors import UserError

HOURS_KEPT_FOR_AUTHOR = 24


def send_for_redo(study: Study, submission_id: int, note: str, *, back: bool) -> int:
    """On to anyone else, or `back` to its author, who reads the note. Returns the decision's number."""
    with study.transaction():
        work = submission_by_id(study, submission_id)
        if work.stage != "grounding" or work.item_id is None:
            raise UserError(f"Submission {submission_id} grounds no event, so it can only be set aside.")
        if work_on(study, work.item_id)[-1].id != work.id or not _is_narrated(study, work.item_id):
            raise UserError("Its event has been dropped or grounded again, so it can only be set aside.")
        if back:
            _require_reachable_author(study, work, note)
        decision_id = decide(study, [submission_id], "set_aside", note)
        until = time.time() + HOURS_KEPT_FOR_AUTHOR * 3600 if back else 0
        add_redo(study, decision_id, submission_id, work.item_id, until)
    return decision_id


def _require_reachable_author(study: Study, work: Submission, note: str) -> None:
    if not note.strip():
        raise UserError("Give a reason, which its author reads as your note of what to mend.")
    claim = claim_by_id(study, work.claim_id or 0)
    if claim.sitting_id is not None:
        raise UserError(f"Nobody can be called back from {claim.provider.title()}. Send it on instead.")
    applicant = applicant_for(study, work.stage, claim.worker_id)
    is_barred = any(barriers(applicant, study.settings.stages[work.stage]))
    if is_barred or worker_by_id(study, claim.worker_id).link_nonce is None:
        raise UserError("Its author has no working link, or may not ground just now. Send it on instead.")


def _is_narrated(study: Study, item_id: int) -> bool:
    return any(one.stage == "narration" for one in counted_work_on(study, item_id))
