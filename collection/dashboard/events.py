"""Finding an event, and its history."""

from aiohttp import web
from pydantic import Field

from useevents.collection.dashboard.history import item_history
from useevents.collection.dashboard.site import ROWS_PER_PAGE, Id, Paged, Parameters, dashboard_page, view
from useevents.collection.store.events import usable_event
from useevents.collection.store.items import ITEM_STATES, ItemState, item_by_id, search_items
from useevents.collection.store.submissions import narration_of
from useevents.collection.study.folder import Study
from useevents.events import KINDS, MAX_PHRASE, Kind, one_line
from useevents.frontends.picture import picture
from useevents.world.simulation import simulate


class Search(Paged):
    text: str = Field("", max_length=MAX_PHRASE)
    kind: Kind | None = None
    state: ItemState | None = None


class OneItem(Parameters):
    item_id: Id


def attach_events(app: web.Application) -> None:
    app.router.add_get("/dashboard/events", view(Search, _list_page))
    app.router.add_get("/dashboard/events/{item_id}", view(OneItem, _history_page))


def _list_page(study: Study, search: Search) -> str:
    found = search_items(study, one_line(search.text), search.kind, search.state)
    rows = [
        (item_by_id(study, item_id), narration_of(study, item_id))
        for item_id in found[search.offset : search.offset + ROWS_PER_PAGE]
    ]
    return dashboard_page(
        study, "events.html", search=search, rows=rows, total=len(found), kinds=KINDS, states=ITEM_STATES
    )


def _history_page(study: Study, asked: OneItem) -> str:
    item = item_by_id(study, asked.item_id)
    event = usable_event(study, asked.item_id)
    return dashboard_page(
        study,
        "event.html",
        item=item,
        narration=narration_of(study, asked.item_id),
        steps=item_history(study, asked.item_id),
        event=event,
        picture=event and picture(event),
        update=event and simulate(event).update,
    )
