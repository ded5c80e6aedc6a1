"""Allowing and blocking workers."""

from collections.abc import Iterable
from typing import Literal

from useevents.collection.store.workers import Worker, save_standing, worker_by_id
from useevents.collection.study.folder import Study
from useevents.collection.workflow.claims import release_claims_of
from useevents.collection.workflow.reviews import approve_trusted_work
from useevents.errors import UserError


def set_standing(
    study: Study, workers: Iterable[Worker], standing: Literal["new", "allowed", "blocked"]
) -> int:
    """Allow, block or reset workers. Returns how many waiting submissions that approved."""
    approved = 0
    with study.transaction():
        for worker in workers:
            if worker_by_id(study, worker.id).standing == "withdrawn":
                raise UserError(f"{worker.name} has withdrawn from the study. Leave them out.")
            save_standing(study, worker.id, standing)
            if standing == "blocked":
                release_claims_of(study, worker.id)
            approved += approve_trusted_work(study, worker.id)
    return approved
