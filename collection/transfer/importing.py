"""Bringing narrations and events from elsewhere into a study."""

import hashlib
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from useevents.collection.store.events import save_event
from useevents.collection.store.extras import add_extras
from useevents.collection.store.items import item_by_id, was_imported
from useevents.collection.store.submissions import add_imported_narration
from useevents.collection.study.folder import Study
from useevents.collection.workflow.items import new_item, refresh_item
from useevents.collection.workflow.personal_details import flag_personal_details
from useevents.collection.workflow.reviews import decide
from useevents.events import Event, Extra, Narration, content_json, split_event

BATCH = 1000
# Longer than SQLite's longest sleep between tries for the write lock, so that a waiting server gets it.
REST_SECONDS = 0.12
T = TypeVar("T")
Work = tuple[str | None, Narration, Event | None, Sequence[Extra]]

# Whatever another source calls its workers may be their real ids.
_UNCREDITED = {"narrator": None, "grounder": None, "provenance": None, "extras": ()}


def import_work(
    study: Study,
    narrations: Iterable[tuple[str | None, Narration]],
    events: Iterable[Event],
    *,
    approve: bool = True,
    narration_extras: Mapping[Narration, Sequence[Extra]] | None = None,
) -> Counter[str]:
    """Counts `narrations`, `events`, and `repeats` of earlier imports, which are skipped.

    It goes in batches, so that workers can save in between. If it is cut short, run it again.
    """
    counts: Counter[str] = Counter()
    work: list[Work] = [
        (name, told, None, (narration_extras or {}).get(told, ())) for name, told in narrations
    ]
    work += [(event.id, split_event(event)[0], event, event.extras) for event in events]
    for batch in batches(work):
        with study.transaction():
            counts += _import_batch(study, batch, approve)
    return counts


def batches(work: Sequence[T]) -> Iterator[Sequence[T]]:
    for start in range(0, len(work), BATCH):
        if start:
            time.sleep(REST_SECONDS)
        yield work[start : start + BATCH]


def _import_batch(study: Study, work: Sequence[Work], approve: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    added = []
    for event_id, narration, event, extras in work:
        submission_id = _add(study, event_id, narration, event)
        counts["repeats" if submission_id is None else "events" if event else "narrations"] += 1
        if submission_id is not None:
            added.append(submission_id)
            add_extras(study, submission_id, extras)
    if added and approve:
        decide(study, added, "approved", "Imported by the researcher.", automatic=True)
    return counts


def import_digest(work: Narration | Event) -> str:
    parts = (
        [split_event(work)[0].model_dump_json(), content_json(work)]
        if isinstance(work, Event)
        else [work.model_dump_json()]
    )
    return hashlib.sha256("".join(parts).encode()).hexdigest()


def _add(study: Study, event_id: str | None, narration: Narration, event: Event | None) -> int | None:
    digest = import_digest(event or narration)
    if was_imported(study, digest):
        return None
    item_id = new_item(study, narration.kind, event_id, digest)
    submission_id = add_imported_narration(study, item_id, narration)
    flag_personal_details(study, submission_id, event or narration)
    if event:
        own_id = item_by_id(study, item_id).event_id
        save_event(study, item_id, None, event.model_copy(update={"id": own_id, **_UNCREDITED}))
    refresh_item(study, item_id)
    return submission_id
