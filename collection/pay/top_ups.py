"""A bonus that brings people up to a chosen hourly rate, for the work of theirs that has passed review."""

from collections.abc import Collection
from dataclasses import dataclass

from useevents.collection.pay.hourly import WorkerEarnings
from useevents.collection.store import ledger
from useevents.collection.store.bonuses import add_top_up
from useevents.collection.store.workers import all_workers
from useevents.collection.study.folder import Study
from useevents.collection.workflow.bonuses import bonus_fee, grant_bonus, shortfall, update_top_ups
from useevents.collection.workflow.budget import require_room
from useevents.collection.workflow.earnings import accepted_work
from useevents.errors import UserError


@dataclass(frozen=True)
class TopUp:
    worker: WorkerEarnings
    cents: int
    fee_cents: int
    covers: list[str]


@dataclass(frozen=True)
class TopUpPlan:
    """`erased` counts the people who fall short, and whom nobody could pay."""

    cents_per_hour: int
    top_ups: list[TopUp]
    erased: int
    bonuses_before: int

    @property
    def total_cents(self) -> int:
        return sum(top_up.cents + top_up.fee_cents for top_up in self.top_ups)


def plan_top_ups(
    study: Study, cents_per_hour: int, worker_ids: Collection[int] = (), most_cents: int | None = None
) -> TopUpPlan:
    """Earlier bonuses count, paid yet or not, so asking twice adds nothing. The lowest paid come first."""
    bonuses_before, bonuses = ledger.totals(study)["bonus"], ledger.bonus_cents_by_worker(study)
    top_ups, erased = [], 0
    for worker in all_workers(study):
        if worker_ids and worker.id not in worker_ids:
            continue
        work, had = accepted_work(study, worker.id), bonuses.get(worker.id, 0)
        lacking = shortfall(work.values(), cents_per_hour)
        cents = (lacking if most_cents is None else min(lacking, most_cents)) - had
        if cents > 0 and worker.is_erased:
            erased += 1
        elif cents > 0:
            earned = WorkerEarnings(
                items=sum(one.items for one in work.values()),
                seconds=sum(one.seconds - one.rejected_seconds for one in work.values()),
                cents=had + sum(one.cents for one in work.values()),
                worker_id=worker.id,
                name=worker.name,
            )
            top_ups.append(TopUp(earned, cents, bonus_fee(study, worker.id, cents), list(work)))
    top_ups.sort(key=lambda top_up: top_up.worker.cents_per_hour or 0)
    return TopUpPlan(cents_per_hour, top_ups, erased, bonuses_before)


def grant_top_ups(study: Study, plan: TopUpPlan) -> None:
    """Enter the bonuses as owed, all or none."""
    with study.transaction():
        if ledger.totals(study)["bonus"] != plan.bonuses_before:
            raise UserError(
                "Other bonuses changed meanwhile, so these were not granted. Run the command again."
            )
        require_room(study, plan.total_cents)
        for top_up in plan.top_ups:
            worker_id = top_up.worker.worker_id
            key = grant_bonus(study, worker_id, top_up.cents)
            add_top_up(study, key, worker_id, plan.cents_per_hour, top_up.cents, top_up.covers)
            # Reviews may have changed while the researcher read the plan.
            update_top_ups(study, worker_id)
