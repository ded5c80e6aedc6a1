"""Claims: one piece of work in one worker's hands."""

import json
import secrets
import time
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from useevents.collection.store.database import Database
from useevents.collection.store.workers import Worker


@dataclass(frozen=True)
class Offer:
    """Work that a stage has for a worker. `payload` is whatever the stage needs to show it again."""

    kind: str
    payload: dict[str, Any]
    item_id: int | None = None


@dataclass(frozen=True)
class Claim:
    id: int
    key: str
    stage: str
    kind: str
    item_id: int | None
    worker_id: int
    provider: str
    sitting_id: int | None
    payload_json: str
    reward_cents: int
    started_at: float
    expires_at: float
    state: Literal["open", "submitted", "expired"]
    instructions_version: int | None

    @cached_property
    def payload(self) -> dict[str, Any]:
        """Most who read a claim do not need it."""
        payload: dict[str, Any] = json.loads(self.payload_json)
        return payload


_CLAIMS = (
    "SELECT id, key, stage, kind, item_id, worker_id, provider, sitting_id, payload AS payload_json, "
    "reward_cents, started_at, expires_at, state, instructions_version FROM claims"
)


def claim_by_id(db: Database, claim_id: int) -> Claim:
    return db.records(Claim, f"{_CLAIMS} WHERE id = ?", claim_id)[0]


def claim_by_key(db: Database, worker: Worker, key: str) -> Claim | None:
    return db.record(Claim, f"{_CLAIMS} WHERE key = ? AND worker_id = ?", key, worker.id)


def held_claim(db: Database, worker: Worker, stage: str) -> Claim | None:
    sql = f"{_CLAIMS} WHERE worker_id = ? AND stage = ? AND state = 'open'"
    return db.record(Claim, sql, worker.id, stage)


def unfinished_claims_on(db: Database, item_id: int) -> list[Claim]:
    return db.records(Claim, f"{_CLAIMS} WHERE item_id = ? AND state != 'submitted'", item_id)


def held_counts(db: Database, stage: str) -> Counter[str]:
    """Open claims by kind."""
    sql = "SELECT kind, count(*) FROM claims WHERE stage = ? AND state = 'open' GROUP BY kind"
    return Counter(db.pairs(sql, stage))


def open_claim_ids(db: Database) -> list[int]:
    return db.column("SELECT id FROM claims WHERE state = 'open'")


def claims_held_by(db: Database, worker_id: int) -> list[int]:
    return db.column("SELECT id FROM claims WHERE worker_id = ? AND state = 'open'", worker_id)


def claims_held_in(db: Database, sitting_id: int) -> list[int]:
    return db.column("SELECT id FROM claims WHERE sitting_id = ? AND +state = 'open'", sitting_id)


def overdue_claims(db: Database) -> list[int]:
    return db.column("SELECT id FROM claims WHERE state = 'open' AND expires_at < ?", time.time())


def add_claim(
    db: Database,
    offer: Offer,
    *,
    stage: str,
    worker_id: int,
    provider: str,
    sitting_id: int | None,
    reward_cents: int,
    seconds: float,
    instructions_version: int,
) -> Claim:
    now = time.time()
    claim_id = db.insert(
        "claims",
        key=secrets.token_urlsafe(12),
        stage=stage,
        kind=offer.kind,
        item_id=offer.item_id,
        worker_id=worker_id,
        provider=provider,
        sitting_id=sitting_id,
        payload=json.dumps(offer.payload),
        reward_cents=reward_cents,
        started_at=now,
        expires_at=now + seconds,
        instructions_version=instructions_version,
    )
    return claim_by_id(db, claim_id)


def expire_claim(db: Database, claim_id: int) -> None:
    db.execute("UPDATE claims SET state = 'expired' WHERE id = ? AND state = 'open'", claim_id)


def mark_submitted(db: Database, claim_id: int) -> None:
    db.update("claims", claim_id, state="submitted")


def extend_claim(db: Database, claim_id: int, until: float) -> None:
    sql = "UPDATE claims SET expires_at = max(expires_at, ?) WHERE id = ? AND state = 'open'"
    db.execute(sql, until, claim_id)
