"""Items: events in the making, and where each stands."""

import sqlite3
from collections import Counter
from typing import Literal, get_args

from pydantic import TypeAdapter

from useevents.collection.study import Study
from useevents.converters.repairs import repair_event
from useevents.events import Grounding, Invalid, Kind, Narration, assemble_event
from useevents.grounding.drafter import Draft

ItemState = Literal["narration_review", "drafting", "grounding", "grounding_review", "usable", "dropped"]
ITEM_STATES: tuple[ItemState, ...] = get_args(ItemState)
CORRECTION: TypeAdapter[Grounding | Invalid] = TypeAdapter(Grounding | Invalid)


def new_item(study: Study, kind: Kind, event_id: str | None = None, import_digest: str | None = None) -> int:
    item_id = study.value("SELECT coalesce(max(id), 0) + 1 FROM items")
    if event_id is None or study.row("SELECT 1 FROM items WHERE event_id = ?", event_id):
        event_id = f"{study.id}-{item_id:06}"
    elif event_id.startswith(f"{study.id}-"):
        # Ids of this form are kept for the study's own items to come.
        event_id = f"imported-{event_id}-{item_id}"
    twice = study.random("double", item_id).random() < study.settings.quality.double_share
    return study.insert(
        "items",
        id=item_id,
        event_id=event_id,
        kind=kind,
        groundings_wanted=1 + twice,
        import_digest=import_digest,
    )


def item_counts(study: Study) -> Counter[tuple[str, str]]:
    """How many items there are of each kind and state."""
    return Counter({(kind, state): n for kind, state, n in study.rows("SELECT * FROM item_counts")})


def narration_of(study: Study, item_id: int) -> Narration:
    return Narration.model_validate_json(
        study.value("SELECT record FROM submissions WHERE item_id = ? AND stage = 'narration'", item_id)
    )


def draft_of(study: Study, item_id: int) -> Draft | None:
    record = study.value("SELECT record FROM drafts WHERE item_id = ?", item_id)
    return None if record is None else Draft.model_validate_json(record)


def refresh_item(study: Study, item_id: int) -> None:
    """Work out an item's state from its submissions and their verdicts, so that any review can be undone."""
    submissions = study.rows(
        "SELECT s.id, s.stage, s.verdict, s.record, w.pseudonym FROM submissions s "
        "LEFT JOIN workers w ON w.id = s.worker_id WHERE s.item_id = ? AND w.standing IS NOT 'withdrawn' "
        "AND s.verdict IN ('pending', 'approved') ORDER BY s.id",
        item_id,
    )
    narration = next((row for row in submissions if row["stage"] == "narration"), None)
    groundings = [row for row in submissions if row["stage"] == "grounding"]
    state = "dropped" if narration is None else _state(study, item_id, narration, groundings)
    study.execute(
        "UPDATE items SET state = ?1, wants_grounding = "
        "(?1 = 'grounding' OR (?1 = 'usable' AND ?2 BETWEEN 1 AND groundings_wanted - 1)) WHERE id = ?3",
        *(state, len(groundings), item_id),
    )


def refresh_unfinished_items(study: Study) -> None:
    """For when the settings that states depend on have changed."""
    with study.transaction():
        unfinished = "SELECT id FROM items WHERE state IN ('narration_review', 'drafting', 'grounding')"
        for item_id in study.column(unfinished):
            refresh_item(study, item_id)


def _state(study: Study, item_id: int, narration: sqlite3.Row, groundings: list[sqlite3.Row]) -> ItemState:
    narration_approved = narration["verdict"] == "approved"
    accepted = next((row for row in groundings if row["verdict"] == "approved"), None)
    if accepted is not None:
        correction = CORRECTION.validate_json(accepted["record"])
        if isinstance(correction, Invalid):
            return "dropped"
        _store_event(study, item_id, narration, accepted, correction)
    if accepted or study.row("SELECT 1 FROM events WHERE item_id = ? AND grounding_id IS NULL", item_id):
        return "usable" if narration_approved else "narration_review"
    if groundings:
        return "grounding_review"
    if not narration_approved and study.settings.grounding.wait_for_approval:
        return "narration_review"
    return "grounding" if study.row("SELECT 1 FROM drafts WHERE item_id = ?", item_id) else "drafting"


def _store_event(
    study: Study, item_id: int, narration: sqlite3.Row, grounding: sqlite3.Row, correction: Grounding
) -> None:
    event_id = study.value("SELECT event_id FROM items WHERE id = ?", item_id)
    event = repair_event(
        assemble_event(event_id, Narration.model_validate_json(narration["record"]), correction)
    )
    credited = event.model_copy(
        update={"narrator": narration["pseudonym"], "grounder": grounding["pseudonym"]}
    )
    study.execute(
        "INSERT OR REPLACE INTO events VALUES (?, ?, ?)", item_id, grounding["id"], credited.model_dump_json()
    )
