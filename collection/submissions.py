"""Storing finished work."""

import time

from pydantic import BaseModel

from useevents.collection import refusal
from useevents.collection.claims import Claim, claim_by_id, held_claim, release_claims
from useevents.collection.gates import require_good_standing, require_under_cap
from useevents.collection.items import refresh_item
from useevents.collection.pay.ledger import can_afford, update_reward
from useevents.collection.quality.flags import flag_submission
from useevents.collection.reviews import approve_trusted_work
from useevents.collection.stage import Stage
from useevents.collection.study import Study
from useevents.collection.workers import worker_by_id


def submit(stage: Stage, claim: Claim, record: BaseModel, pasted: int = 0) -> int:
    """Store a checked record and return its submission's id. A repeat does nothing."""
    study, now = stage.study, time.time()
    with study.transaction():
        earlier: int | None = study.value("SELECT id FROM submissions WHERE claim_id = ?", claim.id)
        if earlier is not None:
            return earlier
        claim = claim_by_id(study, claim.id)
        if claim.state == "expired":
            _admit_late_work(study, claim)
        item_id = stage.item_for(claim, record)
        submission_id = study.insert(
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
            record=record.model_dump_json(),
        )
        study.execute("UPDATE claims SET state = 'submitted' WHERE id = ?", claim.id)
        update_reward(study, claim.id)
        if item_id is not None:
            refresh_item(study, item_id)
        flag_submission(study, submission_id, record)
        stage.on_submission(submission_id, claim, record)
        approve_trusted_work(study, claim.worker_id)
    return submission_id


def _admit_late_work(study: Study, claim: Claim) -> None:
    """Work that comes after its time limit is still someone's work: keep it unless a cap forbids."""
    worker = worker_by_id(study, claim.worker_id)
    require_good_standing(worker)
    # Whatever they took since is given up, as it may be the same item or their last place under the cap.
    if since := held_claim(study, worker, claim.stage):
        release_claims(study, [since.id])
    require_under_cap(study, worker, claim.stage)
    if study.row("SELECT 1 FROM submissions WHERE item_id = ? AND +worker_id = ?", claim.item_id, worker.id):
        raise refusal.Refusal("repeat", "Already done", "You have already submitted this item.", 409)
    if claim.sitting_id is None and not can_afford(study, claim.reward_cents):
        raise refusal.out_of_budget()
