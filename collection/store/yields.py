"""What has become of the work so far, for the forecast."""

from typing import NamedTuple

from useevents.collection.store.database import Database
from useevents.collection.store.events import grounded_event_count
from useevents.collection.store.submissions import COUNTS


class Yields(NamedTuple):
    """Reviewed work on events, without planted checks. What is `unpaid` is also among the lost."""

    narrations: int
    lost_before_grounding: int
    lost_narrations: int
    unpaid_narrations: int
    groundings: int
    lost_groundings: int
    unpaid_groundings: int
    events: int
    lost_after_grounding: int


# Prolific pays for a rejected item with the rest of its sitting.
_UNPAID = (
    "(s.verdict = 'rejected' AND NOT EXISTS (SELECT 1 FROM claims c JOIN sittings t ON t.id = c.sitting_id "
    "WHERE c.id = s.claim_id AND t.outcome = 'approved'))"
)
_WAS_GROUNDED = (
    "EXISTS (SELECT 1 FROM submissions WHERE item_id = i.id AND stage = 'grounding' "
    "AND +verdict IN ('pending', 'approved'))"
)
# In the table's own order: through an index, each of its pages would be read many times.
_REVIEWED = "+s.stage = ? AND s.verdict != 'pending' AND +s.item_id IS NOT NULL AND +s.worker_id IS NOT NULL"


def yields(db: Database) -> Yields:
    [narrations] = db.rows(
        f"SELECT count(*), count(*) FILTER (WHERE i.state = 'dropped' AND NOT {_WAS_GROUNDED}), "
        f"count(*) FILTER (WHERE i.state = 'dropped'), count(*) FILTER (WHERE {_UNPAID}) "
        f"FROM submissions s CROSS JOIN items i ON i.id = s.item_id WHERE {_REVIEWED}",
        "narration",
    )
    [groundings] = db.rows(
        f"SELECT count(*), count(*) FILTER (WHERE NOT {COUNTS}), count(*) FILTER (WHERE {_UNPAID}) "
        f"FROM submissions s WHERE {_REVIEWED}",
        "grounding",
    )
    lost_late = db.number(f"SELECT count(*) FROM items i WHERE state = 'dropped' AND {_WAS_GROUNDED}")
    return Yields._make([*narrations, *groundings, grounded_event_count(db), lost_late])


def second_groundings_wanted(db: Database) -> int:
    return db.number("SELECT count(*) FROM items WHERE wants_grounding AND +state = 'usable'")
