"""Passing and failing the quiz that comes before each stage."""

from useevents.collection.store.applicants import Applicant, add_quiz_try, applicant_for
from useevents.collection.store.workers import Worker
from useevents.collection.study.folder import Study
from useevents.collection.study.texts import quiz_for

QUIZ_TRIES = 2


def quiz_result_of(applicant: Applicant) -> bool | None:
    """Passed, failed for good, or None while a try is left."""
    return True if applicant.quiz_passed else False if applicant.quiz_tries >= QUIZ_TRIES else None


def quiz_result(study: Study, worker: Worker, stage: str) -> bool | None:
    return quiz_result_of(applicant_for(study, stage, worker.id))


def is_all_right(stage: str, answers: list[int]) -> bool:
    return answers == [question.answer for question in quiz_for(stage).questions]


def record_quiz_try(study: Study, worker: Worker, stage: str, number: int, answers: list[int]) -> None:
    """`number` is the try that the page was shown for, so that a form sent twice does not use up both."""
    with study.transaction():
        applicant = applicant_for(study, stage, worker.id)
        if quiz_result_of(applicant) is None and number == applicant.quiz_tries + 1:
            add_quiz_try(study, worker, stage, number, answers, is_all_right(stage, answers))
