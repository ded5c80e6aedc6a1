"""A bonus that brings people up to a chosen hourly rate."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from useevents.collection.pay.hourly import HOUR, WorkerEarnings, hourly_pay
from useevents.collection.store import ledger
from useevents.collection.store.listings import ask_for_sync, listing_by_id
from useevents.collection.store.sittings import Sitting, sittings_of
from useevents.collection.store.workers import standings_by_worker
from useevents.collection.study.folder import Study
from useevents.collection.workflow.budget import require_room
from useevents.collection.workflow.sittings import enter_bonus
from useevents.errors import UserError


@dataclass(frozen=True)
class TopUp:
    worker: WorkerEarnings
    cents: int
    fee_cents: int


@dataclass(frozen=True)
class TopUpPlan:
    top_ups: list[TopUp]
    bonuses_before: int

    @property
    def total_cents(self) -> int:
        return sum(top_up.cents + top_up.fee_cents for top_up in self.top_ups)


def plan_top_ups(
    study: Study, cents_per_hour: int, worker_ids: Collection[int] = (), most_cents: int | None = None
) -> TopUpPlan:
    """Earlier bonuses count, paid yet or not, so asking twice adds nothing. Rejected work earns none."""
    bonuses_before = ledger.totals(study)["bonus"]
    standings, had = standings_by_worker(study), ledger.bonus_cents_by_worker(study)
    top_ups = []
    for worker in hourly_pay(study, count_rejected_time=False).workers:
        cents = math.ceil(cents_per_hour * worker.seconds / HOUR) - worker.cents
        if most_cents is not None:
            cents = min(cents, most_cents - had.get(worker.worker_id, 0))
        chosen = not worker_ids or worker.worker_id in worker_ids
        if cents <= 0 or not chosen or standings[worker.worker_id] == "withdrawn":
            continue
        top_ups.append(TopUp(worker, cents, _fee(study, _best_sitting(study, worker.worker_id), cents)))
    return TopUpPlan(top_ups, bonuses_before)


def grant_top_ups(study: Study, plan: TopUpPlan) -> None:
    """Enter the bonuses as owed, all or none."""
    with study.transaction():
        if ledger.totals(study)["bonus"] != plan.bonuses_before:
            raise UserError("Other bonuses were granted meanwhile, so these were not. Run the command again.")
        require_room(study, plan.total_cents)
        for top_up in plan.top_ups:
            grant_bonus(study, top_up.worker.worker_id, top_up.cents)


def grant_bonus(study: Study, worker_id: int, cents: int) -> None:
    """Enter it as owed: by the provider if they have had a sitting, or else on the next payout sheet."""
    with study.transaction():
        key, sitting = ledger.next_bonus_key(study), _best_sitting(study, worker_id)
        require_room(study, cents + _fee(study, sitting, cents))
        if sitting is None:
            ledger.enter(study, key, "bonus", cents, "owed", worker_id)
        else:
            enter_bonus(study, sitting, key, "bonus", cents, "owed")
            ask_for_sync(study)


def _fee(study: Study, sitting: Sitting | None, cents: int) -> int:
    return listing_by_id(study, sitting.listing_id).fee_on(cents) if sitting else 0


def _best_sitting(study: Study, worker_id: int) -> Sitting | None:
    """The one on which a bonus is surest to be paid, and soonest."""
    return min(
        (sitting for sitting in sittings_of(study, worker_id) if sitting.arrived_at is not None),
        key=lambda one: (one.state == "missing", one.outcome == "rejected", one.outcome is None, -one.id),
        default=None,
    )
