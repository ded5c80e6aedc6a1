"""The one account of money, in integer cents, and the budget over it.

An entry is `reserved` for work in progress, `owed` once earned, `sending` from just before a paying call
until its outcome is known, then `paid`. A `void` entry costs nothing.
"""

import time
from collections import Counter
from typing import Literal

from useevents.collection.study import Study
from useevents.errors import UserError

EntryKind = Literal["reward", "bonus", "fee", "llm"]
EntryState = Literal["reserved", "owed", "sending", "paid", "void"]


def money(study: Study, cents: int) -> str:
    return f"{cents / 100:,.2f} {study.settings.budget.currency}"


def committed_cents(study: Study) -> int:
    """Spent, owed, or set aside for work in progress."""
    return int(study.value("SELECT coalesce(sum(cents), 0) FROM ledger_totals WHERE state != 'void'"))


def totals(study: Study) -> Counter[str]:
    """Committed cents by kind of entry."""
    return Counter(study.pairs("SELECT kind, sum(cents) FROM ledger_totals WHERE state != 'void' GROUP BY 1"))


def totals_by_state(study: Study) -> Counter[tuple[str, str]]:
    return Counter({(kind, state): cents for kind, state, cents in study.rows("SELECT * FROM ledger_totals")})


def unworked_cents(study: Study) -> int:
    """Set aside for work that has not been handed in: items in hand, and Prolific's open places."""
    not_begun = study.value(
        "SELECT total((l.item_cents * l.items + l.fee_cents) * (1 - (SELECT total(1) FROM claims "
        "WHERE sitting_id = t.id AND +state = 'submitted') / l.items)) FROM listings l "
        "CROSS JOIN sittings t ON t.listing_id = l.id WHERE t.status IN ('RESERVED', 'ACTIVE')"
    )
    return int(
        not_begun
        + study.value("SELECT total(reward_cents) FROM claims WHERE state = 'open' AND sitting_id IS NULL")
        + study.value("SELECT total(cents) FROM ledger WHERE key GLOB 'places:*' AND +state = 'reserved'")
    )


def spare_cents(study: Study) -> int:
    """What the budget has left; negative if the cap was lowered below what is committed."""
    return (study.settings.budget.cap_cents or 0) - committed_cents(study)


def can_afford(study: Study, cents: int) -> bool:
    """Ask in the same transaction that enters the cost. With no cap set, nothing that costs is affordable."""
    return cents <= 0 or cents <= spare_cents(study)


def require_room(study: Study, cents: int) -> None:
    if not can_afford(study, cents):
        raise UserError(
            f"That costs {money(study, cents)}, and the budget has "
            f"{money(study, spare_cents(study))} left. Raise budget.cap_cents in study.toml."
        )


def entry_state(study: Study, key: str) -> EntryState | None:
    state: EntryState | None = study.value("SELECT state FROM ledger WHERE key = ?", key)
    return state


def enter(
    study: Study, key: str, kind: EntryKind, cents: int, state: EntryState, worker_id: int | None = None
) -> None:
    """Write the entry for `key`, or bring it up to date. What has been paid stays as it is."""
    study.execute(
        "INSERT INTO ledger (key, kind, worker_id, cents, state, at) VALUES (?1, ?2, ?3, ?4, ?5, ?6) "
        "ON CONFLICT (key) DO UPDATE SET cents = ?4, state = ?5, worker_id = ?3, at = ?6 "
        "WHERE state != 'paid' AND (cents, state, worker_id) IS NOT (?4, ?5, ?3)",
        *(key, kind, worker_id, cents, state, time.time()),
    )


def fee_key(key: str) -> str:
    return f"{key}:fee"


def enter_with_fee(
    study: Study, key: str, kind: EntryKind, cents: int, fee: int, state: EntryState, worker_id: int | None
) -> None:
    enter(study, key, kind, cents, state, worker_id)
    enter(study, fee_key(key), "fee", fee, state, worker_id)


def move(study: Study, key: str, state: EntryState) -> None:
    """Change the state of an entry and its fee."""
    study.execute(
        "UPDATE ledger SET state = ?, at = ? WHERE key IN (?, ?) AND state != 'paid'",
        *(state, time.time(), key, fee_key(key)),
    )


def reward_key(claim_id: int) -> str:
    return f"claim:{claim_id}"


def update_reward(study: Study, claim_id: int) -> None:
    """Make an invited worker's reward follow their claim and its review. A sitting is paid for as a whole."""
    claim = study.row(
        "SELECT c.reward_cents, c.worker_id, c.sitting_id, c.state, s.verdict FROM claims c "
        "LEFT JOIN submissions s ON s.claim_id = c.id "
        "WHERE c.id = ? AND (c.sitting_id IS NOT NULL OR reward_cents)",
        claim_id,
    )
    if claim is None:
        return
    if claim["sitting_id"] is not None:
        _require_same_outcome(study, claim["sitting_id"])
        return
    key, cents = reward_key(claim_id), claim["reward_cents"]
    unpaid = claim["state"] == "expired" or claim["verdict"] == "rejected"
    before = entry_state(study, key)
    if before in ("sending", "paid"):
        if unpaid:
            raise UserError("Work that is already on a payout cannot be rejected. Set it aside instead.")
        return
    if before == "void" and not unpaid and not can_afford(study, cents):
        raise UserError("Paying for this work would pass the budget. Raise budget.cap_cents in study.toml.")
    state: EntryState = "void" if unpaid else "reserved" if claim["verdict"] in (None, "pending") else "owed"
    enter(study, key, "reward", cents, state, claim["worker_id"])


def _require_same_outcome(study: Study, sitting_id: int) -> None:
    """Once a sitting's pay is settled, refuse a review that says otherwise."""
    sitting = study.row("SELECT * FROM sittings WHERE id = ? AND outcome IS NOT NULL", sitting_id)
    if sitting is None:
        return
    rejected = study.value(
        "SELECT count(*) FROM claims c JOIN submissions s ON s.claim_id = c.id "
        "WHERE c.sitting_id = ? AND +s.verdict = 'rejected'",
        sitting_id,
    )
    name, outcome = f"Prolific submission {sitting['remote_id']}", sitting["outcome"]
    if rejected > sitting["rejected_at_outcome"] and outcome != "rejected":
        raise UserError(f"{name} has gone for payment, so its work cannot be rejected. Set it aside instead.")
    if rejected < sitting["rejected_at_outcome"] and outcome != "approved":
        raise UserError(
            f"{name} has been settled without pay for this work. To change that, approve it on Prolific's "
            "site and run 'useevents prolific sync'."
        )
