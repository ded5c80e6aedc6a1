"""People who are both erased and shut out, known only by a keyed digest of their id."""

from useevents.collection.store.database import Database

_BOTH = "w.name = w.pseudonym AND w.standing IN ('blocked', 'withdrawn')"


def add_barred(db: Database, digest: bytes, worker_id: int) -> None:
    db.execute("INSERT OR REPLACE INTO barred VALUES (?, ?)", digest, worker_id)


def barred_worker_id(db: Database, digest: bytes) -> int:
    """0 for nobody."""
    sql = f"SELECT w.id FROM barred b JOIN workers w ON w.id = b.worker_id WHERE digest = ? AND {_BOTH}"
    return db.number(sql, digest)


def submissions_of_barred(db: Database) -> dict[int, str]:
    """By worker, the provider's id for one of their sittings."""
    return db.pairs(
        "SELECT w.id, max(t.remote_id) FROM workers w CROSS JOIN sittings t ON t.worker_id = w.id "
        f"WHERE {_BOTH} AND t.state != 'missing' GROUP BY w.id"
    )
