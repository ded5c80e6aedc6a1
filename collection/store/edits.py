"""The researcher's edits: records over the submissions, which stay as they were."""

import json
import time
from dataclasses import dataclass
from typing import Any

from useevents.collection.store.database import Database
from useevents.events import Event, Grounding, Kind, Narration

Changes = dict[str, tuple[str, str]]
"""Each changed column's text before and after."""


@dataclass(frozen=True)
class Edit:
    """A narration applies to the whole item, and a grounding only in place of the one that was edited."""

    id: int
    item_id: int
    grounding_id: int | None
    narration: Narration | None
    grounding: Grounding | None
    changes: Changes
    at: float
    undone_at: float | None


def _edit(narration: str | None, grounding: str | None, changes: str, **columns: Any) -> Edit:
    return Edit(
        narration=Narration.model_validate_json(narration) if narration else None,
        grounding=Grounding.model_validate_json(grounding) if grounding else None,
        changes={column: (before, after) for column, (before, after) in json.loads(changes).items()},
        **columns,
    )


def edits_of(db: Database, item_id: int, *, include_undone: bool = False) -> list[Edit]:
    """The oldest first."""
    sql = "SELECT * FROM edits WHERE item_id = ? AND (? OR undone_at IS NULL) ORDER BY id"
    return db.records(_edit, sql, item_id, include_undone)


def add_edit(
    db: Database,
    item_id: int,
    grounding_id: int | None,
    narration: Narration | None,
    grounding: Grounding | None,
    changes: Changes,
) -> None:
    db.execute(
        "INSERT OR IGNORE INTO unedited_imports SELECT item_id, record FROM events "
        "WHERE item_id = ? AND grounding_id IS NULL",
        item_id,
    )
    db.insert(
        "edits",
        item_id=item_id,
        grounding_id=grounding_id,
        narration=narration and narration.model_dump_json(),
        grounding=grounding and grounding.model_dump_json(),
        changes=json.dumps(changes, ensure_ascii=False),
        at=time.time(),
    )


def mark_edit_undone(db: Database, edit_id: int) -> None:
    db.update("edits", edit_id, undone_at=time.time())


def unedited_import(db: Database, item_id: int) -> Event | None:
    record = db.value(
        "SELECT coalesce((SELECT record FROM unedited_imports WHERE item_id = ?1), record) FROM events "
        "WHERE item_id = ?1 AND grounding_id IS NULL",
        item_id,
    )
    return None if record is None else Event.model_validate_json(record)


def save_kind(db: Database, item_id: int, kind: Kind) -> None:
    db.update("items", item_id, kind=kind)
