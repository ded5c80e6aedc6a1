"""Invited workers: one signed, revocable link each."""

import secrets

from useevents.collection.providers.recruiter import Recruiter
from useevents.collection.providers.terms import (
    FINISHING_FOR_NOW,
    PAID_BY_RESEARCHER,
    item_terms,
    submitted_note,
)
from useevents.collection.store.accounts import submitted_count
from useevents.collection.store.workers import Worker, save_link_nonce, worker_by_id
from useevents.collection.workflow import refusal
from useevents.collection.workflow.claims import Visit, release_claims_of
from useevents.collection.workflow.workers import ensure_worker
from useevents.errors import UserError


class Invites(Recruiter):
    name = "invite"
    how_pay_arrives = PAID_BY_RESEARCHER
    if_finished = FINISHING_FOR_NOW

    def invite(self, name: str) -> str:
        """The path of this person's link. It stays the same until it is revoked."""
        with self.study.transaction():
            worker = ensure_worker(self.study, name)
            nonce = worker.link_nonce or secrets.token_hex(6)
            save_link_nonce(self.study, worker.id, nonce)
        return self.path_for(worker.id, nonce)

    def revoke(self, worker: Worker) -> None:
        with self.study.transaction():
            save_link_nonce(self.study, worker.id, None)
            release_claims_of(self.study, worker.id)

    def visit(self, *facts: int | str) -> Visit:
        worker_id, nonce = facts
        try:
            worker = worker_by_id(self.study, int(worker_id))
        except UserError:
            # The link was made after the backup that is being served.
            raise refusal.revoked_link() from None
        if worker.link_nonce != nonce:
            raise refusal.revoked_link()
        # Imported here because the stages are slow to load, and making a link does without them.
        from useevents.collection.stages.registry import STAGE_CLASSES

        return Visit(worker, self.name, tuple(stage.name for stage in STAGE_CLASSES))

    def terms(self, visit: Visit) -> list[str]:
        return item_terms(self.study, self.rewards(visit))

    def progress(self, visit: Visit, *, at_work: bool) -> str:
        return submitted_note(submitted_count(self.study, visit.worker.id))
