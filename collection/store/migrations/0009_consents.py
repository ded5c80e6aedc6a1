"""Consent texts are stored. Earlier agreements are put down, as assumed, to the text that the study has."""

import time

from useevents.collection.store.database import Database
from useevents.files import read_text


def migrate(db: Database) -> None:
    db.execute(
        "CREATE TABLE consent_texts (version INTEGER PRIMARY KEY, body TEXT NOT NULL, since REAL NOT NULL, "
        "is_minor INTEGER NOT NULL DEFAULT 0)"
    )
    db.execute(
        "CREATE TABLE consents (worker_id INTEGER NOT NULL REFERENCES workers, "
        "version INTEGER NOT NULL REFERENCES consent_texts, at REAL NOT NULL, is_assumed INTEGER NOT NULL, "
        "PRIMARY KEY (worker_id, version))"
    )
    agreed, path = "FROM workers WHERE consented_at IS NOT NULL", db.folder / "consent.txt"
    if db.exists(f"SELECT 1 {agreed}") and path.is_file():
        body = "\n".join(read_text(path).splitlines()).strip()
        db.insert("consent_texts", version=1, body=body, since=time.time())
        db.execute(f"INSERT INTO consents SELECT id, 1, consented_at, 1 {agreed}")
