"""Submissions that count for nothing while their worker may have withdrawn them."""

from useevents.collection.store.database import Database


def set_withheld(db: Database, submission_id: int, *, withheld: bool) -> None:
    sql = (
        "INSERT OR IGNORE INTO withheld VALUES (?)"
        if withheld
        else "DELETE FROM withheld WHERE submission_id = ?"
    )
    db.execute(sql, submission_id)


def is_withheld(db: Database, submission_id: int) -> bool:
    return db.exists("SELECT 1 FROM withheld WHERE submission_id = ?", submission_id)
