"""What people have earned, as the ledger has it. Work that waits for review counts, and rejected work not."""

from useevents.collection.store.earnings import (
    PaidWork,
    SittingTime,
    accepted_items,
    settled_cents_by_sitting,
    times_by_sitting,
    work_paid_by_item,
)
from useevents.collection.store.sittings import Sitting, all_sittings, sittings_of
from useevents.collection.study.folder import Study
from useevents.collection.workflow.outcomes import outcome_of_reviews

LONGEST_ONBOARDING_SECONDS = 15 * 60


def paid_work(study: Study) -> list[PaidWork]:
    """Everyone's rewards, without bonuses, beside the time that they took."""
    return [*work_paid_by_item(study), *_work_in(study, all_sittings(study)).values()]


def accepted_work(study: Study, worker_id: int) -> dict[str, PaidWork]:
    """What has passed review, by the key of its reward. A sitting counts once all of it is reviewed."""
    reviewed = [
        sitting
        for sitting in sittings_of(study, worker_id)
        if not sitting.pending
        and sitting.rejected < sitting.done
        and sitting.state != "missing"
        and (sitting.outcome or outcome_of_reviews(sitting)) in ("approved", "by_item")
    ]
    return accepted_items(study, worker_id) | (_work_in(study, reviewed) if reviewed else {})


def _work_in(study: Study, sittings: list[Sitting]) -> dict[str, PaidWork]:
    ids = [sitting.id for sitting in sittings]
    settled, times = settled_cents_by_sitting(study, ids), times_by_sitting(study, ids)
    work = {}
    for sitting in sittings:
        cents = settled.get(sitting.id) or expected_cents(sitting)
        if sitting.worker_id is not None and (cents or sitting.done):
            spent = times.get(sitting.id, SittingTime())
            # A sitting's time starts on arrival, so it includes the consent page and the quiz.
            seconds = spent.seconds + min(spent.onboarding_seconds, LONGEST_ONBOARDING_SECONDS)
            work[sitting.key] = PaidWork(
                sitting.worker_id, sitting.stage, sitting.done, seconds, spent.rejected_seconds, cents
            )
    return work


def expected_cents(sitting: Sitting) -> int:
    """Until its outcome is set, the ledger only reserves the most that a sitting could cost."""
    if sitting.outcome is not None:
        return 0
    whole = outcome_of_reviews(sitting) == "approved"
    return sitting.item_cents * (sitting.items if whole else sitting.done - sitting.rejected)
