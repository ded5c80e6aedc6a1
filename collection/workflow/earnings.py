"""What people have earned, as the ledger has it. Work that waits for review counts, and rejected work not."""

from useevents.collection.store.earnings import (
    PaidWork,
    SittingTime,
    settled_cents_by_sitting,
    times_by_sitting,
    work_paid_by_item,
)
from useevents.collection.store.sittings import Sitting, all_sittings
from useevents.collection.study.folder import Study
from useevents.collection.workflow.outcomes import outcome_of_reviews

LONGEST_ONBOARDING_SECONDS = 15 * 60


def paid_work(study: Study) -> list[PaidWork]:
    """Everyone's rewards, without bonuses, beside the time that they took."""
    settled, times = settled_cents_by_sitting(study), times_by_sitting(study)
    work = work_paid_by_item(study)
    for sitting in all_sittings(study):
        cents = settled.get(sitting.id) or expected_cents(sitting)
        if sitting.worker_id is not None and (cents or sitting.done):
            spent = times.get(sitting.id, SittingTime())
            # A sitting's time starts on arrival, so it includes the consent page and the quiz.
            seconds = spent.seconds + min(spent.onboarding_seconds, LONGEST_ONBOARDING_SECONDS)
            rejected = seconds if sitting.outcome == "rejected" else spent.rejected_seconds
            work.append(PaidWork(sitting.worker_id, sitting.stage, sitting.done, seconds, rejected, cents))
    return work


def expected_cents(sitting: Sitting) -> int:
    """Until its outcome is set, the ledger only reserves the most that a sitting could cost."""
    if sitting.outcome is not None:
        return 0
    whole = outcome_of_reviews(sitting) == "approved"
    return sitting.item_cents * (sitting.items if whole else sitting.done - sitting.rejected)
