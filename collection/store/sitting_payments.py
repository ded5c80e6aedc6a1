"""The ledger's entries that a provider pays on a sitting."""

from dataclasses import dataclass

from useevents.collection.store import ledger
from useevents.collection.store.database import Database
from useevents.collection.store.ledger import EntryState
from useevents.collection.store.sittings import SITTING_KEYS


@dataclass(frozen=True)
class Bonus:
    key: str
    sitting_id: int
    listing_id: int
    submission: str
    cents: int
    state: ledger.EntryState
    at: float
    others: int
    """How many payments of its amount on the submission are known not to be it."""
    is_held: bool
    """It is in doubt without having been sent, because an equal one showed first."""


def add_sitting_bonus(db: Database, key: str, sitting_id: int) -> None:
    db.execute("INSERT OR IGNORE INTO sitting_bonuses (key, sitting_id) VALUES (?, ?)", key, sitting_id)


def put_in_doubt(db: Database, key: str, others: int, *, is_held: bool) -> None:
    db.execute("UPDATE sitting_bonuses SET others = ?, is_held = ? WHERE key = ?", others, is_held, key)
    ledger.move(db, key, "sending")


def unpaid_bonuses(db: Database) -> list[Bonus]:
    """Those that are owed, and those that were sent with no known outcome."""
    return db.records(
        Bonus,
        "SELECT b.key, b.sitting_id, t.listing_id, t.remote_id AS submission, e.cents, e.state, e.at, "
        "b.others, b.is_held FROM sitting_bonuses b CROSS JOIN ledger e ON e.key = b.key "
        "JOIN sittings t ON t.id = b.sitting_id "
        "WHERE e.state IN ('owed', 'sending') ORDER BY e.state DESC, e.id",
    )


def bonus_amounts(db: Database, sitting_id: int, state: EntryState) -> list[int]:
    return db.column(
        "SELECT e.cents FROM sitting_bonuses b JOIN ledger e ON e.key = b.key "
        "WHERE b.sitting_id = ? AND e.state = ?",
        *(sitting_id, state),
    )


def listings_with_unpaid_sittings(db: Database) -> list[int]:
    return db.column(
        "SELECT DISTINCT listing_id FROM sittings t WHERE EXISTS "
        f"(SELECT 1 FROM ledger WHERE key IN {SITTING_KEYS} AND +state NOT IN ('paid', 'void'))"
    )


def amounts_entered_for(db: Database, listing_id: int) -> list[int]:
    """Every reward, bonus and fee on its sittings."""
    return db.column(
        "WITH keys(key) AS (SELECT 'sitting:' || id FROM sittings WHERE listing_id = ?1 UNION ALL "
        "SELECT key FROM sitting_bonuses JOIN sittings t ON t.id = sitting_id WHERE listing_id = ?1) "
        "SELECT cents FROM keys "
        "CROSS JOIN ledger e ON e.key IN (keys.key, keys.key || ':fee') WHERE +state != 'void'",
        listing_id,
    )


def sitting_of_bonus(db: Database, key: str) -> int | None:
    return db.number("SELECT sitting_id FROM sitting_bonuses WHERE key = ?", key) or None
