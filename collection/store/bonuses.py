"""Bonuses, and what each top-up was worked out from."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from useevents.collection.store.database import Database


@dataclass(frozen=True)
class UnsentBonus:
    key: str
    worker_id: int
    name: str
    cents: int


@dataclass(frozen=True)
class GrantedTopUp:
    key: str
    worker_id: int
    cents_per_hour: int
    granted_cents: int
    covers: list[str]


def _top_up(covers: str, **columns: Any) -> GrantedTopUp:
    return GrantedTopUp(covers=json.loads(covers), **columns)


def unsent_bonuses(db: Database) -> list[UnsentBonus]:
    return db.records(
        UnsentBonus,
        "SELECT key, worker_id, name, cents FROM ledger e JOIN workers w ON w.id = worker_id "
        "WHERE kind = 'bonus' AND state = 'owed' ORDER BY e.id",
    )


def add_top_up(
    db: Database, key: str, worker_id: int, cents_per_hour: int, cents: int, covers: Iterable[str]
) -> None:
    row = (key, worker_id, cents_per_hour, cents, json.dumps(list(covers)))
    db.execute("INSERT INTO top_ups VALUES (?, ?, ?, ?, ?)", *row)


def remove_top_up(db: Database, key: str) -> None:
    db.execute("DELETE FROM top_ups WHERE key = ?", key)


def unsent_top_ups(db: Database, worker_id: int) -> list[GrantedTopUp]:
    """The oldest first, with those that have shrunk to nothing."""
    return db.records(
        _top_up,
        "SELECT t.* FROM top_ups t CROSS JOIN ledger e USING (key) "
        "WHERE t.worker_id = ? AND e.state IN ('owed', 'void') ORDER BY e.id",
        worker_id,
    )


def bonus_cents_before(db: Database, top_up: GrantedTopUp) -> int:
    """The worker's other bonuses that were granted earlier, or have been sent."""
    return db.number(
        "SELECT sum(cents) FROM ledger WHERE worker_id = ? AND kind = 'bonus' AND (+state IN "
        "('sending', 'paid') OR +state = 'owed' AND id < (SELECT id FROM ledger WHERE key = ?))",
        *(top_up.worker_id, top_up.key),
    )


def latest_top_up_rate(db: Database) -> int:
    return db.number("SELECT cents_per_hour FROM top_ups ORDER BY rowid DESC LIMIT 1")
