"""Letting someone whose sitting has timed out finish it, and so earn its whole reward."""

import time

from useevents.collection.store import ledger
from useevents.collection.store.listings import listing_by_id
from useevents.collection.store.sittings import Sitting, sitting_by_id, sittings_in_overtime, sittings_of
from useevents.collection.study.folder import Study
from useevents.collection.workflow.budget import can_afford
from useevents.collection.workflow.sittings import update_sitting


def resume_sitting(study: Study, sitting_id: int) -> Sitting:
    """For when they are back at work. Their place has gone to another, so the budget must cover both."""
    if not _may_resume(study, sitting := sitting_by_id(study, sitting_id)):
        return sitting
    with study.transaction():
        sitting = sitting_by_id(study, sitting_id)
        kept = sum(
            ledger.entry_cents(study, key) for key in (sitting.items_key, ledger.fee_key(sitting.items_key))
        )
        cents = listing_by_id(study, sitting.listing_id).place_cents - kept
        if not (_may_resume(study, sitting) and can_afford(study, cents)):
            return sitting
        minutes = study.settings.stages[sitting.stage].minutes * (sitting.items - sitting.done)
        return update_sitting(study, sitting, overtime_until=time.time() + minutes * 60)


def end_overtime(study: Study) -> None:
    """Whoever has not finished by now is paid by the item."""
    for sitting in sittings_in_overtime(study):
        if (sitting.overtime_until or 0) < time.time():
            update_sitting(study, sitting, overtime_until=None)


def _may_resume(study: Study, sitting: Sitting) -> bool:
    if not (sitting.timed_out and sitting.is_paid_by_item) or sitting.ending or sitting.outcome:
        return False
    settings = study.settings.stages[sitting.stage]
    theirs = [one for one in sittings_of(study, sitting.worker_id or 0) if one.stage == sitting.stage]
    return (
        not sitting.is_finished
        and settings.access != "closed"
        and time.time() < sitting.status_at + settings.late_hours * 3600
        and theirs[-1:] == [sitting]
    )
