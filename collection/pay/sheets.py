"""Payout sheets for invited workers, whom the researcher pays by hand."""

from decimal import Decimal
from pathlib import Path

from useevents.collection.store.payouts import (
    Payout,
    add_payout,
    mark_confirmed,
    move_payout,
    payout_lines,
    payouts,
)
from useevents.collection.store.workers import worker_by_id
from useevents.collection.study.folder import Study
from useevents.converters.spreadsheets import write_sheet
from useevents.errors import UserError


def payout_by_id(study: Study, number: int) -> Payout:
    payout = next((one for one in payouts(study) if one.id == number), None)
    if payout is None:
        raise UserError(f"There is no sheet {number}. 'useevents pay report' lists the sheets.")
    return payout


def new_payout(study: Study) -> Payout:
    """Put everything that invited workers are owed on a new sheet. This is on disk before any file is."""
    with study.transaction():
        number = add_payout(study)
        if not payout_lines(study, number):
            raise UserError("No invited worker is owed anything new. Work is owed once it has been reviewed.")
        move_payout(study, number, "sending")
    return payout_by_id(study, number)


def write_payout(study: Study, payout: Payout, path: Path) -> None:
    """A sheet goes to whoever pays, so it never shows the pseudonym under which the work is published."""
    rows = []
    for worker_id, items, bonus, cents in payout_lines(study, payout.id):
        worker, reference = worker_by_id(study, worker_id), f"{study.id}-{payout.id}-{worker_id}"
        name = "(erased)" if worker.is_erased else worker.name
        rows.append([reference, name, _amount(cents), study.settings.budget.currency, items, _amount(bonus)])
    write_sheet(path, ["reference", "name", "amount", "currency", "items", "of which bonus"], rows)


def confirm_payout(study: Study, number: int) -> Payout:
    with study.transaction():
        payout = payout_by_id(study, number)
        if not payout.confirmed:
            mark_confirmed(study, number)
            move_payout(study, number, "paid")
    return payout


def _amount(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)
