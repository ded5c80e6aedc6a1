"""Passing and failing the quiz that comes before each stage."""

from useevents.collection.store.applicants import (
    Applicant,
    add_quiz_try,
    applicant_for,
    applicants_for,
    delete_quiz_tries,
)
from useevents.collection.store.listings import ask_for_sync
from useevents.collection.store.workers import Worker
from useevents.collection.study.folder import Study
from useevents.errors import UserError

QUIZ_TRIES = 2


def quiz_result_of(applicant: Applicant) -> bool | None:
    """Passed, failed for good, or None while a try is left."""
    return True if applicant.quiz_passed else False if applicant.quiz_tries >= QUIZ_TRIES else None


def quiz_result(study: Study, worker: Worker, stage: str) -> bool | None:
    return quiz_result_of(applicant_for(study, stage, worker.id))


def record_quiz_try(study: Study, worker: Worker, stage: str, number: int, answers: list[int]) -> None:
    """`number` is the try that the page was shown for, so that a form sent twice does not use up both."""
    quiz = study.wording.instructions.quizzes[stage]
    with study.transaction():
        applicant = applicant_for(study, stage, worker.id)
        if quiz_result_of(applicant) is None and number == applicant.quiz_tries + 1:
            add_quiz_try(study, worker, stage, number, answers, quiz.is_all_right(answers), quiz.edition)


def failed_quizzes(study: Study) -> dict[int, list[str]]:
    """By worker, the stages that are closed to them for it."""
    failed: dict[int, list[str]] = {}
    for stage in (name for name, settings in study.settings.stages.items() if settings.quiz):
        for applicant in applicants_for(study, stage):
            if quiz_result_of(applicant) is False:
                failed.setdefault(applicant.worker_id, []).append(stage)
    return failed


def reset_quizzes(study: Study, workers: list[Worker]) -> int:
    """Give new tries at each quiz that these workers have failed. Returns how many quizzes that is."""
    with study.transaction():
        failed = failed_quizzes(study)
        chosen = {(worker.id, stage) for worker in workers for stage in failed.get(worker.id, [])}
        if not chosen:
            raise UserError("None of those workers has failed a quiz, so there is nothing to reset.")
        for worker_id, stage in chosen:
            delete_quiz_tries(study, worker_id, stage)
        ask_for_sync(study)
    return len(chosen)
