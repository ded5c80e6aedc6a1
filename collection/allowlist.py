"""Who is allowed and who is blocked, and the evidence for deciding."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from useevents.collection.claims import release_claims_of
from useevents.collection.reviews import approve_trusted_work
from useevents.collection.study import Study
from useevents.collection.workers import Worker, all_workers, worker_by_id
from useevents.errors import UserError


@dataclass
class WorkerSummary:
    worker: Worker
    by_stage: Counter[str] = field(default_factory=Counter)
    by_verdict: Counter[str] = field(default_factory=Counter)
    seconds: float = 0.0

    @property
    def submitted(self) -> int:
        return self.by_stage.total()

    @property
    def acceptance(self) -> float | None:
        """The share of reviewed work that was approved."""
        reviewed = self.by_verdict.total() - self.by_verdict["pending"]
        return self.by_verdict["approved"] / reviewed if reviewed else None

    @property
    def seconds_each(self) -> float | None:
        return self.seconds / self.submitted if self.submitted else None


def summarise_workers(study: Study) -> list[WorkerSummary]:
    summaries = {worker.id: WorkerSummary(worker) for worker in all_workers(study)}
    for worker_id, stage, verdict, count, seconds in study.rows(
        "SELECT worker_id, stage, verdict, count(*), sum(seconds) FROM submissions "
        "WHERE worker_id IS NOT NULL GROUP BY 1, 2, 3"
    ):
        if summary := summaries.get(worker_id):
            summary.by_stage[stage] += count
            summary.by_verdict[verdict] += count
            summary.seconds += seconds
    return list(summaries.values())


def set_standing(
    study: Study, workers: Iterable[Worker], standing: Literal["new", "allowed", "blocked"]
) -> int:
    """Allow, block or reset workers. Returns how many waiting submissions that approved."""
    approved = 0
    with study.transaction():
        for worker in workers:
            if worker_by_id(study, worker.id).standing == "withdrawn":
                raise UserError(f"{worker.name} has withdrawn from the study. Leave them out.")
            study.execute("UPDATE workers SET standing = ? WHERE id = ?", standing, worker.id)
            if standing == "blocked":
                release_claims_of(study, worker.id)
            approved += approve_trusted_work(study, worker.id)
    return approved
