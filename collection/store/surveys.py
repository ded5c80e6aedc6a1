"""The survey's answers, which are about people and so never go with their work."""

from typing import NamedTuple

from useevents.collection.store.database import Database


class SurveyAnswer(NamedTuple):
    pseudonym: str
    question: str
    text: str
    is_free_text: bool


def was_surveyed(db: Database, worker_id: int) -> bool:
    return db.exists("SELECT 1 FROM surveyed WHERE worker_id = ?", worker_id)


def mark_surveyed(db: Database, worker_id: int) -> None:
    db.insert("surveyed", worker_id=worker_id)


def add_survey_answer(db: Database, worker_id: int, question: str, text: str, is_free_text: bool) -> None:
    db.insert("survey_answers", worker_id=worker_id, question=question, text=text, is_free_text=is_free_text)


def forget_survey_answers(db: Database, worker_id: int) -> None:
    db.execute("DELETE FROM survey_answers WHERE worker_id = ?", worker_id)


def survey_answers(db: Database) -> list[SurveyAnswer]:
    """Not in the order of answering, which would tell who gave which."""
    return db.records(
        SurveyAnswer,
        "SELECT w.pseudonym, a.question, a.text, a.is_free_text FROM survey_answers a "
        "JOIN workers w ON w.id = a.worker_id ORDER BY a.question, length(a.text), a.text",
    )
