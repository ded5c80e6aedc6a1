"""Every condition that stands between a worker and a piece of work."""

from useevents.collection import refusal
from useevents.collection.claims import Claim, Offer, Visit, open_claim
from useevents.collection.onboarding import quiz_result
from useevents.collection.pay.ledger import can_afford
from useevents.collection.prolific.sittings import sitting_by_id, sitting_over
from useevents.collection.stage import Stage
from useevents.collection.study import Study
from useevents.collection.workers import Worker, worker_by_id


def require_good_standing(worker: Worker) -> None:
    if worker.standing in ("blocked", "withdrawn"):
        raise refusal.blocked()


def require_under_cap(study: Study, worker: Worker, stage: str) -> None:
    cap = study.settings.stages[stage].max_per_worker
    if (
        study.value("SELECT count(*) FROM submissions WHERE worker_id = ? AND stage = ?", worker.id, stage)
        >= cap
    ):
        raise refusal.cap_reached(cap)


def require_access(study: Study, worker: Worker, stage: str) -> None:
    """Raise the refusal that keeps this worker out of this stage, however much work it has."""
    settings = study.settings.stages[stage]
    require_good_standing(worker)
    if settings.access == "closed":
        raise refusal.closed()
    if settings.access == "allowlist" and worker.standing != "allowed":
        raise refusal.not_allowlisted()
    if settings.quiz and quiz_result(study, worker, stage) is False:
        raise refusal.failed_quiz()
    require_under_cap(study, worker, stage)


def require_offer(stage: Stage, visit: Visit) -> Offer:
    """The work that this visitor may have now, or else the refusal."""
    study = stage.study
    worker = worker_by_id(study, visit.worker.id)
    require_access(study, worker, stage.name)
    # Asked here too because a sitting can fill or end while its request waits for its turn.
    if visit.sitting_id is not None and not sitting_by_id(study, visit.sitting_id).takes_work:
        raise sitting_over()
    offer = stage.offer(worker)
    if offer is None:
        raise refusal.complete() if stage.is_complete() else refusal.no_work_yet()
    # A sitting's money was set aside when its place was opened.
    cents = study.settings.stages[stage.name].reward_cents + stage.later_cents()
    if visit.sitting_id is None and not can_afford(study, cents):
        raise refusal.out_of_budget()
    return offer


def take_work(stage: Stage, visit: Visit) -> Claim:
    with stage.study.transaction():
        claim = open_claim(stage.study, visit, stage.name, require_offer(stage, visit))
        stage.on_claim(claim)
    return claim
