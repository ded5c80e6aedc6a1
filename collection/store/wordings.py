"""Narrations as the near-duplicate search compares them."""

import json
from collections.abc import Iterable

from useevents.collection.store.database import Database


def add_wording(db: Database, submission_id: int, text: str, hashes: Iterable[int]) -> None:
    db.insert("wordings", submission_id=submission_id, text=text)
    db.execute_many("INSERT INTO fingerprints VALUES (?, ?)", ((value, submission_id) for value in hashes))


def latest_with_fingerprint(db: Database, value: int, limit: int) -> list[int]:
    sql = "SELECT submission_id FROM fingerprints WHERE hash = ? ORDER BY submission_id DESC LIMIT ?"
    return db.column(sql, value, limit)


def wordings_of(db: Database, submission_ids: list[int]) -> dict[int, str]:
    return db.pairs(
        "SELECT submission_id, text FROM wordings WHERE submission_id IN (SELECT value FROM json_each(?))",
        json.dumps(submission_ids),
    )
