"""A study's usable events, and where they came from."""

import time
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from useevents.collection.study import Study
from useevents.converters.dataset import write_dataset
from useevents.errors import UserError
from useevents.events import Event

_USABLE = "FROM items i JOIN events e ON e.item_id = i.id WHERE i.state = 'usable'"


def usable_events(study: Study, exported: list[int]) -> Iterator[Event]:
    """Adds each event's item to `exported` as it goes, since a running study may gain more meanwhile."""
    if not study.row(f"SELECT 1 {_USABLE}"):
        raise UserError(
            f"{study.folder} has no usable events yet. 'useevents status' shows where work waits."
        )
    for item_id, record in study.db.execute(f"SELECT i.id, e.record {_USABLE} ORDER BY i.id"):
        exported.append(item_id)
        yield Event.model_validate_json(record)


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


def record_export(study: Study, export_format: str, folder: Path, item_ids: list[int]) -> None:
    with study.transaction():
        export_id = study.insert(
            "exports", at=time.time(), format=export_format, folder=str(folder.resolve())
        )
        study.db.executemany(
            "INSERT INTO exported VALUES (?, ?)", ((item_id, export_id) for item_id in item_ids)
        )


def _provenance(study: Study) -> dict[str, str]:
    usable_ids = "SELECT id FROM items WHERE state = 'usable'"
    people = {
        stage: study.value(
            "SELECT count(DISTINCT worker_id) FROM submissions "
            f"WHERE stage = ? AND verdict = 'approved' AND item_id IN ({usable_ids})",
            stage,
        )
        for stage in ("narration", "grounding")
    }
    drafters = study.rows(
        "SELECT json_extract(record, '$.model'), count(*), sum(json_extract(record, '$.fallback')) "
        f"FROM drafts WHERE item_id IN ({usable_ids}) GROUP BY 1"
    )
    drafted_by = "; ".join(
        f'{model} ({count} drafts, {fallbacks} replaced by "objects unchanged")'
        for model, count, fallbacks in drafters
    )
    imported = study.value(f"SELECT count(*) {_USABLE} AND i.import_digest IS NOT NULL")
    workers = "Scripted workers, not people" if study.meta("scripted") else "Workers"
    return {
        "Study": f"{study.settings.title} ({study.id})",
        "Exported": f"{time.strftime('%Y-%m-%d')} by useevents {version('useevents')}",
        "Objects": study.meta("objects_source"),
        workers: f"{people['narration']} narrated and {people['grounding']} grounded",
        "Imported from elsewhere": str(imported),
        "Groundings drafted by": drafted_by or "no model",
    }
