"""Payout sheets, and the ledger's entries on each."""

import time
from dataclasses import dataclass
from typing import NamedTuple

from useevents.collection.store.database import Database
from useevents.collection.store.ledger import EntryState

_ON_SHEET = "SELECT entry_id FROM payout_entries WHERE payout_id = ?"


@dataclass(frozen=True)
class Payout:
    id: int
    people: int
    cents: int
    confirmed: bool


class PayoutLine(NamedTuple):
    worker_id: int
    items: int
    bonus_cents: int
    cents: int


def payouts(db: Database) -> list[Payout]:
    rows = db.rows(
        "SELECT p.id, count(DISTINCT e.worker_id), sum(e.cents), p.confirmed_at FROM payouts p "
        "JOIN payout_entries x ON x.payout_id = p.id JOIN ledger e ON e.id = x.entry_id GROUP BY p.id"
    )
    return [Payout(number, people, cents, at is not None) for number, people, cents, at in rows]


def payout_lines(db: Database, number: int) -> list[PayoutLine]:
    return db.records(
        PayoutLine,
        "SELECT w.id AS worker_id, sum(e.kind = 'reward') AS items, "
        "sum(e.cents * (e.kind = 'bonus')) AS bonus_cents, sum(e.cents) AS cents "
        f"FROM ledger e JOIN workers w ON w.id = e.worker_id WHERE e.id IN ({_ON_SHEET}) "
        "GROUP BY w.id ORDER BY w.folded_name",
        number,
    )


def add_payout(db: Database) -> int:
    """Of everything that is owed outside sittings, which may be nothing. Returns its number."""
    number = db.insert("payouts", at=time.time())
    db.execute(
        "INSERT INTO payout_entries SELECT id, ? FROM ledger WHERE state = 'owed' "
        "AND kind IN ('reward', 'bonus') AND key NOT IN (SELECT key FROM sitting_bonuses)",
        number,
    )
    return number


def move_payout(db: Database, number: int, state: EntryState) -> None:
    db.execute(f"UPDATE ledger SET state = ?, at = ? WHERE id IN ({_ON_SHEET})", state, time.time(), number)


def mark_confirmed(db: Database, number: int) -> None:
    db.update("payouts", number, confirmed_at=time.time())
