"""Where each item stands, worked out from its submissions and their verdicts."""

from useevents.collection.store.drafts import drafted_at
from useevents.collection.store.edits import edits_of
from useevents.collection.store.events import has_imported_event, save_event
from useevents.collection.store.items import (
    ItemState,
    add_item,
    item_by_event_id,
    item_counts,
    items_in_state,
    next_item_id,
    save_item_state,
)
from useevents.collection.store.submissions import CORRECTION, Submission, counted_work_on
from useevents.collection.study.folder import Study
from useevents.collection.workflow.events import event_of
from useevents.events import KINDS, Invalid, Kind


def new_item(study: Study, kind: Kind, event_id: str | None = None, import_digest: str | None = None) -> int:
    item_id = next_item_id(study)
    if event_id is None or item_by_event_id(study, event_id):
        event_id = f"{study.id}-{item_id:06}"
    elif event_id.startswith(f"{study.id}-"):
        # Ids of this form are kept for the study's own items to come.
        event_id = f"imported-{event_id}-{item_id}"
    twice = study.random("double", item_id).random() < study.settings.quality.double_share
    add_item(study, item_id, event_id, kind, 1 + twice, import_digest)
    return item_id


def targets_reached(study: Study) -> bool:
    counts = item_counts(study)
    return all(counts[kind, "usable"] >= study.settings.targets.of(kind) for kind in KINDS)


def refresh_item(study: Study, item_id: int) -> None:
    """Derived afresh each time, so that any review can be undone."""
    work = counted_work_on(study, item_id)
    narration = next((one for one in work if one.stage == "narration"), None)
    groundings = [one for one in work if one.stage == "grounding"]
    state = "dropped" if narration is None else _state(study, item_id, narration, groundings)
    save_item_state(study, item_id, state, len(groundings))


def refresh_unfinished_items(study: Study) -> None:
    """For when the settings that states depend on have changed."""
    unfinished: tuple[ItemState, ...] = ("narration_review", "drafting", "grounding")
    with study.transaction():
        for item_id in [item_id for state in unfinished for item_id in items_in_state(study, state)]:
            refresh_item(study, item_id)


def _state(study: Study, item_id: int, narration: Submission, groundings: list[Submission]) -> ItemState:
    narration_approved = narration.verdict == "approved"
    accepted = next((one for one in groundings if one.verdict == "approved"), None)
    if accepted is not None:
        if isinstance(CORRECTION.validate_json(accepted.record), Invalid):
            return "dropped"
        save_event(
            study, item_id, accepted.id, event_of(study, item_id, accepted.id, edits_of(study, item_id))
        )
    if accepted or has_imported_event(study, item_id):
        return "usable" if narration_approved else "narration_review"
    if groundings:
        return "grounding_review"
    if not narration_approved and study.settings.grounding.wait_for_approval:
        return "narration_review"
    return "drafting" if drafted_at(study, item_id) is None else "grounding"
