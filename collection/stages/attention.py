"""Catching workers who accept every draft: when to serve a planted error, and what the results say."""

from collections.abc import Iterable
from typing import Any

from useevents.collection.stages.known_good import known_good_pair
from useevents.collection.stages.planted_errors import PlantedError, is_mended, plant_error
from useevents.collection.store.claims import Claim
from useevents.collection.store.flags import raise_flag
from useevents.collection.store.planted import (
    add_planted_result,
    planted_results,
)
from useevents.collection.store.review_queues import waiting_work_of
from useevents.collection.store.submissions import latest_work_of
from useevents.collection.store.workers import Worker
from useevents.collection.study.folder import Study
from useevents.collection.workflow.reviews import decide
from useevents.events import Grounding, Invalid, Narration, split_event

TRUSTED, SUSPECTED = -1, 3
PROBATION_SHARE = 1 / 3
# With this, someone who accepts everything has met three planted errors by their twelfth grounding.
LONGEST_GAP_ON_PROBATION = 3


def suspicion(caught: Iterable[bool]) -> int:
    """Up one for each miss and down one for each catch. The bounds let a change of habit show quickly."""
    score = 0
    for was_caught in caught:
        score = max(TRUSTED, min(SUSPECTED + 1, score + (-1 if was_caught else 1)))
    return score


def planted_draft(study: Study, worker: Worker) -> tuple[Narration, Grounding, dict[str, Any]] | None:
    """If one is due: a narration, its spoilt grounding, and a note of the error that stays on the server."""
    share = study.settings.quality.planted_share
    if not share:
        return None
    recent = latest_work_of(study, worker.id, "grounding", LONGEST_GAP_ON_PROBATION)
    # Drawn from the study's secret, so a worker cannot work out when one is due.
    rng = study.random("planted", study.secret, worker.id, recent[0].id if recent else 0)
    if TRUSTED < suspicion(planted_results(study, worker.id)) < SUSPECTED:
        overdue = len(recent) == LONGEST_GAP_ON_PROBATION and all(work.item_id for work in recent)
        share = 1 if overdue else max(share, PROBATION_SHARE)
    if rng.random() >= share or not (events := known_good_pair(study, worker, rng)):
        return None
    source, unrelated = events
    narration, good = split_event(source)
    draft, error = plant_error(narration, good, split_event(unrelated)[1], rng)
    return narration, draft, {"source": source.id, "unrelated": unrelated.id, "error": error.model_dump()}


def judge_grounding(study: Study, submission_id: int, claim: Claim, correction: Grounding | Invalid) -> None:
    """Settle a planted item at once, and flag the waiting groundings of anyone who keeps missing them."""
    if planted := claim.payload.get("planted"):
        error = PlantedError.model_validate(planted["error"])
        caught = is_mended(error, correction)
        add_planted_result(study, submission_id, claim.worker_id, error.name, caught=caught)
        reason = f"{'Mended' if caught else 'Missed'} a planted error ({error.name})."
        decide(study, [submission_id], "approved" if caught else "set_aside", reason, automatic=True)
    results = planted_results(study, claim.worker_id)
    if suspicion(results) >= SUSPECTED:
        detail = f"This worker has missed {results.count(False)} of {len(results)} planted errors."
        for waiting in waiting_work_of(study, claim.worker_id, "grounding"):
            raise_flag(study, waiting, "accepts_drafts", detail)
