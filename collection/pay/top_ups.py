"""A bonus that brings people up to a chosen hourly rate."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from useevents.collection.pay import ledger
from useevents.collection.pay.reports import HOUR, WorkerEarnings, hourly_pay
from useevents.collection.prolific.listings import ask_for_sync, listing_by_id
from useevents.collection.prolific.sittings import MISSING, enter_bonus, sitting_by_id
from useevents.collection.study import Study
from useevents.errors import UserError


@dataclass(frozen=True)
class TopUp:
    """Paid by Prolific on `sitting_id`, or else on the next payout sheet."""

    worker: WorkerEarnings
    cents: int
    fee_cents: int
    sitting_id: int | None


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
    withdrawn = set(study.column("SELECT id FROM workers WHERE standing = 'withdrawn'"))
    had = study.pairs("SELECT worker_id, sum(cents) FROM ledger WHERE kind = 'bonus' GROUP BY +worker_id")
    top_ups = []
    for worker in hourly_pay(study, count_rejected_time=False).workers:
        cents = math.ceil(cents_per_hour * worker.seconds / HOUR) - worker.cents
        if most_cents is not None:
            cents = min(cents, most_cents - had.get(worker.worker_id, 0))
        chosen = not worker_ids or worker.worker_id in worker_ids
        if cents <= 0 or not chosen or worker.worker_id in withdrawn:
            continue
        sitting = study.row(
            "SELECT id, listing_id FROM sittings WHERE worker_id = ? AND arrived_at IS NOT NULL "
            "ORDER BY status = ?, outcome IS 'rejected', outcome IS NULL, id DESC",
            *(worker.worker_id, MISSING),
        )
        fee = listing_by_id(study, sitting["listing_id"]).fee_on(cents) if sitting else 0
        top_ups.append(TopUp(worker, cents, fee, sitting["id"] if sitting else None))
    return TopUpPlan(top_ups, bonuses_before)


def grant_top_ups(study: Study, plan: TopUpPlan) -> None:
    """Enter the bonuses as owed, all or none."""
    with study.transaction():
        if ledger.totals(study)["bonus"] != plan.bonuses_before:
            raise UserError("Other bonuses were granted meanwhile, so these were not. Run the command again.")
        ledger.require_room(study, plan.total_cents)
        for number, top_up in enumerate(plan.top_ups, study.value("SELECT count(*) + 1 FROM ledger")):
            key = f"bonus:{number}"
            if top_up.sitting_id is None:
                ledger.enter(study, key, "bonus", top_up.cents, "owed", top_up.worker.worker_id)
            else:
                enter_bonus(
                    study, sitting_by_id(study, top_up.sitting_id), key, "bonus", top_up.cents, "owed"
                )
        ask_for_sync(study)
