"""Opening claims, and returning their work to the queue."""

import time
from dataclasses import dataclass

from useevents.collection.store.claims import (
    Claim,
    Offer,
    add_claim,
    claim_by_id,
    claims_held_by,
    expire_claim,
    overdue_claims,
)
from useevents.collection.store.late_claims import (
    add_late_claim,
    lapsed_late_claims,
    late_claims_of,
    late_until,
    remove_late_claim,
)
from useevents.collection.store.sittings import sitting_by_id
from useevents.collection.store.workers import Worker
from useevents.collection.study.folder import Study
from useevents.collection.workflow.instructions import current_version
from useevents.collection.workflow.rewards import update_reward


@dataclass(frozen=True)
class Visit:
    """A worker whose link has been checked. A sitting is a batch of items that the provider pays for."""

    worker: Worker
    provider: str
    stages: tuple[str, ...]
    sitting_id: int | None = None

    def owns(self, claim: Claim) -> bool:
        return (claim.worker_id, claim.sitting_id) == (self.worker.id, self.sitting_id)


def reward_for(study: Study, visit: Visit, stage: str) -> int:
    """The pay for the next item. A sitting is paid as it was advertised, whatever the settings say now."""
    if visit.sitting_id is None:
        return study.settings.stages[stage].reward_cents
    return sitting_by_id(study, visit.sitting_id).item_cents


def open_claim(study: Study, visit: Visit, stage: str, offer: Offer) -> Claim:
    """The reward, time limit and instructions are fixed here, so changes never touch work in progress."""
    settings = study.settings.stages[stage]
    claim = add_claim(
        study,
        offer,
        stage=stage,
        worker_id=visit.worker.id,
        provider=visit.provider,
        sitting_id=visit.sitting_id,
        reward_cents=reward_for(study, visit, stage),
        seconds=settings.minutes * 60,
        instructions_version=current_version(study),
    )
    update_reward(study, claim.id)
    return claim


def release_claims(study: Study, claim_ids: list[int]) -> None:
    """Return work to the queue, and free its money."""
    for claim_id in claim_ids:
        expire_claim(study, claim_id)
        remove_late_claim(study, claim_id)
        update_reward(study, claim_id)


def time_out_claims(study: Study, claim_ids: list[int]) -> None:
    """Return work to the queue, but keep the money for each worker's latest, which may yet be handed in."""
    for claim in (claim_by_id(study, claim_id) for claim_id in claim_ids):
        if claim.state != "open":
            continue
        expire_claim(study, claim.id)
        if claim.sitting_id is None:
            if earlier := late_claims_of(study, claim.worker_id).get(claim.stage):
                release_claims(study, [earlier])
            add_late_claim(study, claim, time.time() + study.settings.stages[claim.stage].late_hours * 3600)


def is_taken_late(study: Study, claim: Claim) -> bool:
    """Whether the work of an expired claim is still wanted. In a sitting, the sitting is its bound."""
    is_open = study.settings.stages[claim.stage].access != "closed"
    return is_open and (claim.sitting_id is not None or late_until(study, claim.id) > time.time())


def release_claims_of(study: Study, worker_id: int) -> None:
    release_claims(study, [*claims_held_by(study, worker_id), *late_claims_of(study, worker_id).values()])


def release_overdue_claims(study: Study) -> None:
    closed = [name for name, stage in study.settings.stages.items() if stage.access == "closed"]
    if overdue_claims(study) or lapsed_late_claims(study, closed):
        with study.transaction():
            time_out_claims(study, overdue_claims(study))
            release_claims(study, lapsed_late_claims(study, closed))
