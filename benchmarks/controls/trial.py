"""One paid study, filled through the real forms and workflow in this process. A seed decides all of it."""

import random
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.controls.crowd import ITEM_CENTS, Person, crowd, draft_for, is_right
from benchmarks.controls.researchers import Researcher
from tests.support.studies import NO_CHECKS, make_study
from useevents.collection.stages.registry import stages_of
from useevents.collection.store.drafts import add_draft
from useevents.collection.store.items import items_in_state
from useevents.collection.store.ledger import committed_cents
from useevents.collection.store.submissions import narration_of
from useevents.collection.study.folder import Study
from useevents.collection.study.settings import Targets
from useevents.collection.transfer.outgoing import Outgoing
from useevents.collection.workflow.claims import Visit, release_claims
from useevents.collection.workflow.gates import take_work
from useevents.collection.workflow.items import refresh_item, targets_reached
from useevents.collection.workflow.refusal import Refusal
from useevents.collection.workflow.stage import Stage
from useevents.collection.workflow.submissions import submit
from useevents.collection.workflow.workers import ensure_worker
from useevents.events import KINDS, split_event

READING_CENTS = 25
BUDGET_CENTS_PER_EVENT = 1000
VISITS_PER_REVIEW = 40
MOST_VISITS_PER_EVENT = 20
WITHIN_GROUNDINGS = 15
# Scripts answer at once, so speed says nothing about them.
CONTROLS = {"fastest_narration_seconds": 0, "fastest_grounding_seconds": 0}


def paid_study(folder: Path, events: int, *, controls: bool, **tables: object) -> Study:
    return make_study(
        folder,
        *map(Targets.in_default_mix(events).of, KINDS),
        **{stage: {"reward_cents": cents} for stage, cents in ITEM_CENTS.items()},
        quality=CONTROLS if controls else NO_CHECKS,
        budget={"cap_cents": events * BUDGET_CENTS_PER_EVENT},
        **tables,
    )


def trial(
    events: int, seed: int, draft_errors: float, hire: Callable[[Study], Researcher], *, controls: bool
) -> dict[str, Any]:
    people, rng = crowd(seed), random.Random(seed)
    with (
        tempfile.TemporaryDirectory() as folder,
        paid_study(Path(folder, "study"), events, controls=controls, seed=seed) as study,
        study.transaction(),
    ):
        study.secret = str(seed)
        researcher, stages = hire(study), stages_of(study)
        for _ in range(MOST_VISITS_PER_EVENT * events // VISITS_PER_REVIEW):
            for person in rng.choices(people, k=VISITS_PER_REVIEW):
                _visit(person, [stages["grounding"], stages["narration"]])
            researcher.review()
            for item_id in items_in_state(study, "drafting"):
                is_wrong = study.random("draft", item_id).random() < draft_errors
                add_draft(study, item_id, draft_for(narration_of(study, item_id), is_wrong=is_wrong))
                refresh_item(study, item_id)
            if targets_reached(study):
                break
        assert targets_reached(study), "the study stalled"
        correct = sum(is_right(*split_event(event)) for event in Outgoing(study).events())
        paid, read, blocked = committed_cents(study), researcher.read.total(), researcher.blocked_after
    early = [one.sort for one in people if one.id in blocked and blocked[one.id] <= WITHIN_GROUNDINGS]
    return {
        "correct": correct,
        "paid_cents": paid,
        "read": read,
        "cents_per_correct_event": (paid + read * READING_CENTS) / correct,
        "accept_everything_blocked_early": early.count("accept-everything"),
        "careful_blocked": sum(one.sort == "careful" and one.id in blocked for one in people),
    }


def _visit(person: Person, stages: list[Stage]) -> None:
    for stage in stages:
        try:
            claim = take_work(stage, Visit(ensure_worker(stage.study, person.id), "invite", (stage.name,)))
        except Refusal:
            continue
        if person.vanishes():
            release_claims(stage.study, [claim.id])
            return
        form = stage.form(claim)
        checked = form.check(person.answers(form.task()))
        assert checked.record, checked.problems
        submit(stage, claim, checked.record)
        return
