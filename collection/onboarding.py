"""Consent, and the quiz that comes before each stage."""

import json
import time
import tomllib
from functools import cache

from useevents.collection.study import CONSENT_FILE, DATA_FOLDER, Study
from useevents.collection.workers import Worker
from useevents.events import Record
from useevents.files import read_text

QUIZ_TRIES = 2


class Question(Record):
    text: str
    choices: tuple[str, ...]
    answer: int
    explanation: str


class Quiz(Record):
    title: str
    instructions: tuple[str, ...]
    questions: tuple[Question, ...]


def consent_paragraphs(study: Study) -> list[str]:
    text = read_text(study.folder / CONSENT_FILE).replace("\r\n", "\n")
    return [paragraph for paragraph in text.split("\n\n") if paragraph.strip()]


def record_consent(study: Study, worker: Worker) -> None:
    study.execute(
        "UPDATE workers SET consented_at = coalesce(consented_at, ?) WHERE id = ?", time.time(), worker.id
    )


@cache
def quiz_for(stage: str) -> Quiz:
    return Quiz.model_validate(tomllib.loads((DATA_FOLDER / "quizzes" / f"{stage}.toml").read_text("utf-8")))


def quiz_tries(study: Study, worker: Worker, stage: str) -> list[list[int]]:
    """The answers given in each try so far."""
    sql = "SELECT answers FROM quiz_tries WHERE worker_id = ? AND stage = ? ORDER BY number"
    return [json.loads(answers) for answers in study.column(sql, worker.id, stage)]


def quiz_result(study: Study, worker: Worker, stage: str) -> bool | None:
    """Passed, failed for good, or None while a try is left."""
    passes = study.column("SELECT passed FROM quiz_tries WHERE worker_id = ? AND stage = ?", worker.id, stage)
    return True if any(passes) else False if len(passes) >= QUIZ_TRIES else None


def record_quiz_try(study: Study, worker: Worker, stage: str, number: int, answers: list[int]) -> None:
    """`number` is the try that the page was shown for, so that a form sent twice does not use up both."""
    with study.transaction():
        if quiz_result(study, worker, stage) is None and number == len(quiz_tries(study, worker, stage)) + 1:
            study.insert(
                "quiz_tries",
                worker_id=worker.id,
                stage=stage,
                number=number,
                answers=json.dumps(answers),
                passed=answers == [question.answer for question in quiz_for(stage).questions],
                at=time.time(),
            )
