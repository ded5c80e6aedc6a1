"""Sittings: batches of items that a provider pays for as a whole."""

import time
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from useevents.collection.store.database import Database

SittingState = Literal["live", "left", "awaiting", "approved", "rejected", "missing", "unknown"]
Outcome = Literal["approved", "rejected", "by_item"]
SITTING_KEYS = "('sitting:' || t.id, 'sitting:' || t.id || ':items')"
"""`key` and `items_key` of the sitting `t`."""


@dataclass(frozen=True)
class Sitting:
    """`state` is where the provider has it, and `status` the provider's own word for that.

    `ending` is what the worker was told to do. Once `outcome` is set, reviews cannot change the pay.
    """

    id: int
    listing_id: int
    remote_id: str
    worker_id: int | None
    state: SittingState
    status: str
    status_at: float
    completed_at: float | None
    return_requested: bool
    arrived_at: float | None
    ending: Literal["finish", "return"] | None
    ending_cause: str
    ending_title: str
    outcome: Outcome | None
    rejected_at_outcome: int
    rejection_reason: str
    timed_out: bool
    overtime_until: float | None
    problem: str
    withdrawal: Literal["asked", "confirmed", "denied"] | None
    lost_items: int
    lost_rejected: int
    stage: str
    items: int
    item_cents: int
    done: int
    pending: int
    rejected: int

    @property
    def key(self) -> str:
        return f"sitting:{self.id}"

    @property
    def items_key(self) -> str:
        """Of the pay for the items of a sitting that was left unfinished."""
        return f"sitting:{self.id}:items"

    @property
    def takes_work(self) -> bool:
        is_on = self.state == "live" or self.overtime_until is not None
        return is_on and self.ending is None and self.done < self.items

    @property
    def is_paid_by_item(self) -> bool:
        """Whether it was left. A time-out is not that for someone who has finished, or is working on."""
        goes_on = self.timed_out and (self.is_finished or self.takes_work)
        return self.state == "left" and (not goes_on or self.outcome == "by_item" or bool(self.problem))

    @property
    def is_finished(self) -> bool:
        """Whether it has earned the whole reward."""
        return self.ending == "finish" or self.done >= self.items


def _where(db: Database, condition: str, *parameters: object) -> list[Sitting]:
    return db.records(
        Sitting,
        "SELECT t.*, l.stage, l.items, l.item_cents, count(s.id) + t.lost_items AS done, "
        "count(s.id) FILTER (WHERE s.verdict = 'pending') AS pending, "
        "count(s.id) FILTER (WHERE s.verdict = 'rejected') + t.lost_rejected AS rejected "
        "FROM sittings t JOIN listings l ON l.id = t.listing_id LEFT JOIN claims c ON c.sitting_id = t.id "
        f"LEFT JOIN submissions s ON s.claim_id = c.id WHERE {condition} GROUP BY t.id ORDER BY t.id",
        *parameters,
    )


def sitting_by_id(db: Database, sitting_id: int) -> Sitting:
    return _where(db, "t.id = ?", sitting_id)[0]


def find_sitting(db: Database, remote_id: str) -> Sitting | None:
    return next(iter(_where(db, "t.remote_id = ?", remote_id)), None)


def all_sittings(db: Database) -> list[Sitting]:
    return _where(db, "1")


def sittings_of(db: Database, worker_id: int) -> list[Sitting]:
    return _where(db, "t.worker_id = ?", worker_id)


def sittings_in_state(db: Database, state: SittingState) -> list[Sitting]:
    # Naming every listing lets the index on (listing_id, state) be used.
    ids = "SELECT id FROM sittings WHERE listing_id IN (SELECT id FROM listings) AND state = ?"
    return _where(db, f"t.id IN ({ids})", state)


def sittings_in_overtime(db: Database) -> list[Sitting]:
    return _where(db, "t.id IN (SELECT id FROM sittings WHERE overtime_until IS NOT NULL)")


def unsettled_sittings(db: Database, listing_id: int) -> list[Sitting]:
    """Those that are over and hold work, and have no outcome yet."""
    return _where(
        db,
        "l.id = ? AND t.outcome IS NULL AND t.state IN ('awaiting', 'left') "
        "AND (t.lost_items OR "
        "EXISTS (SELECT 1 FROM claims WHERE sitting_id = t.id AND +state = 'submitted'))",
        listing_id,
    )


def unsent_outcomes(db: Database, listing_id: int) -> list[Sitting]:
    return _where(
        db,
        "l.id = ? AND t.state IN ('awaiting', 'left') AND t.outcome IN ('approved', 'rejected')",
        listing_id,
    )


def sitting_counts(db: Database, listing_id: int) -> Counter[SittingState]:
    return Counter(
        db.pairs("SELECT state, count(*) FROM sittings WHERE listing_id = ? GROUP BY 1", listing_id)
    )


def remote_facts(db: Database, listing_id: int) -> dict[str, tuple[str, float | None, bool]]:
    """By remote id, what the provider last said: the status, when it was completed, and if asked back."""
    sql = "SELECT remote_id, status, completed_at, return_requested FROM sittings WHERE listing_id = ?"
    return {remote_id: (status, at, bool(asked)) for remote_id, status, at, asked in db.rows(sql, listing_id)}


def sittings_holding_work(db: Database, stage: str) -> set[int]:
    return set(db.column("SELECT sitting_id FROM claims WHERE state = 'open' AND stage = ?", stage))


def work_in(db: Database, sitting_id: int) -> list[int]:
    sql = "SELECT s.id FROM claims c JOIN submissions s ON s.claim_id = c.id WHERE c.sitting_id = ?"
    return db.column(sql, sitting_id)


def insert_sitting(
    db: Database, listing_id: int, remote_id: str, state: SittingState, status: str
) -> Sitting:
    sitting_id = db.insert(
        "sittings",
        listing_id=listing_id,
        remote_id=remote_id,
        state=state,
        status=status,
        status_at=time.time(),
    )
    return sitting_by_id(db, sitting_id)


def save_sitting(db: Database, sitting_id: int, **columns: object) -> Sitting:
    """Only for the workflow's `update_sitting`, which has the ledger follow."""
    db.update("sittings", sitting_id, **columns)
    return sitting_by_id(db, sitting_id)
