"""Mephisto's own database, inside the study folder. All of it can be rebuilt from study.db."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import TracebackType
from typing import Any, Literal, Self

from mephisto.abstractions.databases.local_database import StringIDRow
from mephisto.abstractions.databases.local_singleton_database import MephistoSingletonDB
from mephisto.data_model.agent import Agent
from mephisto.data_model.assignment import Assignment, InitializationData
from mephisto.data_model.unit import Unit
from mephisto.data_model.worker import Worker

from useevents.collection.study.folder import Study

MEPHISTO_FOLDER = "mephisto"


class _Connection(sqlite3.Connection):
    """Mephisto commits each statement, by a `with` block. In a batch these wait for its end."""

    is_batching = False

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None, /
    ) -> Literal[False]:
        return False if self.is_batching else super().__exit__(kind, error, trace)


class BlankAssignment(Assignment):
    """Its data is only its stage's name, so it needs no folder and file of its own."""

    def get_assignment_data(self) -> InitializationData:
        return InitializationData({"stage": self.get_task().task_name}, [{}])


class StudyMephistoDB(MephistoSingletonDB):
    """Adds which claim each agent worked on, so that results are read from study.db and not kept twice."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.open_units: dict[str, list[Unit]] = {}
        """The window of each live run. Every arrival scans a run's units, so finished ones are left out."""
        self._workers_by_name: dict[str, Worker] = {}
        path = study.folder / MEPHISTO_FOLDER / "database.db"
        path.parent.mkdir(exist_ok=True)
        self._connection = sqlite3.connect(path, check_same_thread=False, timeout=30, factory=_Connection)
        self._connection.row_factory = StringIDRow
        # A power cut may lose the last commits, which are redone from study.db, but cannot corrupt the file.
        self._connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS agent_claims (agent INTEGER PRIMARY KEY, claim INTEGER NOT NULL);"
            "CREATE INDEX IF NOT EXISTS agents_by_claim ON agent_claims (claim)"
        )
        MephistoSingletonDB.__init__(self, str(path))

    def _get_connection(self) -> sqlite3.Connection:
        """One connection for all threads, which Mephisto's own lock already takes in turn."""
        return self._connection

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.shutdown()

    def shutdown(self) -> None:
        with self.table_access_condition:
            self._connection.close()

    @contextmanager
    def batch(self) -> Iterator[None]:
        """All or nothing, in one commit. Never await inside one."""
        with self.table_access_condition:
            try:
                with self._connection:
                    self._connection.is_batching = True
                    try:
                        yield
                    finally:
                        self._connection.is_batching = False
            except BaseException:
                # Their rows may be gone, and their ids will then be given out again.
                for kind in (Agent, Unit, Assignment, Worker):
                    self._singleton_cache[kind].clear()
                self._workers_by_name.clear()
                raise

    def optimized_load(self, target_cls: type, db_id: str, row: Mapping[str, Any] | None = None) -> Any:
        if target_cls is Assignment:
            return BlankAssignment.get(self, db_id, row)
        return super().optimized_load(target_cls, db_id, row)

    def find_workers(self, worker_name: str | None = None, provider_type: str | None = None) -> list[Worker]:
        """Every arrival asks for one by name. A worker is never renamed or deleted."""
        if provider_type is None and (known := self._workers_by_name.get(worker_name or "")):
            return [known]
        workers: list[Worker] = super().find_workers(worker_name, provider_type)
        self._workers_by_name |= {worker.worker_name: worker for worker in workers}
        return workers

    def find_units(self, *arguments: Any, **filters: Any) -> list[Unit]:
        if not arguments and filters.keys() == {"task_run_id"} and filters["task_run_id"] in self.open_units:
            return list(self.open_units[filters["task_run_id"]])
        units: list[Unit] = super().find_units(*arguments, **filters)
        return units

    def copy_qualification(self, qualification_id: str, worker_id: str, value: int | None) -> None:
        """Record what study.db says. None is for a qualification that is not held."""
        granted = self.check_granted_qualifications(qualification_id, worker_id)
        if value == (granted[0].value if granted else None):
            return
        if value is None:
            super().revoke_qualification(qualification_id, worker_id)
        else:
            super().grant_qualification(qualification_id, worker_id, value)

    def bind(self, agent: Agent, claim_id: int) -> None:
        self._run("INSERT INTO agent_claims VALUES (?, ?)", int(agent.db_id), claim_id)

    def claim_of(self, agent: Agent) -> int | None:
        rows = self._run("SELECT claim FROM agent_claims WHERE agent = ?", int(agent.db_id))
        return rows[0]["claim"] if rows else None

    def agent_of(self, claim_id: int) -> Agent | None:
        """The agent that holds or submitted a claim."""
        rows = self._run(
            "SELECT agent_id FROM agent_claims JOIN agents ON agent_id = agent "
            "WHERE claim = ? AND status != 'expired'",
            claim_id,
        )
        return Agent.get(self, rows[0]["agent_id"]) if rows else None

    def statuses_by_claim(self) -> dict[int, str]:
        sql = (
            "SELECT claim, status FROM agent_claims JOIN agents ON agent_id = agent WHERE status != 'expired'"
        )
        return {row["claim"]: row["status"] for row in self._run(sql)}

    def expire_unfinished(self) -> None:
        """Mephisto cannot resume a run, so what an earlier one left open is closed."""
        self._run("UPDATE agents SET status = 'expired' WHERE status IN ('none', 'accepted', 'in task')")
        self._run(
            "UPDATE units SET status = 'expired' WHERE status IN ('created', 'launched', 'assigned') "
            "AND (agent_id IS NULL "
            "OR (SELECT status FROM agents a WHERE a.agent_id = units.agent_id) = 'expired')"
        )
        self._run("UPDATE task_runs SET is_completed = 1")

    def forget(self, agent: Agent) -> None:
        """Drop finished work from the cache, which would otherwise grow for as long as the study runs."""
        self._singleton_cache[Agent].pop(agent.db_id, None)
        self._singleton_cache[Unit].pop(agent.unit_id, None)
        self._singleton_cache[Assignment].pop(agent.assignment_id, None)

    def _run(self, sql: str, *parameters: object) -> list[sqlite3.Row]:
        with self.table_access_condition, self._connection:
            return self._connection.execute(sql, parameters).fetchall()
