"""Finding an event, and its history."""

from typing import Any

from aiohttp import web
from pydantic import Field

from useevents.collection.dashboard.editor import attach_editor
from useevents.collection.dashboard.history import item_history
from useevents.collection.dashboard.site import (
    ROWS_PER_PAGE,
    Id,
    Paged,
    Parameters,
    action,
    dashboard_page,
    view,
)
from useevents.collection.reports.event_search import find_events, flag_names
from useevents.collection.store.edits import edits_of
from useevents.collection.store.events import usable_event
from useevents.collection.store.false_alarms import false_alarms_of, forget_false_alarms
from useevents.collection.store.items import ITEM_STATES, ItemState, item_by_id
from useevents.collection.store.releases import split_of
from useevents.collection.store.submissions import narration_of
from useevents.collection.study.folder import Study
from useevents.collection.workflow.edits import editable, undo_edit
from useevents.collection.workflow.personal_details import describe_details, mark_false_alarm, open_details
from useevents.errors import UserError
from useevents.events import KINDS, MAX_NAME, MAX_PHRASE, Kind
from useevents.frontends.picture import picture
from useevents.world.simulation import simulate


class Search(Paged):
    text: str = Field("", max_length=MAX_PHRASE)
    thing: str = Field("", max_length=MAX_NAME)
    worker: str = Field("", max_length=MAX_NAME)
    flag: str | None = Field(None, max_length=MAX_NAME)
    kind: Kind | None = None
    state: ItemState | None = None


class OneItem(Parameters):
    item_id: Id


class OneEdit(OneItem):
    edit: Id


class FalseAlarm(OneItem):
    """`revision` is the event that the researcher saw, so that nothing unseen is cleared."""

    revision: str
    undo: bool = False


def attach_events(app: web.Application) -> None:
    app.router.add_get("/dashboard/events", view(Search, _list_page))
    app.router.add_get("/dashboard/events/{item_id}", view(OneItem, _history_page))
    app.router.add_post("/dashboard/events/{item_id}/undo", action(OneEdit, _undo))
    app.router.add_post("/dashboard/events/{item_id}/false-alarm", action(FalseAlarm, _false_alarm))
    attach_editor(app)


def _list_page(study: Study, search: Search) -> str:
    try:
        found, problem = find_events(study, **search.model_dump(exclude={"page"})), None
    except UserError as error:
        found, problem = [], str(error)
    rows = [
        (item_by_id(study, item_id), narration_of(study, item_id))
        for item_id in found[search.offset : search.offset + ROWS_PER_PAGE]
    ]
    choices = {"kinds": KINDS, "states": ITEM_STATES, "flags": flag_names(study)}
    return dashboard_page(
        study, "events.html", search=search, rows=rows, total=len(found), problem=problem, **choices
    )


def _history_page(study: Study, asked: OneItem) -> str:
    item = item_by_id(study, asked.item_id)
    event = usable_event(study, item.id)
    target = None if item.state == "dropped" else editable(study, item.id)
    return dashboard_page(
        study,
        "event.html",
        item=item,
        narration=narration_of(study, item.id),
        steps=item_history(study, item.id),
        event=event,
        picture=event and picture(event),
        update=event and simulate(event).update,
        split=split_of(study, item.event_id),
        target=target,
        latest_edit=next((edit.id for edit in reversed(edits_of(study, item.id))), None),
        details=target and describe_details(open_details(study, item.id, target.event)),
        false_alarms=false_alarms_of(study, item.id),
    )


def _undo(study: Study, asked: OneEdit) -> dict[str, Any]:
    undo_edit(study, asked.item_id, asked.edit)
    return {"message": "Took back the edit."}


def _false_alarm(study: Study, asked: FalseAlarm) -> dict[str, Any]:
    with study.transaction():
        target = editable(study, asked.item_id)
        if target.revision != asked.revision:
            raise UserError("This event has changed since you opened it. Reload the page.")
        if asked.undo:
            forget_false_alarms(study, asked.item_id)
            return {"message": "Exports hold it back again."}
        mark_false_alarm(study, asked.item_id, target.event)
    return {"message": "Marked as a false alarm. The next export has it."}
