"""Sittings: Prolific's submissions, each a few items, and what each stands to cost."""

import time
from dataclasses import dataclass
from typing import Literal

from useevents.collection.claims import release_claims
from useevents.collection.pay import ledger
from useevents.collection.prolific.listings import Listing, fund_places, listing_by_id
from useevents.collection.refusal import Refusal
from useevents.collection.study import Study

Outcome = Literal["approved", "rejected", "by_item"]
LIVE = ("RESERVED", "ACTIVE")
LEFT = ("RETURNED", "TIMED-OUT", "SCREENED OUT")
APPROVED = ("APPROVED", "PARTIALLY APPROVED")
AWAITING = "AWAITING REVIEW"
MISSING = "MISSING"
"""Our own status, for a submission that Prolific no longer lists."""
AUTOMATIC_APPROVAL_SECONDS = 21 * 86400


@dataclass(frozen=True)
class Sitting:
    id: int
    listing_id: int
    remote_id: str
    worker_id: int | None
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
    items: int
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
        return self.status in LIVE and self.ending is None and self.done < self.items

    @property
    def is_finished(self) -> bool:
        """Whether it has earned the whole reward."""
        return self.ending == "finish" or self.done >= self.items

    @property
    def approves_itself_at(self) -> float:
        return (self.completed_at or self.status_at) + AUTOMATIC_APPROVAL_SECONDS


def sitting_over() -> Refusal:
    return Refusal("sitting_over", "This sitting has ended", "It takes no more items.", 409)


def sittings_where(study: Study, condition: str, *parameters: object) -> list[Sitting]:
    """`condition` is SQL on the sitting `t` and its listing `l`."""
    rows = study.rows(
        "SELECT t.*, l.items, count(s.id), count(s.id) FILTER (WHERE s.verdict = 'pending'), "
        "count(s.id) FILTER (WHERE s.verdict = 'rejected') FROM sittings t "
        "JOIN listings l ON l.id = t.listing_id LEFT JOIN claims c ON c.sitting_id = t.id "
        f"LEFT JOIN submissions s ON s.claim_id = c.id WHERE {condition} GROUP BY t.id ORDER BY t.id",
        *parameters,
    )
    return [Sitting(*row) for row in rows]


def sitting_by_id(study: Study, sitting_id: int) -> Sitting:
    return sittings_where(study, "t.id = ?", sitting_id)[0]


def find_sitting(study: Study, remote_id: str) -> Sitting | None:
    return next(iter(sittings_where(study, "t.remote_id = ?", remote_id)), None)


def live_sittings(study: Study) -> list[tuple[str, Sitting]]:
    """Those that may still take work, each with its stage."""
    stages = study.pairs("SELECT id, stage FROM listings")
    live = sittings_where(
        study,
        "t.id IN (SELECT id FROM sittings WHERE listing_id IN (SELECT id FROM listings) "
        f"AND status IN {LIVE})",
    )
    return [(stages[sitting.listing_id], sitting) for sitting in live if sitting.takes_work]


def promised_items(study: Study, stage: str, *, arrived_only: bool = False) -> int:
    """Items that sittings under way have yet to be handed."""
    holding = set(study.column("SELECT sitting_id FROM claims WHERE state = 'open' AND stage = ?", stage))
    return sum(
        sitting.items - sitting.done - (sitting.id in holding)
        for its_stage, sitting in live_sittings(study)
        if its_stage == stage and (sitting.arrived_at is not None or not arrived_only)
    )


def add_sitting(study: Study, listing: Listing, remote_id: str, status: str) -> Sitting:
    with study.transaction():
        sitting_id = study.insert(
            "sittings", listing_id=listing.id, remote_id=remote_id, status=status, status_at=time.time()
        )
        return _book(study, sitting_by_id(study, sitting_id))


def update_sitting(study: Study, sitting: Sitting, **columns: object) -> Sitting:
    """Every change goes through here, so that the ledger and the queue follow in the same transaction."""
    assignments = ", ".join(f"{name} = ?" for name in columns)
    with study.transaction():
        study.execute(f"UPDATE sittings SET {assignments} WHERE id = ?", *columns.values(), sitting.id)
        return _book(study, sitting_by_id(study, sitting.id))


def set_outcome(study: Study, sitting: Sitting, outcome: Outcome, reason: str = "") -> Sitting:
    return update_sitting(
        study, sitting, outcome=outcome, rejected_at_outcome=sitting.rejected, rejection_reason=reason
    )


def set_status(study: Study, sitting: Sitting, status: str, **columns: object) -> Sitting:
    """Take Prolific's word, which overrules whatever we meant to do."""
    if status != sitting.status:
        outcome = sitting.outcome
        items_sent = ledger.entry_state(study, sitting.items_key) in ("sending", "paid")
        if status in APPROVED:
            outcome = "approved"
        elif items_sent:
            outcome = "by_item"
        elif status == "REJECTED":
            outcome = "rejected"
        elif (status in LEFT) != (outcome == "by_item") or sitting.status == "REJECTED":
            outcome = None
        columns |= {"status": status, "status_at": time.time()}
        if outcome != sitting.outcome:
            columns |= {"outcome": outcome, "rejected_at_outcome": sitting.rejected}
    return update_sitting(study, sitting, **columns) if columns else sitting


def take_status(study: Study, sitting_id: int, status: str) -> Sitting:
    """For news of one submission. If its place is open again, the money stays with the place."""
    with study.transaction():
        sitting = set_status(study, sitting_by_id(study, sitting_id), status)
        fund_places(study, listing_by_id(study, sitting.listing_id))
    return sitting


def _book(study: Study, sitting: Sitting) -> Sitting:
    listing = listing_by_id(study, sitting.listing_id)
    state: ledger.EntryState = "sending" if sitting.outcome == "approved" else "reserved"
    if sitting.status in APPROVED:
        state = "paid"
    elif sitting.status in (*LEFT, "REJECTED"):
        state = "void"
    ledger.enter_with_fee(
        study, sitting.key, "reward", listing.reward_cents, listing.fee_cents, state, sitting.worker_id
    )
    _book_items(study, listing, sitting)
    if not sitting.takes_work:
        held = study.column("SELECT id FROM claims WHERE sitting_id = ? AND +state = 'open'", sitting.id)
        release_claims(study, held)
    return sitting


def _book_items(study: Study, listing: Listing, sitting: Sitting) -> None:
    """Rejected items stay reserved until the outcome is set, so that an undo always fits the budget."""
    before = ledger.entry_state(study, sitting.items_key)
    if before in ("sending", "paid"):
        return
    settled = sitting.outcome == "by_item"
    items = sitting.done - (sitting.rejected_at_outcome if settled else 0) if sitting.status in LEFT else 0
    if items or before:
        cents = items * listing.item_cents
        state: ledger.EntryState = "void" if not items else "owed" if settled else "reserved"
        enter_bonus(study, sitting, sitting.items_key, "reward", cents, state)


def enter_bonus(
    study: Study, sitting: Sitting, key: str, kind: ledger.EntryKind, cents: int, state: ledger.EntryState
) -> None:
    """Enter money that Prolific is to pay as a bonus on this sitting."""
    fee = listing_by_id(study, sitting.listing_id).fee_on(cents)
    ledger.enter_with_fee(study, key, kind, cents, fee, state, sitting.worker_id)
    study.execute("INSERT OR IGNORE INTO sitting_bonuses VALUES (?, ?)", key, sitting.id)
