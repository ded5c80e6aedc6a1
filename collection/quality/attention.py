"""Catching workers who accept every draft: when to serve a planted error, and what the results say."""

from collections.abc import Iterable
from functools import cache
from random import Random
from typing import Any

from useevents.collection.claims import Claim
from useevents.collection.quality.flags import raise_flag
from useevents.collection.quality.planted_errors import PlantedError, is_mended, plant_error
from useevents.collection.reviews import decide
from useevents.collection.study import Study
from useevents.collection.workers import Worker
from useevents.converters.cleanup import clean_file
from useevents.converters.names import name_key
from useevents.events import Event, Grounding, Invalid, Narration, split_event
from useevents.training.tasks.sources import STARTER_EVENTS

TRUSTED, SUSPECTED = -1, 3
PROBATION_SHARE = 1 / 3
# With this, someone who accepts everything has met three planted errors by their twelfth grounding.
LONGEST_GAP_ON_PROBATION = 3
RECENT_SOURCES = 300
FEWEST_OWN_SOURCES = 20


def suspicion(caught: Iterable[bool]) -> int:
    """Up one for each miss and down one for each catch. The bounds let a change of habit show quickly."""
    score = 0
    for was_caught in caught:
        score = max(TRUSTED, min(SUSPECTED + 1, score + (-1 if was_caught else 1)))
    return score


def planted_results(study: Study, worker_id: int) -> list[bool]:
    sql = "SELECT caught FROM planted WHERE worker_id = ? ORDER BY submission_id"
    return [bool(caught) for caught in study.column(sql, worker_id)]


def planted_draft(study: Study, worker: Worker) -> tuple[Narration, Grounding, dict[str, Any]] | None:
    """If one is due: a narration, its spoilt grounding, and a note of the error that stays on the server."""
    share = study.settings.quality.planted_share
    if not share:
        return None
    recent = study.rows(
        "SELECT id, item_id FROM submissions WHERE worker_id = ? AND stage = 'grounding' "
        "ORDER BY id DESC LIMIT ?",
        *(worker.id, LONGEST_GAP_ON_PROBATION),
    )
    # Drawn from the study's secret, so a worker cannot work out when one is due.
    rng = study.random("planted", study.secret, worker.id, recent[0]["id"] if recent else 0)
    if TRUSTED < suspicion(planted_results(study, worker.id)) < SUSPECTED:
        overdue = len(recent) == LONGEST_GAP_ON_PROBATION and all(row["item_id"] for row in recent)
        share = 1 if overdue else max(share, PROBATION_SHARE)
    if rng.random() >= share or not (source := _unseen_source(study, worker, rng)):
        return None
    narration, good = split_event(source)
    names = {name_key(source.primary.name), name_key(source.secondary.name)}
    unrelated = [e for e in _starters() if not names & {name_key(e.primary.name), name_key(e.secondary.name)}]
    draft, error = plant_error(narration, good, split_event(rng.choice(unrelated))[1], rng)
    return narration, draft, {"source": source.id, "error": error.model_dump()}


def judge_grounding(study: Study, submission_id: int, claim: Claim, correction: Grounding | Invalid) -> None:
    """Settle a planted item at once, and flag the waiting groundings of anyone who keeps missing them."""
    if planted := claim.payload.get("planted"):
        error = PlantedError.model_validate(planted["error"])
        caught = is_mended(error, correction)
        study.insert(
            "planted", submission_id=submission_id, worker_id=claim.worker_id, error=error.name, caught=caught
        )
        reason = f"{'Mended' if caught else 'Missed'} a planted error ({error.name})."
        decide(study, [submission_id], "approved" if caught else "set_aside", reason, automatic=True)
    results = planted_results(study, claim.worker_id)
    if suspicion(results) >= SUSPECTED:
        detail = f"This worker has missed {results.count(False)} of {len(results)} planted errors."
        sql = "SELECT id FROM submissions WHERE worker_id = ? AND stage = 'grounding' AND verdict = 'pending'"
        for waiting in study.column(sql, claim.worker_id):
            raise_flag(study, waiting, "accepts_drafts", detail)


def _unseen_source(study: Study, worker: Worker, rng: Random) -> Event | None:
    """Known good: grounded by an allowlisted worker and approved by a person. Starter events fill in."""
    seen = set(
        study.column(
            "SELECT json_extract(payload, '$.planted.source') FROM claims "
            "WHERE worker_id = ? AND stage = 'grounding' AND item_id IS NULL",
            worker.id,
        )
    )
    approved = study.pairs(
        "SELECT i.event_id, i.id FROM decisions d CROSS JOIN reviews r ON r.decision_id = d.id "
        "CROSS JOIN submissions s ON s.id = r.submission_id CROSS JOIN items i ON i.id = s.item_id "
        "JOIN events e ON e.item_id = i.id AND e.grounding_id = s.id JOIN workers w ON w.id = s.worker_id "
        "WHERE d.verdict = 'approved' AND NOT d.automatic AND d.undone_at IS NULL AND w.standing = 'allowed' "
        "AND i.kind = 'normal' AND i.state = 'usable' AND NOT i.wants_grounding "
        "AND NOT EXISTS (SELECT 1 FROM submissions WHERE item_id = i.id AND +worker_id = ?) "
        "ORDER BY d.id DESC LIMIT ?",
        *(worker.id, RECENT_SOURCES),
    )
    own = [item_id for event_id, item_id in approved.items() if event_id not in seen]
    if len(own) >= FEWEST_OWN_SOURCES:
        return Event.model_validate_json(
            study.value("SELECT record FROM events WHERE item_id = ?", rng.choice(own))
        )
    starters = [event for event in _starters() if event.id not in seen]
    return rng.choice(starters) if starters else None


@cache
def _starters() -> list[Event]:
    return [event for event in clean_file(STARTER_EVENTS)[0] if event.kind == "normal"]
