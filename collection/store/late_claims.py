"""Claims whose time has run out, and whose work is still taken."""

import json
import time

from useevents.collection.store.claims import Claim
from useevents.collection.store.database import Database


def add_late_claim(db: Database, claim: Claim, until: float) -> None:
    db.insert("late_claims", claim_id=claim.id, worker_id=claim.worker_id, stage=claim.stage, until=until)


def remove_late_claim(db: Database, claim_id: int) -> None:
    db.execute("DELETE FROM late_claims WHERE claim_id = ?", claim_id)


def late_until(db: Database, claim_id: int) -> float:
    """0 for any other claim."""
    return db.value("SELECT until FROM late_claims WHERE claim_id = ?", claim_id) or 0


def late_claims_of(db: Database, worker_id: int) -> dict[str, int]:
    """By stage."""
    return db.pairs("SELECT stage, claim_id FROM late_claims WHERE worker_id = ?", worker_id)


def lapsed_late_claims(db: Database, closed_stages: list[str]) -> list[int]:
    sql = "SELECT claim_id FROM late_claims WHERE until < ? OR stage IN (SELECT value FROM json_each(?))"
    return db.column(sql, time.time(), json.dumps(closed_stages))


def late_cents(db: Database) -> int:
    return db.number(
        "SELECT total(cents) FROM late_claims "
        "CROSS JOIN ledger ON key = 'claim:' || claim_id WHERE +state = 'reserved'"
    )
