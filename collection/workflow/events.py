"""An item's event, put together from its submissions and the researcher's edits."""

from collections.abc import Sequence

from useevents.collection.store.edits import Edit, unedited_import
from useevents.collection.store.items import item_by_id
from useevents.collection.store.submissions import Submission, submission_by_id, work_on
from useevents.collection.store.workers import worker_by_id
from useevents.collection.study.folder import Study
from useevents.converters.repairs import repair_event
from useevents.events import ACTOR, Event, Grounding, Narration, assemble_event, split_event
from useevents.world.simulation import execution_problems

UNGROUNDED = Grounding(external=f"{ACTOR} acts.")
"""Stands in while an item has only its narration."""


def event_of(study: Study, item_id: int, grounding_id: int | None, edits: Sequence[Edit]) -> Event:
    """With no `grounding_id`, the imported event, or else the narration alone."""
    told = next(work for work in work_on(study, item_id) if work.stage == "narration")
    grounded = submission_by_id(study, grounding_id) if grounding_id else None
    imported = None if grounded else unedited_import(study, item_id)
    if imported and not edits:
        return imported
    narration = Narration.model_validate_json(told.record)
    grounding = Grounding.model_validate_json(grounded.record) if grounded else UNGROUNDED
    grounding = split_event(imported)[1] if imported else grounding
    for edit in edits:
        narration = edit.narration or narration
        grounding = (edit.grounding if edit.grounding_id == grounding_id else None) or grounding
    event = repair_event(assemble_event(item_by_id(study, item_id).event_id, narration, grounding))
    credits = {"narrator": _pseudonym(study, told), "grounder": _pseudonym(study, grounded)}
    if edits and execution_problems(event):
        # It was edited into a kind in which nothing changes, and another grounding says that something does.
        credits["kind"] = "normal"
    return event.model_copy(update=credits)


def _pseudonym(study: Study, work: Submission | None) -> str | None:
    return worker_by_id(study, work.worker_id).pseudonym if work and work.worker_id else None
