"""The kinds of outcome that usable events have."""

import sys
from typing import NamedTuple

from useevents.collection.store.database import Database

_FINALS = "SELECT count(*) FROM json_each(e.record, '$.final') WHERE json_extract(value, "
_OUTCOMES = {
    "made": f"({_FINALS}'$.key') NOT IN ('primary', 'secondary'))",
    "used_up": "json_type(e.record, '$.final') = 'array' "
    f"AND ({_FINALS}'$.key') IN ('primary', 'secondary')) "
    "< 1 + (json_extract(e.record, '$.secondary') IS NOT NULL)",
    "worn": f"({_FINALS}'$.location.place') = 'worn')",
    "put_inside": f"({_FINALS}'$.location.place') = 'in')",
}


class EventOutcomes(NamedTuple):
    phrase: str
    picked: str
    hint: str | None
    outcomes: list[str]


def _row(phrase: str, picked: str, hint: str | None, **outcomes: int) -> EventOutcomes:
    return EventOutcomes(phrase, picked, hint, [name for name, is_had in outcomes.items() if is_had])


def latest_outcomes(db: Database, limit: int = sys.maxsize) -> list[EventOutcomes]:
    """Of the events in which something happens."""
    flags = ", ".join(f"{sql} AS {name}" for name, sql in _OUTCOMES.items())
    hint = (
        "SELECT json_extract(c.payload, '$.hint') FROM submissions s CROSS JOIN claims c "
        "ON c.id = s.claim_id WHERE s.item_id = i.id AND +s.stage = 'narration'"
    )
    return db.records(
        _row,
        "SELECT json_extract(e.record, '$.phrase') AS phrase, "
        f"json_extract(e.record, '$.primary.name') AS picked, ({hint}) AS hint, {flags} "
        "FROM items i CROSS JOIN events e ON e.item_id = i.id "
        "WHERE i.state = 'usable' AND +i.kind = 'normal' ORDER BY i.id DESC LIMIT ?",
        limit,
    )
