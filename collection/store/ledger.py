"""The one account of money, in integer cents.

An entry is `reserved` for work in progress, `owed` once earned, `sending` from just before a paying call
until its outcome is known, then `paid`. A `void` entry costs nothing. Its key names the thing paid for.
"""

import time
from collections import Counter
from typing import Literal

from useevents.collection.store.database import Database
from useevents.collection.store.late_claims import late_cents

EntryKind = Literal["reward", "bonus", "fee", "llm"]
EntryState = Literal["reserved", "owed", "sending", "paid", "void"]
SENT: tuple[EntryState, ...] = ("sending", "paid")
"""From these there is no taking the money back."""


def reward_key(claim_id: int) -> str:
    return f"claim:{claim_id}"


def fee_key(key: str) -> str:
    return f"{key}:fee"


def places_key(listing_id: int) -> str:
    return f"places:{listing_id}"


def next_bonus_key(db: Database) -> str:
    return f"bonus:{db.number('SELECT max(id) FROM ledger') + 1}"


def committed_cents(db: Database) -> int:
    """Spent, owed, or set aside for work in progress."""
    return int(db.value("SELECT coalesce(sum(cents), 0) FROM ledger_totals WHERE state != 'void'"))


def holds_money(db: Database) -> bool:
    """Void entries count, since an undo can bring them back."""
    return db.exists("SELECT 1 FROM ledger WHERE cents UNION ALL SELECT 1 FROM listings")


def totals(db: Database) -> Counter[str]:
    """Committed cents by kind of entry."""
    return Counter(db.pairs("SELECT kind, sum(cents) FROM ledger_totals WHERE state != 'void' GROUP BY 1"))


def totals_by_state(db: Database) -> Counter[tuple[str, str]]:
    return Counter({(kind, state): cents for kind, state, cents in db.rows("SELECT * FROM ledger_totals")})


def unworked_cents(db: Database) -> int:
    """Set aside for work that has not been handed in: items in hand or late, and places for sittings."""
    not_begun = db.number(
        "SELECT total((l.item_cents * l.items + l.fee_cents) * (1 - (SELECT total(1) FROM claims "
        "WHERE sitting_id = t.id AND +state = 'submitted') / l.items)) FROM listings l "
        "CROSS JOIN sittings t ON t.listing_id = l.id WHERE t.state = 'live' OR t.overtime_until"
    )
    return (
        not_begun
        + late_cents(db)
        + db.number("SELECT total(reward_cents) FROM claims WHERE state = 'open' AND sitting_id IS NULL")
        + db.number("SELECT total(cents) FROM ledger WHERE key GLOB 'places:*' AND +state = 'reserved'")
    )


def entry_state(db: Database, key: str) -> EntryState | None:
    state: EntryState | None = db.value("SELECT state FROM ledger WHERE key = ?", key)
    return state


def entry_cents(db: Database, key: str) -> int:
    return db.number("SELECT cents FROM ledger WHERE key = ?", key)


def bonus_cents_by_worker(db: Database) -> dict[int, int]:
    return db.pairs(
        "SELECT worker_id, sum(cents) FROM ledger WHERE kind = 'bonus' AND state != 'void' "
        "GROUP BY +worker_id"
    )


def may_be_owed(db: Database, worker_id: int) -> bool:
    sql = "SELECT 1 FROM ledger WHERE worker_id = ? AND cents AND state IN ('reserved', 'owed', 'sending')"
    return db.exists(sql, worker_id)


def enter(
    db: Database, key: str, kind: EntryKind, cents: int, state: EntryState, worker_id: int | None = None
) -> None:
    """Write the entry for `key`, or bring it up to date. What has been paid stays as it is."""
    db.execute(
        "INSERT INTO ledger (key, kind, worker_id, cents, state, at) VALUES (?1, ?2, ?3, ?4, ?5, ?6) "
        "ON CONFLICT (key) DO UPDATE SET cents = ?4, state = ?5, worker_id = ?3, at = ?6 "
        "WHERE state != 'paid' AND (cents, state, worker_id) IS NOT (?4, ?5, ?3)",
        *(key, kind, worker_id, cents, state, time.time()),
    )


def enter_with_fee(
    db: Database, key: str, kind: EntryKind, cents: int, fee: int, state: EntryState, worker_id: int | None
) -> None:
    enter(db, key, kind, cents, state, worker_id)
    enter(db, fee_key(key), "fee", fee, state, worker_id)


def move(db: Database, key: str, state: EntryState) -> None:
    """Change the state of an entry and its fee."""
    db.execute(
        "UPDATE ledger SET state = ?, at = ? WHERE key IN (?, ?) AND state != 'paid'",
        *(state, time.time(), key, fee_key(key)),
    )


def write_off_llm_calls(db: Database) -> None:
    """Count the calls whose outcome is unknown as paid."""
    db.execute("UPDATE ledger SET state = 'paid' WHERE kind = 'llm' AND state = 'sending'")
