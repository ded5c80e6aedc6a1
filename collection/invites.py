"""Invited workers: one signed, revocable link each."""

import secrets

from useevents.collection import refusal
from useevents.collection.claims import Visit, release_claims_of
from useevents.collection.recruiter import Recruiter
from useevents.collection.stages import STAGE_CLASSES
from useevents.collection.workers import Worker, ensure_worker, worker_by_id


class Invites(Recruiter):
    name = "invite"

    def invite(self, name: str) -> str:
        """The path of this person's link. It stays the same until it is revoked."""
        with self.study.transaction():
            worker = ensure_worker(self.study, name)
            nonce = worker.link_nonce or secrets.token_hex(6)
            self.study.execute("UPDATE workers SET link_nonce = ? WHERE id = ?", nonce, worker.id)
        return self.path_for(worker.id, nonce)

    def revoke(self, worker: Worker) -> None:
        with self.study.transaction():
            self.study.execute("UPDATE workers SET link_nonce = NULL WHERE id = ?", worker.id)
            release_claims_of(self.study, worker.id)

    def visit(self, *facts: int | str) -> Visit:
        worker_id, nonce = facts
        worker = worker_by_id(self.study, int(worker_id))
        if worker.link_nonce != nonce:
            raise refusal.revoked_link()
        return Visit(worker, self.name, tuple(stage.name for stage in STAGE_CLASSES))
