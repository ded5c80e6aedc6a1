"""Skipping an item, and finishing for now."""

from useevents.collection.store.claims import Claim, claim_by_id, claims_held_by
from useevents.collection.store.hand_backs import add_hand_back, skips_in_a_row, was_handed_back
from useevents.collection.study.folder import Study
from useevents.collection.workflow.claims import Visit, release_claims
from useevents.collection.workflow.refusal import Refusal

MOST_SKIPS_IN_A_ROW = 10


def may_skip(study: Study, worker_id: int) -> bool:
    """The limit keeps anyone from leafing through the whole queue for its easiest items."""
    return skips_in_a_row(study, worker_id) < MOST_SKIPS_IN_A_ROW


def skip(study: Study, claim: Claim, reason: str) -> None:
    """The item is never offered to this worker again. A repeat does nothing."""
    with study.transaction():
        if claim.state == "submitted" or was_handed_back(study, claim.id):
            return
        if not may_skip(study, claim.worker_id):
            message = f"You have skipped {MOST_SKIPS_IN_A_ROW} in a row. Go back, and do this one or finish."
            raise Refusal("too_many_skips", "This one cannot be skipped", message, 409)
        add_hand_back(study, claim, reason, skipped=True)
        release_claims(study, [claim.id])


def finish_for_now(study: Study, visit: Visit, claim: Claim) -> None:
    """Also hands back whatever another tab has taken in the same visit."""
    with study.transaction():
        held = [claim_by_id(study, claim_id) for claim_id in claims_held_by(study, visit.worker.id)]
        for one in (claim, *held):
            if one.state != "submitted" and visit.owns(one):
                add_hand_back(study, one, "", skipped=False)
                release_claims(study, [one.id])
