"""Every condition that stands between a worker and a piece of work."""

from useevents.collection.store.accounts import accepted_reward
from useevents.collection.store.claims import Claim, Offer
from useevents.collection.store.workers import worker_by_id
from useevents.collection.workflow import refusal
from useevents.collection.workflow.admission import require_admission
from useevents.collection.workflow.budget import can_afford
from useevents.collection.workflow.claims import Visit, open_claim
from useevents.collection.workflow.questions import with_questions
from useevents.collection.workflow.sittings import require_sitting_takes_work
from useevents.collection.workflow.stage import Stage


def require_offer(stage: Stage, visit: Visit) -> Offer:
    """The work that this visitor may have now, or else the refusal."""
    study = stage.study
    require_admission(study, visit.worker.id, stage.name)
    # Asked here too because a sitting can fill or end while its request waits for its turn.
    require_sitting_takes_work(study, visit.sitting_id)
    offer = stage.offer(worker_by_id(study, visit.worker.id))
    if offer is None:
        raise refusal.complete() if stage.is_complete() else refusal.no_work_yet()
    # A sitting's money was set aside, and its pay fixed, when its place was opened.
    if visit.sitting_id is None:
        cents = study.settings.stages[stage.name].reward_cents
        if not can_afford(study, cents + stage.later_cents()):
            raise refusal.out_of_budget()
        if accepted_reward(study, visit.worker.id, stage.name) not in (None, cents):
            raise refusal.new_reward()
    return offer


def take_work(stage: Stage, visit: Visit) -> Claim:
    with stage.study.transaction():
        offer = with_questions(stage.study, stage.name, require_offer(stage, visit))
        claim = open_claim(stage.study, visit, stage.name, offer)
        stage.on_claim(claim)
    return claim
