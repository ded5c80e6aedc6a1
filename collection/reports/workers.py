"""Each worker's counts, acceptance and time."""

from collections import Counter
from dataclasses import dataclass, field

from useevents.collection.store.planted import all_planted_results
from useevents.collection.store.tallies import work_tallies
from useevents.collection.store.workers import Worker, all_workers
from useevents.collection.study.folder import Study


@dataclass
class WorkerSummary:
    worker: Worker
    by_stage: Counter[str] = field(default_factory=Counter)
    by_verdict: Counter[str] = field(default_factory=Counter)
    by_review: Counter[str] = field(default_factory=Counter)
    """The same without planted checks, which test attention and are not reviewed."""
    planted: list[bool] = field(default_factory=list)
    """Whether each was caught, the oldest first."""
    seconds: float = 0.0

    @property
    def submitted(self) -> int:
        return self.by_stage.total()

    @property
    def reviewed(self) -> int:
        return self.by_review.total() - self.by_review["pending"]

    @property
    def acceptance(self) -> float | None:
        """The share of reviewed work that was approved."""
        return self.by_review["approved"] / self.reviewed if self.reviewed else None

    @property
    def seconds_each(self) -> float | None:
        return self.seconds / self.submitted if self.submitted else None


def summarise_workers(study: Study) -> list[WorkerSummary]:
    # In this order, so that work which arrives meanwhile is never subtracted without having been added.
    planted, tallies = all_planted_results(study), work_tallies(study)
    summaries = {worker.id: WorkerSummary(worker) for worker in all_workers(study)}
    for tally in tallies:
        summary = summaries[tally.worker_id]
        summary.by_stage[tally.stage] += tally.submissions
        summary.by_verdict[tally.verdict] += tally.submissions
        summary.by_review[tally.verdict] += tally.submissions
        summary.seconds += tally.seconds
    for result in planted:
        summaries[result.worker_id].planted.append(bool(result.caught))
        summaries[result.worker_id].by_review[result.verdict] -= 1
    return list(summaries.values())
