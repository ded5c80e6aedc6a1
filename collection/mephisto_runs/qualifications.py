"""The allowlist, the blocklist and quiz results, copied to Mephisto's qualifications.

They admit nobody: that is decided in the workflow, before Mephisto is asked.
"""

from mephisto.data_model.worker import Worker as MephistoWorker
from mephisto.operations.registry import get_crowd_provider_from_type
from mephisto.utils.qualifications import find_or_create_qualification

from useevents.collection.mephisto_runs.database import StudyMephistoDB
from useevents.collection.providers.invites import Invites
from useevents.collection.store.workers import Standing, Worker, standings_by_worker, worker_by_id
from useevents.collection.workflow.admission import is_shut_out
from useevents.collection.workflow.claims import Visit

ALLOWED = "useevents-allowed"
BLOCKED = "useevents-blocked"


def quiz_qualification(stage: str) -> str:
    return f"useevents-{stage}-quiz"


class Qualifications:
    def __init__(self, db: StudyMephistoDB) -> None:
        self._db = db
        self._ids = {
            name: find_or_create_qualification(db, name)
            for name in (ALLOWED, BLOCKED, *map(quiz_qualification, db.study.settings.stages))
        }
        self._standings: dict[int, Standing] = {}
        self._passed: set[tuple[int, str]] = set()

    def mephisto_worker(self, worker: Worker, provider: str = Invites.name) -> MephistoWorker:
        """The worker in Mephisto, with their standing brought up to date."""
        known = self._db.find_workers(worker_name=worker.pseudonym)
        worker_class = get_crowd_provider_from_type(provider).WorkerClass
        found: MephistoWorker = known[0] if known else worker_class.new(self._db, worker.pseudonym)
        if self._standings.get(worker.id) != worker.standing:
            self._copy(ALLOWED, found, 1 if worker.standing == "allowed" else None)
            self._copy(BLOCKED, found, 1 if is_shut_out(worker.standing) else None)
            self._standings[worker.id] = worker.standing
        return found

    def outdated_workers(self) -> list[Worker]:
        """Those whose standing has changed since Mephisto was last told."""
        return [
            worker_by_id(self._db.study, worker_id)
            for worker_id, now in standings_by_worker(self._db.study).items()
            if self._standings.get(worker_id) != now
        ]

    def arriving(self, visit: Visit, stage: str, passed: bool | None) -> MephistoWorker:
        """The visitor in Mephisto, with the result of this stage's quiz brought up to date too."""
        found = self.mephisto_worker(visit.worker, visit.provider)
        # Mephisto's onboarding changes the result too, but only after an arrival without a pass.
        quiz = visit.worker.id, stage
        if not (passed and quiz in self._passed):
            self._copy(quiz_qualification(stage), found, None if passed is None else int(passed))
            (self._passed.add if passed else self._passed.discard)(quiz)
        return found

    def _copy(self, name: str, worker: MephistoWorker, value: int | None) -> None:
        self._db.copy_qualification(self._ids[name], worker.db_id, value)
