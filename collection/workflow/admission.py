"""Who may work in a stage. New work, late work and a provider's own lists all ask here."""

from collections.abc import Collection, Iterator

from useevents.collection.store.applicants import Applicant, applicant_for
from useevents.collection.store.workers import Standing, Worker
from useevents.collection.study.folder import Study
from useevents.collection.study.sections import StageSettings
from useevents.collection.workflow import refusal
from useevents.collection.workflow.quizzes import quiz_result_of
from useevents.collection.workflow.refusal import Refusal


def is_shut_out(standing: Standing) -> bool:
    return standing in ("blocked", "withdrawn")


def barriers(applicant: Applicant, settings: StageSettings, items: int = 1) -> Iterator[Refusal]:
    """Everything that keeps this worker from doing `items` more, however much work there is."""
    if is_shut_out(applicant.standing):
        yield refusal.blocked()
    if settings.access == "closed":
        yield refusal.closed()
    if settings.access == "allowlist" and applicant.standing != "allowed":
        yield refusal.not_allowlisted()
    if settings.quiz and quiz_result_of(applicant) is False:
        yield refusal.failed_quiz()
    if applicant.submitted + min(items, settings.max_per_worker) > settings.max_per_worker:
        yield refusal.cap_reached(settings.max_per_worker)


def require_admission(study: Study, worker_id: int, stage: str, waived: Collection[str] = ()) -> Applicant:
    """Raise the first barrier whose cause is not `waived`."""
    applicant = applicant_for(study, stage, worker_id)
    for barrier in barriers(applicant, study.settings.stages[stage]):
        if barrier.cause not in waived:
            raise barrier
    return applicant


def require_good_standing(worker: Worker) -> None:
    if is_shut_out(worker.standing):
        raise refusal.blocked()
