"""The flags on submissions."""

from useevents.collection.store.database import Database


def raise_flag(db: Database, submission_id: int, name: str, detail: str) -> None:
    db.execute("INSERT OR IGNORE INTO flags VALUES (?, ?, ?)", submission_id, name, detail)


def flags_on(db: Database, submission_id: int) -> dict[str, str]:
    """Each one's detail, by its name."""
    return db.pairs("SELECT name, detail FROM flags WHERE submission_id = ?", submission_id)


def flag_counts(db: Database) -> dict[str, int]:
    """The commonest first."""
    return db.pairs("SELECT name, count(*) FROM flags GROUP BY 1 ORDER BY 2 DESC")


def flagged_counts_by_worker(db: Database) -> dict[int, int]:
    return db.pairs(
        "SELECT worker_id, count(*) FROM submissions WHERE id IN (SELECT submission_id FROM flags) GROUP BY 1"
    )


def copied_counts_by_worker(db: Database) -> dict[int, int]:
    """Near-duplicates that no reviewer has passed."""
    return db.pairs(
        "SELECT worker_id, count(*) FROM flags CROSS JOIN submissions s ON s.id = submission_id "
        "WHERE name = 'near_duplicate' AND verdict != 'approved' GROUP BY 1"
    )
