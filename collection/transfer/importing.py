"""Bringing narrations and events from elsewhere into a study."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

from useevents.collection.store.events import save_imported_event
from useevents.collection.store.extras import add_extras
from useevents.collection.store.items import was_imported
from useevents.collection.store.submissions import add_imported_narration
from useevents.collection.study.folder import Study
from useevents.collection.workflow.items import new_item, refresh_item
from useevents.collection.workflow.personal_details import flag_details
from useevents.collection.workflow.reviews import decide
from useevents.converters.imports import Ready, Told, made_ready
from useevents.events import Event, Narration
from useevents.parallel import chunks

BATCH = 1000
# Longer than SQLite's longest sleep between tries for the write lock, so that a waiting server gets it.
REST_SECONDS = 0.12
T = TypeVar("T")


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
    for batch in batches(study, map(made_ready, work)):
        counts += import_batch(study, batch, approve)
    return counts


def batches(study: Study, work: Iterable[T]) -> Iterator[list[T]]:
    """With time between them for workers to save. An import that is cut short can be run again."""
    ended = None
    for batch in chunks(work, BATCH):
        if ended is not None and study.is_running():
            time.sleep(max(0, ended + REST_SECONDS - time.monotonic()))
        yield batch
        ended = time.monotonic()


def import_batch(study: Study, work: Sequence[Ready], approve: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    added = {}
    with study.transaction():
        for one in work:
            if was_imported(study, one.digest):
                counts["repeats"] += 1
                continue
            counts["events" if one.event else "narrations"] += 1
            item_id = new_item(study, one.kind, one.id, one.digest)
            added[item_id] = _fill(study, item_id, one)
        if added and approve:
            decide(study, list(added.values()), "approved", "Imported by the researcher.", automatic=True)
        for item_id in () if approve else added:  # A decision does this itself.
            refresh_item(study, item_id)
    return counts


def _fill(study: Study, item_id: int, work: Ready) -> int:
    """Returns the submission's id."""
    submission_id = add_imported_narration(study, item_id, work.kind, work.narration)
    flag_details(study, submission_id, work.details)
    if work.extras:
        add_extras(study, submission_id, work.extras)
    if work.event:
        save_imported_event(study, item_id, work.event)
    return submission_id
