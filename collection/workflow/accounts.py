"""Where one worker stands, as the ledger and the reviews have it now."""

from dataclasses import dataclass

from useevents.collection.store.accounts import (
    Rejection,
    cents_for,
    cents_under_review,
    rejections_of,
    verdicts_of,
)
from useevents.collection.store.sittings import sittings_of
from useevents.collection.study.folder import Study
from useevents.collection.workflow.earnings import expected_cents

MOST_REJECTIONS_SHOWN = 200


@dataclass(frozen=True)
class Account:
    """Work that is set aside is paid, so to its worker it is accepted. `earned_cents` includes the paid."""

    accepted: int
    pending: int
    rejected: int
    waiting_cents: int
    earned_cents: int
    paid_cents: int
    rejections: list[Rejection]


def account_of(study: Study, worker_id: int) -> Account:
    verdicts, cents = verdicts_of(study, worker_id), cents_for(study, worker_id)
    in_sittings = sum(map(expected_cents, sittings_of(study, worker_id)))
    return Account(
        accepted=verdicts["approved"] + verdicts["set_aside"],
        pending=verdicts["pending"],
        rejected=verdicts["rejected"],
        waiting_cents=cents_under_review(study, worker_id) + in_sittings,
        earned_cents=cents["owed"] + cents["sending"] + cents["paid"],
        paid_cents=cents["paid"],
        rejections=rejections_of(study, worker_id, MOST_REJECTIONS_SHOWN),
    )
