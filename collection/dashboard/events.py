"""Finding an event, and its history."""

import re

from aiohttp import web
from pydantic import Field

from useevents.collection.dashboard.history import item_history, usable_event
from useevents.collection.dashboard.site import ROWS_PER_PAGE, Id, Paged, Parameters, dashboard_page, view
from useevents.collection.items import ITEM_STATES, ItemState, narration_of
from useevents.collection.study import Study
from useevents.errors import UserError
from useevents.events import KINDS, MAX_PHRASE, Kind, one_line
from useevents.frontends.picture import picture
from useevents.world.simulation import simulate

_SEARCHED = " || char(10) || ".join(
    f"json_extract(s.record, '$.{path}')"
    for path in ("phrase", "narration", "primary.name", "secondary.name")
)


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
    pattern = "%" + re.sub(r"[\\%_]", r"\\\g<0>", one_line(search.text)) + "%"
    found = study.column(
        "SELECT id FROM items i WHERE (?1 IS NULL OR kind = ?1) AND (?2 IS NULL OR state = ?2) "
        "AND (?3 = '%%' OR event_id LIKE ?3 ESCAPE '\\' OR EXISTS (SELECT 1 FROM submissions s "
        f"WHERE s.item_id = i.id AND s.stage = 'narration' AND {_SEARCHED} LIKE ?3 ESCAPE '\\')) "
        "ORDER BY id DESC",
        *(search.kind, search.state, pattern),
    )
    rows = [
        (study.row("SELECT * FROM items WHERE id = ?", item_id), narration_of(study, item_id))
        for item_id in found[search.offset : search.offset + ROWS_PER_PAGE]
    ]
    return dashboard_page(
        study, "events.html", search=search, rows=rows, total=len(found), kinds=KINDS, states=ITEM_STATES
    )


def _history_page(study: Study, asked: OneItem) -> str:
    item = study.row("SELECT * FROM items WHERE id = ?", asked.item_id)
    if item is None:
        raise UserError(f"There is no event number {asked.item_id}. Search for it under Events.")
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
