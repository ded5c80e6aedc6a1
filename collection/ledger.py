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


def unworked_cents(study: Study) -> int:
    """Set aside for work that has not been handed in: items in hand, and places open on Prolific."""
    return int(
        study.value("SELECT total(reward_cents) FROM claims WHERE state = 'open' AND sitting_id IS NULL")
        + study.value("SELECT total(cents) FROM ledger WHERE key GLOB 'places:*' AND +state = 'reserved'")
    )


def can_afford(study: Study, cents: int) -> bool:
    """Ask in the same transaction that enters the cost. With no cap set, nothing that costs is affordable."""
    return cents <= 0 or committed_cents(study) + cents <= (study.settings.budget.cap_cents or 0)


def entry_state(study: Study, key: str) -> EntryState | None:
    state: EntryState | None = study.value("SELECT state FROM ledger WHERE key = ?", key)
    return state


def enter(
    study: Study, key: str, kind: EntryKind, cents: int, state: EntryState, worker_id: int | None = None
) -> None:
    """Write the entry for `key`, or bring it up to date. What has been paid stays as it is."""
    study.execute(
        "INSERT INTO ledger (key, kind, worker_id, cents, state, at) VALUES (?, ?, ?, ?, ?, ?) "
        "ON CONFLICT (key) DO UPDATE SET cents = excluded.cents, state = excluded.state, at = excluded.at "
        "WHERE state != 'paid'",
        *(key, kind, worker_id, cents, state, time.time()),
    )


def reward_key(claim_id: int) -> str:
    return f"claim:{claim_id}"


def update_reward(study: Study, claim_id: int) -> None:
    """Make an invited worker's reward follow their claim and its review. A sitting is paid for as a whole."""
    claim = study.row(
        "SELECT c.reward_cents, c.worker_id, c.state, s.verdict FROM claims c "
        "LEFT JOIN submissions s ON s.claim_id = c.id "
        "WHERE c.id = ? AND c.sitting_id IS NULL AND reward_cents",
        claim_id,
    )
    if claim is None:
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
