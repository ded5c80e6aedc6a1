"""Opening claims, and returning their work to the queue."""

from dataclasses import dataclass

from useevents.collection.store.claims import (
    Claim,
    Offer,
    add_claim,
    claims_held_by,
    expire_claim,
    overdue_claims,
)
from useevents.collection.store.sittings import sitting_by_id
from useevents.collection.store.workers import Worker
from useevents.collection.study.folder import Study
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
    """The reward and time limit are fixed here, so changed settings never touch work in progress."""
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
    )
    update_reward(study, claim.id)
    return claim


def release_claims(study: Study, claim_ids: list[int]) -> None:
    """Return work to the queue."""
    for claim_id in claim_ids:
        expire_claim(study, claim_id)
        update_reward(study, claim_id)


def release_claims_of(study: Study, worker_id: int) -> None:
    release_claims(study, claims_held_by(study, worker_id))


def release_overdue_claims(study: Study) -> None:
    if overdue := overdue_claims(study):
        with study.transaction():
            release_claims(study, overdue)
