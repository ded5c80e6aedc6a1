"""Mending an event. An edit changes no submission or verdict, and so nobody's pay or score."""

import hashlib
from dataclasses import dataclass

from useevents.collection.store.edits import Changes, add_edit, edits_of, mark_edit_undone, save_kind
from useevents.collection.store.events import has_imported_event, save_event
from useevents.collection.store.items import Item, item_by_event_id, item_by_id
from useevents.collection.store.submissions import CORRECTION, counted_work_on, narration_of
from useevents.collection.study.folder import Study
from useevents.collection.workflow.events import event_of
from useevents.collection.workflow.items import refresh_item
from useevents.converters.editing import changed_cells, require_usable
from useevents.converters.refusal import Refusal
from useevents.errors import UserError
from useevents.events import Event, Grounding, content_json, split_event


@dataclass(frozen=True)
class Editable:
    """An item's event as it stands. If it is not grounded, only the narration's fields mean anything."""

    item: Item
    event: Event
    grounding_id: int | None
    is_grounded: bool

    @property
    def revision(self) -> str:
        return hashlib.sha256(f"{self.grounding_id} {content_json(self.event)}".encode()).hexdigest()[:12]


def find_item(study: Study, event_id: str) -> Item:
    item = item_by_event_id(study, event_id.strip())
    if item is None:
        raise UserError(f"There is no event '{event_id}'. 'useevents events list' finds an event's id.")
    return item


def editable(study: Study, item_id: int, submission_id: int | None = None) -> Editable:
    """With that submission's grounding if it is one; else with the one in use, or the first that waits."""
    item = item_by_id(study, item_id)
    if item.state == "dropped":
        raise Refusal(f"Event {item.event_id} was dropped or withdrawn, so it cannot be edited.")
    groundings = [
        work
        for work in counted_work_on(study, item_id)
        if work.stage == "grounding" and isinstance(CORRECTION.validate_json(work.record), Grounding)
    ]
    chosen = min(groundings, key=lambda g: (g.id != submission_id, g.verdict != "approved"), default=None)
    grounding_id = chosen.id if chosen else None
    event = event_of(study, item_id, grounding_id, edits_of(study, item_id))
    return Editable(item, event, grounding_id, bool(chosen) or has_imported_event(study, item_id))


def earlier_versions(study: Study, target: Editable) -> list[Event]:
    """The event before each edit in force, and then as it is."""
    edits = edits_of(study, target.item.id)
    before = (event_of(study, target.item.id, target.grounding_id, edits[:n]) for n in range(len(edits)))
    return [*before, target.event]


def save_edit(study: Study, target: Editable, after: Event) -> Changes:
    """Call it in the transaction that found `target`. An edit that changes nothing is not stored."""
    changes = changed_cells(target.event, after)
    if not changes:
        return {}
    require_usable(target.event, after)
    (old_narration, old_grounding), (narration, grounding) = map(split_event, (target.event, after))
    if not target.is_grounded and grounding != old_grounding:
        raise Refusal(
            f"Event {target.item.event_id} is not grounded yet, so only its narration can be edited."
        )
    # A grounder's rewrite may stand in for the narration, and would hide a new one.
    is_regrounded = target.is_grounded and (grounding != old_grounding or "narration" in changes)
    add_edit(
        study,
        target.item.id,
        target.grounding_id,
        narration if narration != old_narration else None,
        grounding if is_regrounded else None,
        changes,
    )
    _refresh(study, target.item.id)
    return changes


def undo_edit(study: Study, item_id: int, edit_id: int | None = None) -> Changes:
    """Take back the latest edit, which must be `edit_id` if that is given. Returns what changes back."""
    with study.transaction():
        edits = edits_of(study, item_id)
        if not edits:
            raise UserError(f"Event {item_by_id(study, item_id).event_id} has no edit to undo.")
        if edit_id not in (None, edits[-1].id):
            raise UserError("That is no longer the latest edit. Reload the page.")
        mark_edit_undone(study, edits[-1].id)
        _refresh(study, item_id)
    return {column: (after, before) for column, (before, after) in edits[-1].changes.items()}


def _refresh(study: Study, item_id: int) -> None:
    save_kind(study, item_id, narration_of(study, item_id).kind)
    if has_imported_event(study, item_id):
        save_event(study, item_id, None, event_of(study, item_id, None, edits_of(study, item_id)))
    refresh_item(study, item_id)
