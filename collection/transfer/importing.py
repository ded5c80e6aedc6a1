"""Bringing narrations and events from elsewhere into a study."""

import hashlib
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

from useevents.collection.store.events import save_event
from useevents.collection.store.extras import add_extras
from useevents.collection.store.items import item_by_id, was_imported
from useevents.collection.store.submissions import add_imported_narration
from useevents.collection.study.folder import Study
from useevents.collection.workflow.items import new_item, refresh_item
from useevents.collection.workflow.personal_details import flag_personal_details
from useevents.collection.workflow.reviews import decide
from useevents.converters.imports import Told
from useevents.events import Event, Narration, content_json, split_event
from useevents.parallel import chunks

BATCH = 1000
# Longer than SQLite's longest sleep between tries for the write lock, so that a waiting server gets it.
REST_SECONDS = 0.12
T = TypeVar("T")

# Whatever another source calls its workers may be their real ids.
_UNCREDITED = {"narrator": None, "grounder": None, "provenance": None, "extras": ()}


def import_work(
    study: Study,
    narrations: Iterable[tuple[str | None, Narration]],
    events: Iterable[Event],
    *,
    approve: bool = True,
) -> Counter[str]:
    """Counts `narrations`, `events`, and `repeats` of earlier imports, which are skipped."""
    counts: Counter[str] = Counter()
    work: Iterable[Told | Event] = chain((Told(name, told, ()) for name, told in narrations), events)
    for batch in batches(work):
        counts += import_batch(study, batch, approve)
    return counts


def batches(work: Iterable[T]) -> Iterator[list[T]]:
    """With time between them for workers to save. An import that is cut short can be run again."""
    ended = None
    for batch in chunks(work, BATCH):
        if ended is not None:
            time.sleep(max(0, ended + REST_SECONDS - time.monotonic()))
        yield batch
        ended = time.monotonic()


def import_batch(study: Study, work: Sequence[Told | Event], approve: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    added = {}
    with study.transaction():
        for one in work:
            narration = split_event(one)[0] if isinstance(one, Event) else one.narration
            if was_imported(study, digest := _digest(narration, one if isinstance(one, Event) else None)):
                counts["repeats"] += 1
                continue
            counts["events" if isinstance(one, Event) else "narrations"] += 1
            item_id = new_item(study, narration.kind, one.id, digest)
            added[item_id] = _fill(study, item_id, narration, one)
        if added and approve:
            decide(study, list(added.values()), "approved", "Imported by the researcher.", automatic=True)
        for item_id in () if approve else added:  # A decision does this itself.
            refresh_item(study, item_id)
    return counts


def import_digest(work: Narration | Event) -> str:
    return _digest(split_event(work)[0], work) if isinstance(work, Event) else _digest(work, None)


def _digest(narration: Narration, event: Event | None) -> str:
    return hashlib.sha256(
        (narration.model_dump_json() + (content_json(event) if event else "")).encode()
    ).hexdigest()


def _fill(study: Study, item_id: int, narration: Narration, work: Told | Event) -> int:
    """Returns the submission's id."""
    submission_id = add_imported_narration(study, item_id, narration)
    flag_personal_details(study, submission_id, work if isinstance(work, Event) else narration)
    if work.extras:
        add_extras(study, submission_id, work.extras)
    if isinstance(work, Event):
        own_id = item_by_id(study, item_id).event_id
        save_event(study, item_id, None, work.model_copy(update={"id": own_id, **_UNCREDITED}))
    return submission_id
