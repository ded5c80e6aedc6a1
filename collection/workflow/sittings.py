"""Sittings: batches of items that a provider pays for as a whole, and what each stands to cost."""

import time

from useevents.collection.store import ledger
from useevents.collection.store.claims import claims_held_in
from useevents.collection.store.listings import Listing, listing_by_id
from useevents.collection.store.sitting_payments import add_sitting_bonus
from useevents.collection.store.sittings import (
    Outcome,
    Sitting,
    SittingState,
    insert_sitting,
    save_sitting,
    sitting_by_id,
    sittings_holding_work,
    sittings_in_overtime,
    sittings_in_state,
)
from useevents.collection.study.folder import Study
from useevents.collection.workflow.claims import release_claims
from useevents.collection.workflow.refusal import sitting_over


def live_sittings(study: Study) -> list[Sitting]:
    """Those that may still take work."""
    going_on = [*sittings_in_state(study, "live"), *sittings_in_overtime(study)]
    return [sitting for sitting in going_on if sitting.takes_work]


def promised_items(study: Study, stage: str, *, arrived_only: bool = False) -> int:
    """Items that sittings under way have yet to be handed."""
    holding = sittings_holding_work(study, stage)
    return sum(
        sitting.items - sitting.done - (sitting.id in holding)
        for sitting in live_sittings(study)
        if sitting.stage == stage and (sitting.arrived_at is not None or not arrived_only)
    )


def is_half_way(done: int, items: int) -> bool:
    """From there on, a sitting that the study cuts short is paid in full."""
    return 2 * done >= items


def require_sitting_takes_work(study: Study, sitting_id: int | None) -> None:
    """Work outside any sitting passes."""
    if sitting_id is not None and not sitting_by_id(study, sitting_id).takes_work:
        raise sitting_over()


def add_sitting(study: Study, listing: Listing, remote_id: str, status: str) -> Sitting:
    with study.transaction():
        return _book(study, insert_sitting(study, listing.id, remote_id, "live", status))


def update_sitting(study: Study, sitting: Sitting, **columns: object) -> Sitting:
    """Every change goes through here, so that the ledger and the queue follow in the same transaction."""
    with study.transaction():
        return _book(study, save_sitting(study, sitting.id, **columns))


def set_outcome(study: Study, sitting: Sitting, outcome: Outcome, reason: str = "") -> Sitting:
    return update_sitting(
        study, sitting, outcome=outcome, rejected_at_outcome=sitting.rejected, rejection_reason=reason
    )


def set_state(study: Study, sitting: Sitting, state: SittingState, status: str, **columns: object) -> Sitting:
    """Take the provider's word, which overrules whatever we meant to do."""
    if status != sitting.status:
        outcome = sitting.outcome
        if state == "approved":
            outcome = "approved"
        elif ledger.entry_state(study, sitting.items_key) in ledger.SENT:
            outcome = "by_item"
        elif state == "rejected":
            outcome = "rejected"
        elif (state == "left") != (outcome == "by_item") or sitting.state == "rejected":
            outcome = None
        columns |= {"state": state, "status": status, "status_at": time.time()}
        columns |= {"problem": "", "overtime_until": None}
        if outcome != sitting.outcome:
            columns |= {"outcome": outcome, "rejected_at_outcome": sitting.rejected}
    return update_sitting(study, sitting, **columns) if columns else sitting


def enter_bonus(
    study: Study, sitting: Sitting, key: str, kind: ledger.EntryKind, cents: int, state: ledger.EntryState
) -> None:
    """Enter money that the provider is to pay as a bonus on this sitting."""
    fee = listing_by_id(study, sitting.listing_id).fee_on(cents)
    ledger.enter_with_fee(study, key, kind, cents, fee, state, sitting.worker_id)
    add_sitting_bonus(study, key, sitting.id)


def _book(study: Study, sitting: Sitting) -> Sitting:
    listing = listing_by_id(study, sitting.listing_id)
    state: ledger.EntryState = "sending" if sitting.outcome == "approved" else "reserved"
    if sitting.state == "approved":
        state = "paid"
    elif sitting.state == "rejected" or sitting.is_paid_by_item:
        state = "void"
    ledger.enter_with_fee(
        study, sitting.key, "reward", listing.reward_cents, listing.fee_cents, state, sitting.worker_id
    )
    _book_items(study, sitting)
    if not sitting.takes_work:
        release_claims(study, claims_held_in(study, sitting.id))
    return sitting


def _book_items(study: Study, sitting: Sitting) -> None:
    """Rejected items stay reserved until the outcome is set, so that an undo always fits the budget."""
    before = ledger.entry_state(study, sitting.items_key)
    if before in ledger.SENT:
        return
    settled = sitting.outcome == "by_item"
    items = sitting.done - (sitting.rejected_at_outcome if settled else 0) if sitting.is_paid_by_item else 0
    if items or before:
        state: ledger.EntryState = "void" if not items else "owed" if settled else "reserved"
        enter_bonus(study, sitting, sitting.items_key, "reward", items * sitting.item_cents, state)
