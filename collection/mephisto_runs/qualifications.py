"""The allowlist, the blocklist and quiz results as Mephisto qualifications."""

from typing import Any

from mephisto.data_model.qualification import QUAL_EXISTS, QUAL_NOT_EXIST
from mephisto.data_model.worker import Worker as MephistoWorker
from mephisto.operations.registry import get_crowd_provider_from_type
from mephisto.utils.qualifications import find_or_create_qualification, make_qualification_dict

from useevents.collection.mephisto_runs.database import StudyMephistoDB
from useevents.collection.providers.invites import Invites
from useevents.collection.store.workers import Standing, Worker, standings_by_worker, worker_by_id
from useevents.collection.study.sections import Access
from useevents.collection.workflow.admission import is_shut_out
from useevents.collection.workflow.quizzes import quiz_result

ALLOWED = "useevents-allowed"
BLOCKED = "useevents-blocked"


def quiz_qualification(stage: str) -> str:
    return f"useevents-{stage}-quiz"


def requirements(access: Access) -> list[dict[str, Any]]:
    allowlist = [] if access == "open" else [make_qualification_dict(ALLOWED, QUAL_EXISTS, None)]
    return [make_qualification_dict(BLOCKED, QUAL_NOT_EXIST, None), *allowlist]


class Qualifications:
    def __init__(self, db: StudyMephistoDB) -> None:
        self._db = db
        # Mephisto skips a qualification that was never created, which would admit everyone.
        self._ids = {name: find_or_create_qualification(db, name) for name in (ALLOWED, BLOCKED)}
        self._standings: dict[int, Standing] = {}

    def mephisto_worker(self, worker: Worker, provider: str = Invites.name) -> MephistoWorker:
        """The worker in Mephisto, with their standing brought up to date."""
        known = self._db.find_workers(worker_name=worker.pseudonym)
        worker_class = get_crowd_provider_from_type(provider).WorkerClass
        found: MephistoWorker = known[0] if known else worker_class.new(self._db, worker.pseudonym)
        if self._standings.get(worker.id) != worker.standing:
            held = {ALLOWED: worker.standing == "allowed", BLOCKED: is_shut_out(worker.standing)}
            for name, qualification_id in self._ids.items():
                change = self._db.grant_qualification if held[name] else self._db.revoke_qualification
                change(qualification_id, found.db_id)
            self._standings[worker.id] = worker.standing
        return found

    def outdated_workers(self) -> list[Worker]:
        """Those whose standing has changed since Mephisto was last told."""
        standings = standings_by_worker(self._db.study)
        return [
            worker_by_id(self._db.study, worker_id)
            for worker_id, now in standings.items()
            if self._standings.get(worker_id) != now
        ]

    def restore_quiz(self, worker: Worker, mephisto_worker: MephistoWorker, stage: str) -> None:
        """Grant a pass that study.db has and Mephisto has lost."""
        name = quiz_qualification(stage)
        if quiz_result(self._db.study, worker, stage) and not mephisto_worker.is_qualified(name):
            mephisto_worker.grant_qualification(name)
