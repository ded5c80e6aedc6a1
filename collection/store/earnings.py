"""Measured time beside what the ledger holds for it."""

import json
from dataclasses import dataclass

from useevents.collection.store.database import Database
from useevents.collection.store.sittings import SITTING_KEYS


@dataclass(frozen=True)
class PaidWork:
    worker_id: int
    stage: str
    items: int
    seconds: float
    rejected_seconds: float
    cents: int


@dataclass(frozen=True)
class SittingTime:
    seconds: float = 0
    rejected_seconds: float = 0
    onboarding_seconds: float = 0
    """From arrival to the first item."""


_AMONG = "t.id IN (SELECT value FROM json_each(?))"
_SECONDS = (
    "total(s.seconds) AS seconds, total(s.seconds) FILTER (WHERE s.verdict = 'rejected') AS rejected_seconds"
)


def work_paid_by_item(db: Database) -> list[PaidWork]:
    """All that was done outside sittings, by worker and stage."""
    return db.records(
        PaidWork,
        f"SELECT s.worker_id, s.stage, count(*) AS items, {_SECONDS}, coalesce(sum(e.cents), 0) AS cents "
        "FROM submissions s LEFT JOIN ledger e ON e.key = 'claim:' || s.claim_id AND +e.state != 'void' "
        "WHERE +s.claim_id IS NOT NULL "
        "AND +s.claim_id NOT IN (SELECT id FROM claims WHERE sitting_id IS NOT NULL) "
        "GROUP BY +s.worker_id, s.stage",
    )


def accepted_items(db: Database, worker_id: int) -> dict[str, PaidWork]:
    """Each that was done outside a sitting and is approved or set aside, by the key of its reward."""
    rows = db.rows(
        "SELECT 'claim:' || c.id, s.stage, s.seconds, c.reward_cents FROM submissions s "
        "CROSS JOIN claims c ON c.id = s.claim_id "
        "WHERE s.worker_id = ? AND +s.verdict IN ('approved', 'set_aside') AND +c.sitting_id IS NULL",
        worker_id,
    )
    return {key: PaidWork(worker_id, stage, 1, seconds, 0, cents) for key, stage, seconds, cents in rows}


def times_by_sitting(db: Database, sitting_ids: list[int]) -> dict[int, SittingTime]:
    rows = db.rows(
        f"SELECT t.id, {_SECONDS}, max(0, coalesce(min(c.started_at) - t.arrived_at, 0)) FROM sittings t "
        "CROSS JOIN claims c ON c.sitting_id = t.id JOIN submissions s ON s.claim_id = c.id "
        f"WHERE {_AMONG} GROUP BY t.id",
        json.dumps(sitting_ids),
    )
    return {sitting_id: SittingTime(*times) for sitting_id, *times in rows}


def settled_cents_by_sitting(db: Database, sitting_ids: list[int]) -> dict[int, int]:
    """What is owed or paid as a sitting's reward and for its items, without fees and top-ups."""
    return db.pairs(
        f"SELECT t.id, sum(e.cents) FROM sittings t CROSS JOIN ledger e ON e.key IN {SITTING_KEYS} "
        f"WHERE {_AMONG} AND +e.state IN ('owed', 'sending', 'paid') GROUP BY t.id",
        json.dumps(sitting_ids),
    )
