"""A Mephisto provider for each way of recruiting.

They keep Mephisto's books only. Links, payments and calls to a platform go through study.db and the
recruiter, where they survive a crash, and so does whatever a researcher's script asks of them.
"""

from typing import ClassVar

from mephisto.abstractions.crowd_provider import CrowdProvider
from mephisto.abstractions.database import MephistoDB
from mephisto.data_model.agent import Agent
from mephisto.data_model.assignment import Assignment
from mephisto.data_model.constants.assignment_state import AssignmentState
from mephisto.data_model.requester import Requester
from mephisto.data_model.unit import Unit
from mephisto.data_model.worker import Worker
from mephisto.operations.registry import register_mephisto_abstraction

from useevents.collection.mephisto_runs.reviewing import ReviewingDB
from useevents.collection.providers.registry import RECRUITER_CLASSES
from useevents.collection.workflow.admission import is_shut_out
from useevents.errors import UserError


class StudyRequester(Requester):
    PROVIDER_TYPE: ClassVar[str]

    @classmethod
    def new(cls, db: MephistoDB, requester_name: str) -> Requester:
        return cls._register_requester(db, requester_name, cls.PROVIDER_TYPE)

    def is_registered(self) -> bool:
        return True


class StudyWorker(Worker):
    """Named by pseudonym, so that Mephisto's files hold no personal data."""

    PROVIDER_TYPE: ClassVar[str]

    @classmethod
    def new(cls, db: MephistoDB, worker_name: str) -> Worker:
        return cls._register_worker(db, worker_name, cls.PROVIDER_TYPE)

    def bonus_worker(self, amount: float, reason: str, unit: Unit | None = None) -> tuple[bool, str]:
        _reviewing(self).bonus(self.db_id, amount, reason)
        return True, ""

    def block_worker(
        self, reason: str, unit: Unit | None = None, requester: Requester | None = None
    ) -> tuple[bool, str]:
        _reviewing(self).set_listed(self.db_id, "blocked", listed=True, reason=reason)
        return True, ""

    def unblock_worker(self, reason: str, requester: Requester | None = None) -> bool:
        _reviewing(self).set_listed(self.db_id, "blocked", listed=False, reason=reason)
        return True

    def is_blocked(self, requester: Requester | None = None) -> bool:
        return is_shut_out(_reviewing(self).worker_in_study(self.db_id).standing)


class StudyUnit(Unit):
    PROVIDER_TYPE: ClassVar[str]

    @classmethod
    def new(cls, db: MephistoDB, assignment: Assignment, index: int, pay_amount: float) -> Unit:
        return cls._register_unit(db, assignment, index, pay_amount, cls.PROVIDER_TYPE)

    def launch(self, task_url: str) -> None:
        self.set_db_status(AssignmentState.LAUNCHED)

    def expire(self) -> float:
        self.set_db_status(AssignmentState.EXPIRED)
        return 0.0

    def is_expired(self) -> bool:
        return bool(self.db_status == AssignmentState.EXPIRED)


class StudyAgent(Agent):
    PROVIDER_TYPE: ClassVar[str]

    @classmethod
    def new(cls, db: MephistoDB, worker: Worker, unit: Unit) -> Agent:
        return cls._register_agent(db, worker, unit, cls.PROVIDER_TYPE)

    def approve_work(self) -> None:
        _reviewing(self).review(self, "approved")

    def soft_reject_work(self) -> None:
        _reviewing(self).review(self, "set_aside")

    def reject_work(self, reason: str | None) -> None:
        _reviewing(self).review(self, "rejected", reason or "")


def _reviewing(record: Agent | Worker) -> ReviewingDB:
    if not isinstance(record.db, ReviewingDB):
        raise UserError("Open the study with useevents.collection.results.data_browser to change it.")
    return record.db


class StudyProvider(CrowdProvider):
    @classmethod
    def get_wrapper_js_path(cls) -> str:
        raise NotImplementedError("The forms are rendered by the server and load no provider script.")

    def initialize_provider_datastore(self, storage_path: str) -> None:
        pass

    def setup_resources_for_task_run(self, *arguments: object) -> None:
        pass

    def cleanup_resources_from_task_run(self, *arguments: object) -> None:
        pass


def _register_provider(provider_type: str) -> None:
    def subclass(base: type, **members: object) -> type:
        name = base.__name__.replace("Study", provider_type.title())
        return type(name, (base,), {"PROVIDER_TYPE": provider_type, **members})

    provider = subclass(
        StudyProvider,
        RequesterClass=subclass(StudyRequester),
        WorkerClass=subclass(StudyWorker),
        UnitClass=subclass(StudyUnit),
        AgentClass=subclass(StudyAgent),
    )
    register_mephisto_abstraction()(provider)


for _recruiter in RECRUITER_CLASSES:
    _register_provider(_recruiter.name)
