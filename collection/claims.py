"""Claims: one piece of work in one worker's hands, until it is submitted or its time runs out."""

import json
import secrets
import sqlite3
import time
from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

from useevents.collection.pay.ledger import update_reward
from useevents.collection.study import Study
from useevents.collection.workers import Worker


@dataclass(frozen=True)
class Visit:
    """A worker whose link has been checked. A sitting is a batch of items that the provider pays for."""

    worker: Worker
    provider: str
    stages: tuple[str, ...]
    sitting_id: int | None = None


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
    payload: dict[str, Any]
    reward_cents: int
    started_at: float
    expires_at: float
    state: Literal["open", "submitted", "expired"]


def _claim(row: sqlite3.Row) -> Claim:
    return Claim(**{**dict(row), "payload": json.loads(row["payload"])})


def claim_by_id(study: Study, claim_id: int) -> Claim:
    return _claim(study.rows("SELECT * FROM claims WHERE id = ?", claim_id)[0])


def claim_by_key(study: Study, worker: Worker, key: str) -> Claim | None:
    row = study.row("SELECT * FROM claims WHERE key = ? AND worker_id = ?", key, worker.id)
    return None if row is None else _claim(row)


def held_claim(study: Study, worker: Worker, stage: str) -> Claim | None:
    row = study.row(
        "SELECT * FROM claims WHERE worker_id = ? AND stage = ? AND state = 'open'", worker.id, stage
    )
    return None if row is None else _claim(row)


def held_counts(study: Study, stage: str) -> Counter[str]:
    """Open claims by kind."""
    sql = "SELECT kind, count(*) FROM claims WHERE stage = ? AND state = 'open' GROUP BY kind"
    return Counter(study.pairs(sql, stage))


def open_claim(study: Study, visit: Visit, stage: str, offer: Offer) -> Claim:
    """The reward and time limit are fixed here, so changed settings never touch work in progress."""
    settings, now = study.settings.stages[stage], time.time()
    claim_id = study.insert(
        "claims",
        key=secrets.token_urlsafe(12),
        stage=stage,
        kind=offer.kind,
        item_id=offer.item_id,
        worker_id=visit.worker.id,
        provider=visit.provider,
        sitting_id=visit.sitting_id,
        payload=json.dumps(offer.payload),
        reward_cents=settings.reward_cents,
        started_at=now,
        expires_at=now + settings.minutes * 60,
    )
    update_reward(study, claim_id)
    return claim_by_id(study, claim_id)


def release_claims(study: Study, claim_ids: list[int]) -> None:
    """Return work to the queue."""
    for claim_id in claim_ids:
        study.execute("UPDATE claims SET state = 'expired' WHERE id = ? AND state = 'open'", claim_id)
        update_reward(study, claim_id)


def release_claims_of(study: Study, worker_id: int) -> None:
    release_claims(
        study, study.column("SELECT id FROM claims WHERE worker_id = ? AND state = 'open'", worker_id)
    )


def release_overdue_claims(study: Study) -> None:
    if overdue := study.column("SELECT id FROM claims WHERE state = 'open' AND expires_at < ?", time.time()):
        with study.transaction():
            release_claims(study, overdue)
