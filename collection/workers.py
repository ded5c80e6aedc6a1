"""The people in a study."""

import difflib
import secrets
from dataclasses import dataclass
from typing import Literal

from useevents.collection.study import Study
from useevents.errors import UserError
from useevents.events import MAX_NAME, one_line

Standing = Literal["new", "allowed", "blocked", "withdrawn"]


@dataclass(frozen=True)
class Worker:
    id: int
    name: str
    folded_name: str
    pseudonym: str
    standing: Standing
    link_nonce: str | None
    consented_at: float | None


def worker_by_id(study: Study, worker_id: int) -> Worker:
    row = study.row("SELECT * FROM workers WHERE id = ?", worker_id)
    if row is None:
        raise UserError(f"There is no worker number {worker_id}.")
    return Worker(*row)


def all_workers(study: Study) -> list[Worker]:
    return [Worker(*row) for row in study.rows("SELECT * FROM workers ORDER BY folded_name")]


def _lookup(study: Study, name: str) -> Worker | None:
    row = study.row(
        "SELECT * FROM workers WHERE folded_name = ?1 OR pseudonym = ?1", one_line(name).casefold()
    )
    return None if row is None else Worker(*row)


def find_worker(study: Study, name: str) -> Worker:
    """The worker with this name, in any letter case, or with this pseudonym."""
    if worker := _lookup(study, name):
        return worker
    close = difflib.get_close_matches(name, study.column("SELECT name FROM workers"), n=1)
    fix = f"Did you mean '{close[0]}'?" if close else "'useevents workers list' shows the names."
    raise UserError(f"There is no worker called '{name}'. {fix}")


def ensure_worker(study: Study, name: str) -> Worker:
    name = one_line(name)
    if not 0 < len(name) <= MAX_NAME:
        raise UserError(f"A worker's name must have 1 to {MAX_NAME} characters, and '{name[:40]}' does not.")
    with study.transaction():
        if worker := _lookup(study, name):
            return worker
        # Random, not a hash of the name, so that it cannot be traced once the name is erased.
        pseudonym = f"w-{secrets.token_hex(6)}"
        return worker_by_id(
            study, study.insert("workers", name=name, folded_name=name.casefold(), pseudonym=pseudonym)
        )
