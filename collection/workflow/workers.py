"""Finding and enrolling people by the names that a researcher types."""

import difflib
import hmac
import secrets

from useevents.collection.store.barred import add_barred, barred_worker_id
from useevents.collection.store.workers import Worker, add_worker, all_workers, worker_by_id, worker_called
from useevents.collection.study.folder import Study
from useevents.collection.study.prolific_settings import PROLIFIC_ID
from useevents.errors import UserError
from useevents.events import MAX_NAME, one_line


def find_worker(study: Study, name: str) -> Worker:
    """The worker with this name, in any letter case, or with this pseudonym."""
    if worker := worker_called(study, one_line(name).casefold()):
        return worker
    close = difflib.get_close_matches(name, [worker.name for worker in all_workers(study)], n=1)
    fix = f"Did you mean '{close[0]}'?" if close else "'useevents workers list' shows the names."
    raise UserError(f"There is no worker called '{name}'. {fix}")


def name_of(study: Study, text: str) -> str:
    """Of the worker whose pseudonym this is. Any other text is left as it is."""
    worker = worker_called(study, text)
    return worker.name if worker and worker.pseudonym == text else text


def pseudonym_of(study: Study, text: str) -> str:
    """Of the worker whose name this is. Any other text is left as it is."""
    worker = worker_called(study, one_line(text).casefold())
    return worker.pseudonym if worker else text


def ensure_worker(study: Study, name: str) -> Worker:
    name = one_line(name)
    if not 0 < len(name) <= MAX_NAME:
        raise UserError(f"A worker's name must have 1 to {MAX_NAME} characters, and '{name[:40]}' does not.")
    with study.transaction():
        # The pseudonym is random, not a hash of the name, so it cannot be traced once the name is erased.
        return known_worker(study, name) or add_worker(study, name, f"w-{secrets.token_hex(6)}")


def known_worker(study: Study, name: str) -> Worker | None:
    """Someone who was shut out is still known after their name is erased, so they cannot start afresh."""
    if worker := worker_called(study, name.casefold()):
        return worker
    worker_id = barred_worker_id(study, _digest(study, name))
    return worker_by_id(study, worker_id) if worker_id else None


def keep_barred(study: Study, worker: Worker, name: str) -> None:
    """Only for a Prolific id, which is too long to find by guessing. A person's name is not."""
    if PROLIFIC_ID.fullmatch(name):
        add_barred(study, _digest(study, name), worker.id)


def _digest(study: Study, name: str) -> bytes:
    return hmac.digest(study.secret.encode(), f"barred {name.casefold()}".encode(), "sha256")
