"""Each version of the instructions that a worker was given."""

import time
from typing import NamedTuple

from useevents.collection.store.database import Database


class VersionUse(NamedTuple):
    version: int
    first_shown_at: float
    narrations: int
    groundings: int
    judgements: int


def version_with_digest(db: Database, digest: str) -> int:
    """0 if there is none."""
    return db.number("SELECT id FROM instructions WHERE digest = ?", digest)


def add_version(db: Database, digest: str, content: str) -> int:
    return db.insert("instructions", digest=digest, content=content, first_shown_at=time.time())


def version_content(db: Database, version: int) -> str | None:
    content: str | None = db.value("SELECT content FROM instructions WHERE id = ?", version)
    return content


def version_uses(db: Database) -> list[VersionUse]:
    """With the submissions made under each, whatever became of them."""
    return db.records(
        VersionUse,
        "SELECT v.id AS version, first_shown_at, count(*) FILTER (WHERE stage = 'narration') AS narrations, "
        "count(*) FILTER (WHERE stage = 'grounding') AS groundings, "
        "count(*) FILTER (WHERE stage = 'evaluation') AS judgements "
        "FROM instructions v LEFT JOIN submissions ON instructions_version = v.id "
        "GROUP BY v.id ORDER BY v.id",
    )


def edition_last_tried(db: Database, worker_id: int, stage: str) -> str | None:
    sql = "SELECT edition FROM quiz_tries WHERE worker_id = ? AND stage = ? ORDER BY number DESC"
    edition: str | None = db.value(sql, worker_id, stage)
    return edition
