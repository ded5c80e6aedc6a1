"""Which drafted fields each grounding changed, as JSON of label to true or false."""

from collections.abc import Mapping

from useevents.collection.store.database import Database
from useevents.collection.store.submissions import COUNTS

# A grounding with no item is a planted check, whose draft no model wrote.
_UNCOMPARED = (
    "FROM submissions WHERE id > (SELECT coalesce(max(submission_id), 0) FROM field_changes) "
    "AND +stage = 'grounding' AND +item_id IS NOT NULL"
)


def uncompared_groundings(db: Database, limit: int) -> list[int]:
    return db.column(f"SELECT id {_UNCOMPARED} ORDER BY id LIMIT ?", limit)


def uncompared_count(db: Database) -> int:
    return db.number(f"SELECT count(*) {_UNCOMPARED}")


def add_field_changes(db: Database, by_submission: Mapping[int, str]) -> None:
    with db.transaction():
        db.execute_many("INSERT OR IGNORE INTO field_changes VALUES (?, ?)", by_submission.items())


def field_change_counts(db: Database) -> dict[str, int]:
    """How many of the groundings that count have each record."""
    return db.pairs(
        "SELECT fields, count(*) FROM field_changes WHERE submission_id NOT IN "
        f"(SELECT id FROM submissions s WHERE stage = 'grounding' AND NOT {COUNTS}) GROUP BY fields"
    )


def field_change_counts_by_drafter(db: Database) -> list[tuple[str, str, int]]:
    """The same for each drafter."""
    rows = db.rows(
        "SELECT drafter, fields, count(*) FROM field_changes JOIN submissions s ON s.id = submission_id "
        f"JOIN drafts USING (item_id) WHERE {COUNTS} GROUP BY 1, 2"
    )
    return [(drafter, fields, count) for drafter, fields, count in rows]
