"""The reasons that a researcher gave for blocking, unblocking or giving a bonus."""

import time
from dataclasses import dataclass

from useevents.collection.store.database import Database


@dataclass(frozen=True)
class WorkerNote:
    worker: str
    at: float
    what: str
    reason: str


def add_worker_note(db: Database, worker_id: int, what: str, reason: str) -> None:
    if reason.strip():
        db.insert("worker_notes", worker_id=worker_id, at=time.time(), what=what, reason=reason)


def worker_notes(db: Database) -> list[WorkerNote]:
    """The oldest first."""
    return db.records(
        WorkerNote,
        "SELECT w.name AS worker, n.at, n.what, n.reason FROM worker_notes n "
        "JOIN workers w ON w.id = n.worker_id ORDER BY n.id",
    )
