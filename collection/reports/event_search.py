"""A search for events, as the command line and the dashboard ask it."""

from useevents.collection.store.events import usable_items
from useevents.collection.store.false_alarms import PERSONAL_DETAILS
from useevents.collection.store.flags import flag_counts
from useevents.collection.store.items import ItemState, items_in_state
from useevents.collection.store.search import search_items
from useevents.collection.study.folder import Study
from useevents.collection.workflow.personal_details import open_details
from useevents.collection.workflow.workers import find_worker
from useevents.errors import UserError
from useevents.events import Kind, one_line


def flag_names(study: Study) -> list[str]:
    return sorted({*flag_counts(study), PERSONAL_DETAILS})


def find_events(
    study: Study,
    text: str = "",
    thing: str = "",
    worker: str = "",
    flag: str | None = None,
    kind: Kind | None = None,
    state: ItemState | None = None,
) -> list[int]:
    if flag and flag not in flag_names(study):
        raise UserError(f"No work has the flag '{flag}'. Choose from: {', '.join(flag_names(study))}.")
    found = search_items(
        study,
        text=one_line(text),
        thing=one_line(thing),
        worker_id=find_worker(study, worker).id if worker else None,
        flag=None if flag == PERSONAL_DETAILS else flag,
        kind=kind,
        state=state,
    )
    if flag != PERSONAL_DETAILS:
        return found
    # Of usable events, just those that an export would hold back, which edits and older studies do not flag.
    flagged = set(search_items(study, flag=flag)).difference(items_in_state(study, "usable"))
    flagged.update(item_id for item_id, event in usable_items(study) if open_details(study, item_id, event))
    return [item_id for item_id in found if item_id in flagged]
