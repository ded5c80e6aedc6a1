"""Mephisto's database as a researcher's script sees it: every change goes through the workflow."""

import math
from collections.abc import Iterable
from typing import Literal

from mephisto.data_model.agent import Agent

from useevents.collection.mephisto_runs.database import StudyMephistoDB
from useevents.collection.mephisto_runs.qualifications import ALLOWED, BLOCKED, Qualifications
from useevents.collection.mephisto_runs.statuses import AGENT_STATUSES, settle_agent, stale_claims
from useevents.collection.store.changes import claims_changed_since, present_moment
from useevents.collection.store.submissions import Submission, Verdict, submission_of_claim
from useevents.collection.store.worker_notes import add_worker_note
from useevents.collection.store.workers import Worker
from useevents.collection.study.folder import Study
from useevents.collection.workflow.allowlist import set_standing
from useevents.collection.workflow.bonuses import grant_bonus
from useevents.collection.workflow.budget import money
from useevents.collection.workflow.reviews import decide
from useevents.collection.workflow.workers import find_worker
from useevents.errors import UserError


class ReviewingDB(StudyMephistoDB):
    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self._qualifications = Qualifications(self)
        self._settling = False
        self._seen = present_moment(study)
        self._follow_study(stale_claims(self))

    def review(self, agent: Agent, verdict: Verdict, reason: str = "") -> None:
        with self.study.transaction():
            submission = self._submission_of(agent)
            if submission is None:
                raise UserError(f"{agent} submitted nothing, so there is nothing to review.")
            if submission.verdict != verdict:
                decide(self.study, [submission.id], verdict, reason)
        self._settle(agent, verdict)

    def worker_in_study(self, worker_id: str) -> Worker:
        return find_worker(self.study, self.get_worker(worker_id)["worker_name"])

    def set_listed(
        self, worker_id: str, listed_as: Literal["allowed", "blocked"], *, listed: bool, reason: str = ""
    ) -> None:
        """Put a worker on the allowlist or the blocklist, or take them off it."""
        with self.study.transaction():
            worker = self.worker_in_study(worker_id)
            if listed and (listed_as, worker.standing) == ("allowed", "blocked"):
                raise UserError(f"{worker.name} is blocked. Unblock them before allowing them.")
            if listed or worker.standing in (listed_as, "withdrawn"):
                set_standing(self.study, [worker], listed_as if listed else "new")
                add_worker_note(self.study, worker.id, listed_as if listed else "reset", reason)
        # Allowing someone approves their waiting work.
        seen, self._seen = self._seen, present_moment(self.study)
        self._follow_study(claims_changed_since(self.study, seen))

    def bonus(self, worker_id: str, amount: float, reason: str) -> None:
        if not math.isfinite(amount) or amount < 0.01 or abs(amount * 100 - round(amount * 100)) > 1e-6:
            raise UserError(f"A bonus is a whole number of cents, such as 1.25, and {amount} is not.")
        with self.study.transaction():
            worker, cents = self.worker_in_study(worker_id), round(amount * 100)
            grant_bonus(self.study, worker.id, cents)
            add_worker_note(self.study, worker.id, f"bonus of {money(self.study, cents)}", reason)

    def grant_qualification(self, qualification_id: str, worker_id: str, value: int = 1) -> None:
        self.set_listed(worker_id, self._list_of(qualification_id), listed=bool(value))

    def revoke_qualification(self, qualification_id: str, worker_id: str) -> None:
        self.set_listed(worker_id, self._list_of(qualification_id), listed=False)

    def update_agent(self, agent_id: str, status: str | None = None) -> None:
        if not self._settling:
            raise UserError("A status follows the review. Use approve_work, soft_reject_work or reject_work.")
        super().update_agent(agent_id, status)

    def _settle(self, agent: Agent, verdict: str) -> None:
        self._settling = True
        try:
            settle_agent(agent, verdict)
        finally:
            self._settling = False

    def _submission_of(self, agent: Agent) -> Submission | None:
        claim_id = self.claim_of(agent)
        # Work that came late belongs to a later agent than the one whose time ran out.
        if claim_id is None or agent.db_status == AGENT_STATUSES[None]:
            return None
        return submission_of_claim(self.study, claim_id)

    def _list_of(self, qualification_id: str) -> Literal["allowed", "blocked"]:
        name = self.get_qualification(qualification_id)["qualification_name"]
        if name not in (ALLOWED, BLOCKED):
            raise UserError(f"Changing '{name}' would do nothing in the study. Use {ALLOWED} or {BLOCKED}.")
        return "allowed" if name == ALLOWED else "blocked"

    def _follow_study(self, claim_ids: Iterable[int]) -> None:
        """What Mephisto has not heard of at all is left for `serve`, whose runs it needs."""
        for worker in self._qualifications.outdated_workers():
            if self.find_workers(worker_name=worker.pseudonym):
                self._qualifications.mephisto_worker(worker)
        for claim_id in claim_ids:
            if (agent := self.agent_of(claim_id)) and (submission := self._submission_of(agent)):
                self._settle(agent, submission.verdict)
