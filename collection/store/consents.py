"""Each consent text that a study has had, and who agreed to which."""

import time
from typing import NamedTuple

from useevents.collection.store.database import Database


class ConsentText(NamedTuple):
    version: int
    body: str
    since: float
    is_minor: bool
    """Whether those whom the text before it covered need not be asked again."""


class Agreement(NamedTuple):
    worker: str
    pseudonym: str
    version: int
    at: float
    is_assumed: bool
    """They agreed before texts were stored, and this is the text that the study had when it was upgraded."""


def consent_texts(db: Database) -> list[ConsentText]:
    return db.records(ConsentText, "SELECT * FROM consent_texts ORDER BY version")


def latest_consent_text(db: Database) -> ConsentText | None:
    return db.record(ConsentText, "SELECT * FROM consent_texts ORDER BY version DESC LIMIT 1")


def add_consent_text(db: Database, body: str) -> ConsentText:
    now = time.time()
    return ConsentText(db.insert("consent_texts", body=body, since=now), body, now, False)


def save_minor(db: Database, version: int, is_minor: bool) -> None:
    db.update("consent_texts", version, is_minor=is_minor)


def text_agreed_to(db: Database, worker_id: int) -> ConsentText | None:
    latest = "SELECT max(version) FROM consents WHERE worker_id = ?"
    return db.record(ConsentText, f"SELECT * FROM consent_texts WHERE version = ({latest})", worker_id)


def has_major_change_since(db: Database, body: str) -> bool:
    """Since the study last had these words, so that undoing a change asks nobody again."""
    last = "SELECT max(version) FROM consent_texts WHERE body = ?"
    return db.exists(f"SELECT 1 FROM consent_texts WHERE NOT is_minor AND version > ({last})", body)


def add_agreement(db: Database, worker_id: int, version: int) -> None:
    """A repeat does nothing, and nor does a version that there never was."""
    now, sql = time.time(), "SELECT ?, version, ?, 0 FROM consent_texts WHERE version = ?"
    db.execute(f"INSERT OR IGNORE INTO consents {sql}", worker_id, now, version)
    db.execute(
        "UPDATE workers SET consented_at = (SELECT min(at) FROM consents WHERE worker_id = ?1) "
        "WHERE id = ?1 AND consented_at IS NULL",
        worker_id,
    )


def agreements(db: Database) -> list[Agreement]:
    return db.records(
        Agreement,
        "SELECT w.name AS worker, w.pseudonym, c.version, c.at, c.is_assumed "
        "FROM consents c JOIN workers w ON w.id = c.worker_id ORDER BY c.at",
    )
