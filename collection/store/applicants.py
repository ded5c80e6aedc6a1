"""Each worker's record in one stage: their tries at its quiz, and how much of it they have done."""

import json
import time
from dataclasses import dataclass

from useevents.collection.store.database import Database
from useevents.collection.store.workers import Standing, Worker

# Without the +, SQLite compiles it again for each stage given, in case a partial index then fits.
_APPLICANTS = """
SELECT w.id AS worker_id, w.folded_name, w.standing, count(q.number) AS quiz_tries,
    coalesce(max(q.passed), 0) AS quiz_passed,
    (SELECT count(*) FROM submissions WHERE worker_id = w.id AND stage = +?1) AS submitted
FROM workers w LEFT JOIN quiz_tries q ON q.worker_id = w.id AND q.stage = ?1
"""


@dataclass(frozen=True)
class Applicant:
    worker_id: int
    folded_name: str
    standing: Standing
    quiz_tries: int
    quiz_passed: bool
    submitted: int


def applicant_for(db: Database, stage: str, worker_id: int) -> Applicant:
    return db.records(Applicant, f"{_APPLICANTS} WHERE w.id = ?2 GROUP BY w.id", stage, worker_id)[0]


def applicants_for(db: Database, stage: str) -> list[Applicant]:
    return db.records(Applicant, f"{_APPLICANTS} GROUP BY w.id", stage)


def quiz_tries(db: Database, worker: Worker, stage: str) -> list[list[int]]:
    """The answers given in each try so far."""
    sql = "SELECT answers FROM quiz_tries WHERE worker_id = ? AND stage = ? ORDER BY number"
    return [json.loads(answers) for answers in db.column(sql, worker.id, stage)]


def add_quiz_try(
    db: Database, worker: Worker, stage: str, number: int, answers: list[int], passed: bool, edition: str
) -> None:
    db.insert(
        "quiz_tries",
        worker_id=worker.id,
        stage=stage,
        number=number,
        answers=json.dumps(answers),
        edition=edition,
        passed=passed,
        at=time.time(),
    )


def delete_quiz_tries(db: Database, worker_id: int, stage: str) -> None:
    db.execute("DELETE FROM quiz_tries WHERE worker_id = ? AND stage = ?", worker_id, stage)
