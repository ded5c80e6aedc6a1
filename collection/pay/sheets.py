"""Payout sheets for invited workers, whom the researcher pays by hand."""

import time
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from useevents.collection.study import Study
from useevents.converters.tables import write_sheet
from useevents.errors import UserError

_ON_SHEET = "SELECT entry_id FROM payout_entries WHERE payout_id = ?"


@dataclass(frozen=True)
class Payout:
    id: int
    people: int
    cents: int
    confirmed: bool


def payouts(study: Study) -> list[Payout]:
    rows = study.rows(
        "SELECT p.id, count(DISTINCT e.worker_id), sum(e.cents), p.confirmed_at FROM payouts p "
        "JOIN payout_entries x ON x.payout_id = p.id JOIN ledger e ON e.id = x.entry_id GROUP BY p.id"
    )
    return [Payout(number, people, cents, at is not None) for number, people, cents, at in rows]


def payout_by_id(study: Study, number: int) -> Payout:
    payout = next((one for one in payouts(study) if one.id == number), None)
    if payout is None:
        raise UserError(f"There is no sheet {number}. 'useevents pay report' lists the sheets.")
    return payout


def new_payout(study: Study) -> Payout:
    """Put everything that invited workers are owed on a new sheet. This is on disk before any file is."""
    with study.transaction():
        number = study.insert("payouts", at=time.time())
        study.execute(
            "INSERT INTO payout_entries SELECT id, ? FROM ledger WHERE state = 'owed' "
            "AND kind IN ('reward', 'bonus') AND key NOT IN (SELECT key FROM sitting_bonuses)",
            number,
        )
        if not study.row(_ON_SHEET, number):
            raise UserError("No invited worker is owed anything new. Work is owed once it has been reviewed.")
        study.execute(
            f"UPDATE ledger SET state = 'sending', at = ? WHERE id IN ({_ON_SHEET})", time.time(), number
        )
    return payout_by_id(study, number)


def write_payout(study: Study, payout: Payout, path: Path) -> None:
    rows = study.rows(
        "SELECT w.name, w.pseudonym, sum(e.kind = 'reward'), sum(e.cents * (e.kind = 'bonus')), sum(e.cents) "
        f"FROM ledger e JOIN workers w ON w.id = e.worker_id WHERE e.id IN ({_ON_SHEET}) "
        "GROUP BY w.id ORDER BY w.folded_name",
        payout.id,
    )
    currency = study.settings.budget.currency
    write_sheet(
        path,
        ["reference", "name", "amount", "currency", "items", "of which bonus"],
        (
            [f"{study.id}-{payout.id}-{pseudonym}", name, _amount(cents), currency, items, _amount(bonus)]
            for name, pseudonym, items, bonus, cents in rows
        ),
    )


def confirm_payout(study: Study, number: int) -> Payout:
    with study.transaction():
        payout, now = payout_by_id(study, number), time.time()
        if not payout.confirmed:
            study.execute("UPDATE payouts SET confirmed_at = ? WHERE id = ?", now, number)
            study.execute(f"UPDATE ledger SET state = 'paid', at = ? WHERE id IN ({_ON_SHEET})", now, number)
    return payout


def _amount(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)
