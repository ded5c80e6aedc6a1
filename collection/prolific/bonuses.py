"""Paying bonuses. Prolific pays again if it is asked again, so each is asked for at most once."""

import math

from useevents.collection.prolific.client import BulkBonus, NoEffect, Prolific, RemoteSubmission, parse
from useevents.collection.prolific.listings import sync_lock
from useevents.collection.prolific.statuses import take_status
from useevents.collection.store import ledger
from useevents.collection.store.listings import ask_for_sync, listing_by_id
from useevents.collection.store.sitting_payments import Bonus, bonus_amounts, put_in_doubt, unpaid_bonuses
from useevents.collection.store.sittings import sitting_by_id
from useevents.collection.study.folder import Study
from useevents.collection.study.origin import may_have_forgotten
from useevents.collection.workflow.bonuses import update_top_ups, waits_for_outcome
from useevents.collection.workflow.budget import can_afford, money
from useevents.collection.workflow.sittings import update_sitting
from useevents.errors import UserError

# Fees and tax never come near this; an amount read in the wrong unit would pass it.
MOST_MARKUP = 3


async def settle_bonus(study: Study, prolific: Prolific, bonus: Bonus) -> None:
    """Call only while holding the sync lock."""
    # With two under way on one submission, a payment that shows could be either.
    if bonus.state == "owed" and bonus_amounts(study, bonus.sitting_id, "sending"):
        return
    worker_id = sitting_by_id(study, bonus.sitting_id).worker_id or 0
    with study.transaction():
        update_top_ups(study, worker_id)
    if not _is_unchanged(study, bonus) or waits_for_outcome(study, worker_id, bonus.key):
        return
    remote = await prolific.get(RemoteSubmission, f"submissions/{bonus.submission}/")
    with study.transaction():
        sitting = take_status(study, bonus.sitting_id, remote.status)
        shown = [round(cents) for cents in remote.bonus_payments].count(bonus.cents)
        others = max(bonus.others, bonus_amounts(study, bonus.sitting_id, "paid").count(bonus.cents))
        if shown > others:
            was_sent = bonus.state == "sending" and not bonus.is_held
            if was_sent or may_have_forgotten(study, remote.started):
                ledger.move(study, bonus.key, "paid")
            elif sitting.state != "live" and _is_unchanged(study, bonus):
                # Made on Prolific's site, for this or for something else. Only the researcher knows which.
                put_in_doubt(study, bonus.key, shown, is_held=True)
    if ledger.entry_state(study, bonus.key) != "owed" or sitting.state == "live":
        return
    body = {
        "study_id": listing_by_id(study, bonus.listing_id).remote_id,
        "csv_bonuses": f"{bonus.submission},{bonus.cents // 100}.{bonus.cents % 100:02}\n",
    }
    bulk = parse(BulkBonus, await prolific.call("POST", "submissions/bonus-payments/", body))
    with study.transaction():
        # It may have been cancelled while Prolific answered.
        if not _is_unchanged(study, bonus):
            return
        _record_fee(study, bonus, bulk, sitting.worker_id)
        put_in_doubt(study, bonus.key, others, is_held=False)
    try:
        await prolific.call_once("POST", f"bulk-bonus-payments/{bulk.id}/pay/")
    except NoEffect:
        ledger.move(study, bonus.key, "owed")
        raise
    ledger.move(study, bonus.key, "paid")


def _is_unchanged(study: Study, bonus: Bonus) -> bool:
    return (ledger.entry_state(study, bonus.key), ledger.entry_cents(study, bonus.key)) == (
        bonus.state,
        bonus.cents,
    )


def _record_fee(study: Study, bonus: Bonus, bulk: BulkBonus, worker_id: int | None) -> None:
    total = math.ceil(bulk.total_amount)
    if (
        round(bulk.amount or bonus.cents) != bonus.cents
        or not bonus.cents <= total <= bonus.cents * MOST_MARKUP
    ):
        raise UserError(
            f"Prolific would charge {money(study, total)} for a bonus of "
            f"{money(study, bonus.cents)}, so it was not paid. Ask Prolific's support why."
        )
    fee_key, fee = ledger.fee_key(bonus.key), total - bonus.cents
    if not can_afford(study, fee - ledger.entry_cents(study, fee_key)):
        raise UserError("A bonus's fee would pass the budget. Raise budget.cap_cents in study.toml.")
    ledger.enter(study, fee_key, "fee", fee, "owed", worker_id)


async def resolve_bonus(study: Study, key: str, *, paid: bool) -> None:
    """The researcher's word on a bonus whose outcome is unknown. The lock waits for one that is under way."""
    async with sync_lock(study):
        bonus = next((one for one in unpaid_bonuses(study) if (one.key, one.state) == (key, "sending")), None)
        if bonus is None:
            raise UserError(
                f"No payment called {key} is in doubt. 'useevents pay report' lists those that are."
            )
        with study.transaction():
            ledger.move(study, key, "paid" if paid else "owed")
            # Booked afresh, since items are no longer owed if the whole sitting has been approved meanwhile.
            sitting = sitting_by_id(study, bonus.sitting_id)
            update_sitting(study, sitting, status=sitting.status)
            ask_for_sync(study)
