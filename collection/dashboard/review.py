"""The review queue. The page holds the order of the work, and fetches sheets ahead of the reviewer."""

import zlib
from collections import Counter
from typing import Annotated, Any, Literal

from aiohttp import web
from pydantic import BeforeValidator, Field

from useevents.collection.dashboard.history import ShownWork, shown_work
from useevents.collection.dashboard.site import Id, Parameters, action, dashboard_page, view
from useevents.collection.store.decisions import covered_by, decision_by_id, decision_in_force, recent_reasons
from useevents.collection.store.review_queues import review_queue, reviewed_work, waiting_count, work_beside
from useevents.collection.store.submissions import ReviewState, Verdict, verdicts_on_work_of
from useevents.collection.store.workers import names_with_work, worker_by_id
from useevents.collection.study.folder import Study
from useevents.collection.workflow.redos import send_for_redo
from useevents.collection.workflow.refusal import Refusal
from useevents.collection.workflow.reviews import Reviewed, decide, decide_wholesale, describe_left, undo
from useevents.collection.workflow.workers import find_worker
from useevents.errors import UserError

QUEUE_LENGTH = 2000
SHEETS_AT_ONCE = 20
RECENT_REASONS = 12


class Filters(Parameters):
    """`submission` opens that one alone, whatever its verdict."""

    stage: str | None = None
    worker: str | None = Field(None, max_length=1000)
    show: Literal["pending", "reviewed"] | Verdict = "pending"
    submission: Id | None = None


class Sheets(Parameters):
    ids: Annotated[list[Id], BeforeValidator(lambda ids: ids.split(",")), Field(max_length=SHEETS_AT_ONCE)]


class OneWorker(Parameters):
    worker_id: Id


class Decision(Parameters):
    verdict: Verdict
    reason: str = ""

    def require_no_slip(self) -> None:
        """Text that only a stray key would have left."""
        typed = set(self.reason.casefold().replace(" ", ""))
        if typed and self.verdict == "approved":
            raise UserError("An approval takes no reason. Clear it, or choose the verdict that you meant.")
        if len(typed) == 1:
            raise UserError(f"“{self.reason.strip()[:20]}” looks like a key pressed twice. Write a reason.")


class OneDecision(Decision):
    """`seen` is the decision that the page showed in force, or 0 for none."""

    submission: Id
    seen: int = 0
    then: Literal["afresh", "on", "back"] = "afresh"


class WorkerDecision(Decision, OneWorker):
    """`latest` is the last submission that the researcher was told of, so that newer work is left alone.

    `seen` is the digest of the verdicts that were counted for them.
    """

    latest: Id
    seen: int = 0
    include_reviewed: bool = False


class Undo(Parameters):
    decision: Id


def attach_review(app: web.Application) -> None:
    app.router.add_get("/dashboard/review", view(Filters, _queue_page))
    app.router.add_get("/dashboard/review/sheets", view(Sheets, _sheets))
    app.router.add_post("/dashboard/review/decide", action(OneDecision, _decide_one))
    app.router.add_post("/dashboard/review/undo", action(Undo, _undo))
    app.router.add_get("/dashboard/review/worker/{worker_id}", view(OneWorker, _worker_totals))
    app.router.add_post("/dashboard/review/worker/{worker_id}", action(WorkerDecision, _decide_for_worker))


def _queue_page(study: Study, filters: Filters) -> str:
    try:
        queue, problem = _queue(study, filters), None
    except UserError as error:
        queue, problem = [], str(error)
    return dashboard_page(
        study,
        "review.html",
        filters=filters,
        problem=problem,
        queue=queue[:QUEUE_LENGTH],
        total=len(queue),
        batch=SHEETS_AT_ONCE,
        works=_works(study, queue[:SHEETS_AT_ONCE]),
        names=names_with_work(study),
        reasons=recent_reasons(study, RECENT_REASONS),
    )


def _queue(study: Study, filters: Filters) -> list[int]:
    if filters.submission:
        return [filters.submission]
    if filters.stage:
        study.settings.require_stage(filters.stage)
    worker_id = find_worker(study, filters.worker).id if filters.worker else None
    if filters.show == "pending":
        return review_queue(study, filters.stage, worker_id)
    return reviewed_work(
        study, None if filters.show == "reviewed" else filters.show, filters.stage, worker_id
    )


def _works(study: Study, submission_ids: list[int]) -> list[ShownWork]:
    return [shown_work(study, submission_id) for submission_id in submission_ids]


def _sheets(study: Study, asked: Sheets) -> str:
    return dashboard_page(study, "review_sheets.html", works=_works(study, asked.ids))


def _worker_totals(study: Study, asked: OneWorker) -> dict[str, Any]:
    verdicts = verdicts_on_work_of(study, asked.worker_id)
    counts = Counter(verdicts.values())
    return {
        "name": worker_by_id(study, asked.worker_id).name,
        "pending": counts["pending"],
        "reviewed": counts.total() - counts["pending"],
        "rejected": counts["rejected"],
        "latest": max(verdicts, default=1),
        "seen": _digest(verdicts),
    }


def _digest(verdicts: dict[int, ReviewState]) -> int:
    return zlib.crc32(repr(verdicts).encode())


def _stale(news: str) -> Refusal:
    return Refusal("stale", "Changed meanwhile", f"Nothing was changed: {news}", 409)


def _decide_one(study: Study, asked: OneDecision) -> dict[str, Any]:
    asked.require_no_slip()
    with study.transaction():
        standing = decision_in_force(study, asked.submission)
        if asked.seen != (standing.id if standing else 0):
            now = standing.verdict.replace("_", " ") if standing else "reopened"
            why = f" (“{standing.reason}”)" if standing and standing.reason else ""
            raise _stale(f"this has since been {now}{why}. Here it is as it now stands.")
        if asked.verdict == "set_aside" and asked.then != "afresh":
            decision = send_for_redo(study, asked.submission, asked.reason, back=asked.then == "back")
        else:
            decision = decide(study, [asked.submission], asked.verdict, asked.reason)
    return _reply(study, Reviewed(decision, [asked.submission], {}))


def _decide_for_worker(study: Study, asked: WorkerDecision) -> dict[str, Any]:
    asked.require_no_slip()
    with study.transaction():
        verdicts = verdicts_on_work_of(study, asked.worker_id)
        shown = {one: verdict for one, verdict in verdicts.items() if one <= asked.latest}
        if asked.include_reviewed and asked.seen != _digest(shown):
            raise _stale("some of this worker's work has since been reviewed. Press W to see the counts.")
        work = [one for one, verdict in shown.items() if asked.include_reviewed or verdict == "pending"]
        reviewed = decide_wholesale(study, work, asked.verdict, asked.reason)
    return _reply(study, reviewed)


def _undo(study: Study, asked: Undo) -> dict[str, Any]:
    """Harmless if the decision has been undone already, from another tab or the command line."""
    decision = decision_by_id(study, asked.decision)
    if decision is None or decision.undone_at is None:
        return _reply(study, undo(study, asked.decision))
    return _reply(study, Reviewed(decision.id, covered_by(study, decision.id), {}))


def _reply(study: Study, reviewed: Reviewed) -> dict[str, Any]:
    """`outdated` is the other work whose sheets may now read differently."""
    return {
        "decision": reviewed.decision,
        "submissions": reviewed.changed,
        "left": describe_left(reviewed.left),
        "outdated": [*reviewed.left, *work_beside(study, reviewed.changed)],
        "waiting": waiting_count(study),
    }
