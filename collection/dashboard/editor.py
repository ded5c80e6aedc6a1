"""Mending an event in the grounding form, from its page or from the review queue."""

import json
from typing import Annotated, Any

from aiohttp import web
from pydantic import Field

from useevents.collection.dashboard.site import Id, Parameters, action, view
from useevents.collection.store.submissions import Submission, submission_by_id
from useevents.collection.study.folder import Study
from useevents.collection.workflow.edits import Editable, editable, save_edit
from useevents.collection.workflow.reviews import decide
from useevents.converters.editing import changed_cells
from useevents.errors import UserError
from useevents.frontends.edit_form import EditForm
from useevents.frontends.forms import Checked, Frame

_QUEUE = "/dashboard/review"


class Editing(Parameters):
    """`submission` is the waiting work that saving approves, or 0."""

    item_id: Id
    submission: Annotated[int, Field(ge=0, lt=2**62)] = 0


class Answered(Editing):
    revision: str
    answers: Any = None


def attach_editor(app: web.Application) -> None:
    app.router.add_get("/dashboard/events/{item_id}/edit", view(Editing, _page))
    for name, act in (("check", _check), ("save", _save)):
        app.router.add_post(
            f"/dashboard/events/{{item_id}}/edit/{{submission}}/{{revision}}/{name}", action(Answered, act)
        )


def _opened(study: Study, asked: Editing) -> tuple[Editable, Submission | None]:
    work = submission_by_id(study, asked.submission) if asked.submission else None
    target = editable(study, asked.item_id, asked.submission)
    if work and (
        work.item_id != asked.item_id or (work.stage == "grounding" and work.id != target.grounding_id)
    ):
        raise UserError(f"Submission {work.id} has no grounding of this event that could be mended.")
    return target, work


def _back(asked: Editing) -> str:
    return _QUEUE if asked.submission else f"/dashboard/events/{asked.item_id}"


def _page(study: Study, asked: Editing) -> str:
    target, work = _opened(study, asked)
    url = f"/dashboard/events/{asked.item_id}/edit/{asked.submission}/{target.revision}"
    frame = Frame(key="", check_url=f"{url}/check", submit_url=f"{url}/save", seconds_left=None)
    approves = work.stage if work and work.verdict == "pending" else None
    return EditForm(target.event, target.is_grounded).page(frame, approves=approves, back_url=_back(asked))


def _check(study: Study, asked: Answered) -> dict[str, Any]:
    target, _ = _opened(study, asked)
    return _reply(EditForm(target.event, target.is_grounded).check(asked.answers))


def _save(study: Study, asked: Answered) -> dict[str, Any]:
    with study.transaction():
        target, work = _opened(study, asked)
        checked = EditForm(target.event, target.is_grounded).check(asked.answers)
        # A second press finds its own edit there already, and so changes nothing.
        if asked.revision != target.revision and (
            not checked.record or changed_cells(target.event, checked.record)
        ):
            raise UserError("This event has changed since you opened it. Reload the page, and mend it again.")
        if checked.record is None:
            raise web.HTTPUnprocessableEntity(
                text=json.dumps(_reply(checked)), content_type="application/json"
            )
        if work and work.verdict not in ("pending", "approved"):
            raise UserError("This work was reviewed since you opened it, so nothing was saved.")
        save_edit(study, target, checked.record)
        if work and work.verdict == "pending":
            decide(study, [work.id], "approved")
    return {"next": _back(asked)}


def _reply(checked: Checked[Any]) -> dict[str, Any]:
    return {"problems": [problem._asdict() for problem in checked.problems], "preview": checked.preview}
