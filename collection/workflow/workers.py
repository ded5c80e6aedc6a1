"""Finding and enrolling people by the names that a researcher types."""

import difflib
import secrets

from useevents.collection.store.workers import Worker, add_worker, all_workers, worker_called
from useevents.collection.study.folder import Study
from useevents.errors import UserError
from useevents.events import MAX_NAME, one_line


def find_worker(study: Study, name: str) -> Worker:
    """The worker with this name, in any letter case, or with this pseudonym."""
    if worker := worker_called(study, one_line(name).casefold()):
        return worker
    close = difflib.get_close_matches(name, [worker.name for worker in all_workers(study)], n=1)
    fix = f"Did you mean '{close[0]}'?" if close else "'useevents workers list' shows the names."
    raise UserError(f"There is no worker called '{name}'. {fix}")


def ensure_worker(study: Study, name: str) -> Worker:
    name = one_line(name)
    if not 0 < len(name) <= MAX_NAME:
        raise UserError(f"A worker's name must have 1 to {MAX_NAME} characters, and '{name[:40]}' does not.")
    with study.transaction():
        # The pseudonym is random, not a hash of the name, so it cannot be traced once the name is erased.
        return worker_called(study, name.casefold()) or add_worker(study, name, f"w-{secrets.token_hex(6)}")
