"""Stored splits and versions, the researcher's edits, and false alarms about personal details."""

import tomllib
from datetime import date

from useevents.collection.store.database import Database
from useevents.converters.releases import content_hash, next_release
from useevents.converters.split_files import divide
from useevents.converters.splits import Placement
from useevents.events import Event
from useevents.files import read_text

_TABLES = [
    # digest is of the event as the latest version has it, and null if that version lacks it.
    "CREATE TABLE splits (event_id TEXT PRIMARY KEY, split TEXT NOT NULL, digest TEXT) WITHOUT ROWID",
    "CREATE TABLE split_objects (digest TEXT NOT NULL, held_out INTEGER NOT NULL)",
    "CREATE TABLE releases (version INTEGER PRIMARY KEY, record TEXT NOT NULL)",
    # narration and grounding are whole records, or null where the edit left that half alone.
    """CREATE TABLE edits (
        id INTEGER PRIMARY KEY,
        item_id INTEGER NOT NULL REFERENCES items,
        grounding_id INTEGER REFERENCES submissions,
        narration TEXT,
        grounding TEXT,
        changes TEXT NOT NULL,
        at REAL NOT NULL,
        undone_at REAL
    )""",
    "CREATE INDEX edits_by_item ON edits (item_id)",
    # An imported event has no submission to be rebuilt from, so its first edit sets it aside here.
    "CREATE TABLE unedited_imports (item_id INTEGER PRIMARY KEY REFERENCES items, record TEXT NOT NULL)",
    """CREATE TABLE false_alarms (
        item_id INTEGER NOT NULL REFERENCES items, text TEXT NOT NULL, PRIMARY KEY (item_id, text)
    ) WITHOUT ROWID""",
    """CREATE TRIGGER count_item_of_another_kind AFTER UPDATE OF kind ON items BEGIN
        UPDATE item_counts SET n = n - 1 WHERE kind = OLD.kind AND state = OLD.state;
        INSERT INTO item_counts VALUES (NEW.kind, NEW.state, 1) ON CONFLICT DO UPDATE SET n = n + 1;
    END""",
]


def migrate(db: Database) -> None:
    for statement in _TABLES:
        db.execute(statement)
    if last := db.row("SELECT id, at FROM exports WHERE format = 'dataset' ORDER BY id DESC"):
        _keep_splits(db, last["id"], date.fromtimestamp(last["at"]))


def _keep_splits(db: Database, export_id: int, day: date) -> None:
    """The last export becomes version 1. Its splits follow from its events and the seed."""
    records = db.pairs(
        "SELECT json_extract(record, '$.id'), record FROM exported JOIN events USING (item_id) "
        "WHERE export_id = ?",
        export_id,
    )
    seed = tomllib.loads(read_text(db.folder / "study.toml").replace("\r", "\n")).get("seed", 0)
    divided = divide(map(Event.model_validate_json, records.values()), seed, Placement())
    placement, digests = divided.placement, divided.digests
    lines = {
        name: [f"{records[entry.cast.id]}\n".encode() for entry in entries]
        for name, entries in divided.splits.items()
    }
    release = next_release(None, {}, digests, content_hash(lines)).model_copy(update={"date": str(day)})
    db.execute_many(
        "INSERT INTO splits VALUES (?, ?, ?)",
        ((*home, digests.get(home[0])) for home in placement.splits.items()),
    )
    objects = [(digest, True) for digest in placement.held_out] + [
        (digest, False) for digest in placement.seen
    ]
    db.execute_many("INSERT INTO split_objects VALUES (?, ?)", objects)
    db.execute("INSERT INTO releases VALUES (1, ?)", release.model_dump_json())
