"""Counting the actions on one object."""

from useevents.collection.store.database import Database
from useevents.events import Kind


def one_object_count(db: Database, kind: Kind) -> int:
    """Those of a kind that are being narrated, or have been and are not dropped."""
    narrated = db.number(
        "SELECT count(*) FROM submissions s INDEXED BY one_object_narrations CROSS JOIN items i "
        "ON i.id = s.item_id WHERE s.stage = 'narration' AND json_extract(s.record, '$.secondary') IS NULL "
        "AND i.kind = ? AND i.state != 'dropped'",
        kind,
    )
    return narrated + db.number(
        "SELECT count(*) FROM claims WHERE stage = 'narration' AND state = 'open' AND kind = ? "
        "AND json_extract(payload, '$.one_object')",
        kind,
    )
