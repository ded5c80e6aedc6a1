"""The dataset's versions, and the splits that its events keep for good."""

from useevents.collection.store.database import Database
from useevents.converters.releases import Digests, Release
from useevents.converters.splits import Placement


def stored_placement(db: Database) -> Placement:
    objects = "SELECT digest FROM split_objects WHERE held_out = ?"
    return Placement(
        splits=db.pairs("SELECT event_id, split FROM splits"),
        held_out=set(db.column(objects, True)),
        seen=set(db.column(objects, False)),
    )


def split_of(db: Database, event_id: str) -> str | None:
    split: str | None = db.value("SELECT split FROM splits WHERE event_id = ?", event_id)
    return split


def latest_release(db: Database) -> tuple[Release | None, Digests]:
    record = db.value("SELECT record FROM releases ORDER BY version DESC")
    digests = db.pairs("SELECT event_id, digest FROM splits WHERE digest IS NOT NULL")
    return None if record is None else Release.model_validate_json(record), digests


def save_release(db: Database, release: Release, placement: Placement, digests: Digests) -> None:
    db.execute("INSERT OR IGNORE INTO releases VALUES (?, ?)", release.version, release.model_dump_json())
    db.execute("DELETE FROM splits")
    db.execute_many(
        "INSERT INTO splits VALUES (?, ?, ?)",
        ((event_id, split, digests.get(event_id)) for event_id, split in placement.splits.items()),
    )
    db.execute("DELETE FROM split_objects")
    for is_held_out, objects in ((True, placement.held_out), (False, placement.seen)):
        db.execute_many("INSERT INTO split_objects VALUES (?, ?)", ((one, is_held_out) for one in objects))
