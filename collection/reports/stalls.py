"""Work that waits, and that nobody who has come to the study may take."""

from collections import Counter
from collections.abc import Iterator

from useevents.collection.reports.need import Need
from useevents.collection.stages.registry import stages_of
from useevents.collection.store.applicants import applicants_for
from useevents.collection.store.listings import current_listing, listings
from useevents.collection.store.workers import Worker, all_workers
from useevents.collection.study.folder import Study
from useevents.collection.study.prolific_settings import PROLIFIC_ID
from useevents.collection.workflow.admission import barriers, is_shut_out
from useevents.collection.workflow.stage import Stage

_WORKERS = ("/dashboard/workers", "See the workers")
_WHY = {
    "own_work": "wrote, grounded or skipped all of it already",
    "not_allowlisted": "not on the allowlist",
    "failed_quiz": "failed the quiz",
    "cap_reached": "at the cap for one person",
    "not_come": "invited, but yet to come",
}
_FIXES = {
    "not_allowlisted": "workers allow STUDY NAME",
    "failed_quiz": "workers reset-quiz STUDY NAME",
    "cap_reached": "configure STUDY {stage}.max_per_worker=N",
}


def stalls(study: Study, left: dict[str, int]) -> Iterator[Need]:
    """`left` is the work that each stage has to hand out."""
    workers = {worker.id: worker for worker in all_workers(study) if not is_shut_out(worker.standing)}
    if any(left.values()) and not workers and not listings(study):
        message = "Nobody has joined yet. Make a link for each worker, or publish on Prolific."
        yield Need("no_workers", message, "useevents invite STUDY NAME", stalls=True)
        return
    for name, count in left.items():
        if not count:
            continue
        waits = f"{count:,} {name}{' waits' if count == 1 else 's wait'}"
        if study.settings.stages[name].access == "closed":
            command = f"useevents configure STUDY {name}.access=open"
            yield Need("closed", f"{waits}, and that stage is closed.", command, _WORKERS, stalls=True)
        elif (causes := _why_nobody(study, stages_of(study)[name], workers)) is not None:
            people = "; ".join(f"{n:,} {_WHY[cause]}" for cause, n in causes.most_common())
            fixes = (_FIXES[cause] for cause, _ in causes.most_common() if cause in _FIXES)
            fix = next(fixes, _way_to_recruit(study, name))
            message = f"{waits}, and no present worker may take {'it' if count == 1 else 'them'}"
            message += f" ({people})." if people else "."
            yield Need("no_worker", message, f"useevents {fix.format(stage=name)}", _WORKERS, stalls=True)


def _way_to_recruit(study: Study, stage: str) -> str:
    if current_listing(study, stage):
        return _FIXES["not_allowlisted"]
    return "prolific publish STUDY {stage}" if listings(study) else "invite STUDY NAME"


def _why_nobody(study: Study, stage: Stage, workers: dict[int, Worker]) -> Counter[str] | None:
    """How many people each cause keeps away, or None if someone may work."""
    listing, settings = current_listing(study, stage.name), study.settings.stages[stage.name]
    if listing and not listing.allowlist:
        return None
    causes, left = Counter[str](), stage.work_left_by_worker()
    for applicant in applicants_for(study, stage.name):
        worker = workers.get(applicant.worker_id)
        if not worker or not (worker.link_nonce or (listing and PROLIFIC_ID.fullmatch(worker.folded_name))):
            continue
        if barrier := next(barriers(applicant, settings), None):
            causes[barrier.cause] += 1
        elif left.get(worker.id) == 0:
            causes["own_work"] += 1
        elif worker.link_nonce and worker.consented_at is None:
            causes["not_come"] += 1
        else:
            return None
    return causes
