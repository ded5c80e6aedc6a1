"""A study's usable events, and where they came from."""

import time
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from useevents.collection.store.drafts import drafters_of_usable_events
from useevents.collection.store.events import (
    contributor_count,
    has_usable_events,
    imported_event_count,
    usable_items,
)
from useevents.collection.store.exports import record_export
from useevents.collection.study.folder import Study
from useevents.converters.dataset import write_dataset
from useevents.errors import UserError
from useevents.events import Event


def usable_events(study: Study, exported: list[int]) -> Iterator[Event]:
    """Adds each event's item to `exported` as it goes, since a running study may gain more meanwhile."""
    if not has_usable_events(study):
        raise UserError(
            f"{study.folder} has no usable events yet. 'useevents status' shows where work waits."
        )
    for item_id, event in usable_items(study):
        exported.append(item_id)
        yield event


def export_dataset(study: Study, folder: Path) -> str:
    """Returns a line for the user."""
    exported: list[int] = []
    counts = write_dataset(
        usable_events(study, exported), folder, seed=study.settings.seed, provenance=_provenance(study)
    )
    record_export(study, "dataset", folder, exported)
    return f"Wrote {folder}: {', '.join(f'{split} {count:,}' for split, count in counts.items())}."


def export_light(study: Study, folder: Path) -> str:
    from useevents.converters.light_export import write_light_worlds

    exported: list[int] = []
    summary = write_light_worlds(list(usable_events(study, exported)), folder)
    record_export(study, "light", folder, exported)
    return str(summary)


def _provenance(study: Study) -> dict[str, str]:
    people = {stage: contributor_count(study, stage) for stage in ("narration", "grounding")}
    drafted_by = "; ".join(
        f'{model} ({count} drafts, {fallbacks} replaced by "objects unchanged")'
        for model, count, fallbacks in drafters_of_usable_events(study)
    )
    workers = "Scripted workers, not people" if study.meta("scripted") else "Workers"
    return {
        "Study": f"{study.settings.title} ({study.id})",
        "Exported": f"{time.strftime('%Y-%m-%d')} by useevents {version('useevents')}",
        "Objects": study.meta("objects_source"),
        workers: f"{people['narration']} narrated and {people['grounding']} grounded",
        "Imported from elsewhere": str(imported_event_count(study)),
        "Groundings drafted by": drafted_by or "no model",
    }
