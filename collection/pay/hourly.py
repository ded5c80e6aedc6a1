"""What people really earn an hour."""

import math
import statistics
from dataclasses import dataclass

from useevents.collection.store.ledger import bonus_cents_by_worker
from useevents.collection.store.workers import all_workers
from useevents.collection.study.folder import Study
from useevents.collection.workflow.bonuses import HOUR
from useevents.collection.workflow.earnings import paid_work

DAY = 24 * HOUR


@dataclass(frozen=True)
class Earnings:
    """Pay for measured time. Work that waits for review counts as earned, and rejected work as unpaid."""

    items: int
    seconds: float
    cents: int

    @property
    def cents_per_hour(self) -> int | None:
        return math.floor(self.cents * HOUR / self.seconds) if self.seconds > 0 else None


@dataclass(frozen=True)
class WorkerEarnings(Earnings):
    worker_id: int
    name: str


@dataclass(frozen=True)
class HourlyPay:
    """`stages` counts rewards only. `overall` and `workers` (lowest paid first) count bonuses too."""

    overall: Earnings
    stages: dict[str, Earnings]
    workers: list[WorkerEarnings]

    @property
    def median_cents_per_hour(self) -> int | None:
        rates = [rate for worker in self.workers if (rate := worker.cents_per_hour) is not None]
        return round(statistics.median(rates)) if rates else None


def hourly_pay(study: Study) -> HourlyPay:
    by_stage: dict[str, list[Earnings]] = {}
    by_worker: dict[int, list[Earnings]] = {}
    for work in paid_work(study):
        earned = Earnings(work.items, work.seconds, work.cents)
        by_stage.setdefault(work.stage, []).append(earned)
        by_worker.setdefault(work.worker_id, []).append(earned)
    for worker_id, cents in bonus_cents_by_worker(study).items():
        by_worker.setdefault(worker_id, []).append(Earnings(0, 0, cents))
    names = {worker.id: worker.name for worker in all_workers(study)}
    workers = [
        WorkerEarnings(**vars(_added(parts)), worker_id=worker_id, name=names[worker_id])
        for worker_id, parts in by_worker.items()
    ]
    return HourlyPay(
        _added(list(workers)),
        {stage: _added(parts) for stage, parts in by_stage.items()},
        sorted(workers, key=lambda worker: (worker.cents_per_hour or 0, worker.worker_id)),
    )


def _added(parts: list[Earnings]) -> Earnings:
    return Earnings(sum(p.items for p in parts), sum(p.seconds for p in parts), sum(p.cents for p in parts))
