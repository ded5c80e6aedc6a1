"""Text that looks like a personal detail, and that the researcher has found to be none."""

from collections.abc import Iterable

from useevents.collection.store.database import Database

PERSONAL_DETAILS = "personal_details"
"""The name of the flag."""


def false_alarms_of(db: Database, item_id: int) -> list[str]:
    return db.column("SELECT text FROM false_alarms WHERE item_id = ?", item_id)


def add_false_alarms(db: Database, item_id: int, texts: Iterable[str]) -> None:
    db.execute_many("INSERT OR IGNORE INTO false_alarms VALUES (?, ?)", ((item_id, text) for text in texts))
    db.execute(
        "DELETE FROM flags WHERE name = ? "
        "AND submission_id IN (SELECT id FROM submissions WHERE item_id = ?)",
        *(PERSONAL_DETAILS, item_id),
    )


def forget_false_alarms(db: Database, item_id: int) -> None:
    db.execute("DELETE FROM false_alarms WHERE item_id = ?", item_id)
