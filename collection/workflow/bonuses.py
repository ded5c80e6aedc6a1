"""Granting and cancelling bonuses. Until it is sent, a top-up follows the reviews of the work behind it."""

import math
from collections.abc import Iterable

from useevents.collection.store import ledger
from useevents.collection.store.bonuses import (
    bonus_cents_before,
    remove_top_up,
    unsent_bonuses,
    unsent_top_ups,
)
from useevents.collection.store.earnings import PaidWork
from useevents.collection.store.listings import ask_for_sync, listing_by_id
from useevents.collection.store.sitting_payments import sitting_of_bonus
from useevents.collection.store.sittings import Sitting, sitting_by_id, sittings_of
from useevents.collection.store.workers import worker_by_id
from useevents.collection.study.folder import Study
from useevents.collection.workflow.budget import can_afford, require_room
from useevents.collection.workflow.earnings import accepted_work
from useevents.collection.workflow.sittings import enter_bonus
from useevents.errors import UserError

HOUR = 3600


def shortfall(work: Iterable[PaidWork], cents_per_hour: int) -> int:
    """What its rewards lack of that rate. Time spent on rejected work does not count."""
    work = list(work)
    seconds = math.fsum(one.seconds - one.rejected_seconds for one in work)
    return math.ceil(cents_per_hour * seconds / HOUR) - sum(one.cents for one in work)


def bonus_fee(study: Study, worker_id: int, cents: int) -> int:
    return _fee(study, _best_sitting(study, worker_id), cents)


def grant_bonus(study: Study, worker_id: int, cents: int) -> str:
    """Enter it as owed: by the provider if they have had a sitting, or else on the next payout sheet."""
    with study.transaction():
        if (worker := worker_by_id(study, worker_id)).is_erased:
            raise UserError(f"{worker.name} has been erased, so nobody could pay them a bonus.")
        key, sitting = ledger.next_bonus_key(study), _best_sitting(study, worker_id)
        require_room(study, cents + _fee(study, sitting, cents))
        _enter(study, key, worker_id, sitting, cents)
    return key


def cancel_bonuses(study: Study, keys: Iterable[str]) -> int:
    """All or none. Returns what they came to."""
    with study.transaction():
        unsent = {bonus.key: bonus.cents for bonus in unsent_bonuses(study)}
        for key in (keys := dict.fromkeys(keys)):
            if key not in unsent:
                raise UserError(f"{key} is no unsent bonus. It may have been sent just now.")
            ledger.move(study, key, "void")
            remove_top_up(study, key)
    return sum(unsent[key] for key in keys)


def update_top_ups(study: Study, worker_id: int) -> None:
    """Each comes to what its work still needs, and never to more than was granted."""
    top_ups = unsent_top_ups(study, worker_id)
    if not top_ups or worker_by_id(study, worker_id).is_erased:
        return
    accepted = accepted_work(study, worker_id)
    for top_up in top_ups:
        lacking = shortfall(
            (accepted[key] for key in top_up.covers if key in accepted), top_up.cents_per_hour
        )
        cents = max(0, min(top_up.granted_cents, lacking - bonus_cents_before(study, top_up)))
        before = ledger.entry_cents(study, top_up.key)
        sitting_id = sitting_of_bonus(study, top_up.key)
        sitting = sitting_by_id(study, sitting_id) if sitting_id else None
        rise = cents - before + _fee(study, sitting, cents) - _fee(study, sitting, before)
        if cents != before and can_afford(study, rise):
            _enter(study, top_up.key, worker_id, sitting, cents)


def waits_for_outcome(study: Study, worker_id: int, key: str) -> bool:
    """Whether the bonus tops up a sitting whose reviews may yet be undone."""
    unsettled = {sitting.key for sitting in sittings_of(study, worker_id) if sitting.outcome is None}
    return any(one.key == key and unsettled & set(one.covers) for one in unsent_top_ups(study, worker_id))


def _enter(study: Study, key: str, worker_id: int, sitting: Sitting | None, cents: int) -> None:
    state: ledger.EntryState = "owed" if cents else "void"
    if sitting is None:
        ledger.enter(study, key, "bonus", cents, state, worker_id)
    else:
        enter_bonus(study, sitting, key, "bonus", cents, state)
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
