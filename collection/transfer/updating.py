"""Importing a file, some of whose ids the study may have already."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

from useevents.collection.store.events import usable_event
from useevents.collection.store.extras import extras_of_event
from useevents.collection.store.items import event_ids
from useevents.collection.study.folder import Study
from useevents.collection.transfer.importing import batches, import_batch
from useevents.collection.workflow.edits import earlier_versions, editable, find_item, save_edit
from useevents.converters.cleanup import refusing_invalid
from useevents.converters.columns import Columns
from useevents.converters.editing import changed_cells
from useevents.converters.extras import EXTRA_PREFIX, extras_in, without_extras
from useevents.converters.imports import Known, Ready, import_outcomes, ready_work
from useevents.converters.refusal import Refusal, Reject, Rejects
from useevents.converters.revisions import is_unchanged, revised


def import_file(
    study: Study, path: Path, columns: Columns, *, approve: bool, update: bool
) -> tuple[Counter[str], Rejects]:
    """Counts as `import_work` does, and `updated`, `stale` and `dropped`. A change needs `update`."""
    counts, rejects = Counter[str](), Rejects()
    outcomes = import_outcomes(path, columns, ready_work, event_ids(study), only_known=update)
    for batch in batches(study, outcomes):
        with study.transaction():
            for one in batch:
                if isinstance(one, Reject):
                    rejects.add(one)
                elif isinstance(one, Known):
                    try:
                        counts.update(_import(study, one, update))
                    except Refusal as refusal:
                        rejects.add(Reject(one.id, str(refusal), one.row.where, one.row.record))
            counts += import_batch(study, [one for one in batch if isinstance(one, Ready)], approve)
    return counts, rejects


def _import(study: Study, known: Known, update: bool) -> list[str]:
    item = find_item(study, known.id)
    if item.state == "dropped":
        return ["dropped"]
    _require_same_extras(study, item.id, known)
    record = without_extras(known.record)
    if (stored := usable_event(study, item.id)) and is_unchanged(record, stored):
        return ["repeats"]
    if item.import_digest:
        with suppress(Refusal):  # The file that it first came from, whatever cleanup made of that.
            if ready_work(record).digest == item.import_digest:
                return ["repeats"]
    target = editable(study, item.id)
    after, is_stale = revised(record, earlier_versions(study, target))
    stale = ["stale"] * is_stale
    if not (changes := changed_cells(target.event, after)):
        return stale or ["repeats"]
    if not update:
        raise Refusal(
            f"the study has this id, with another {next(iter(changes))}; add --update to change that event, "
            "or --column id= to add this one under a new id"
        )
    save_edit(study, target, after)
    return ["updated", *stale]


def _require_same_extras(study: Study, item_id: int, known: Known) -> None:
    """They are part of a submission, so no edit covers them. An export leaves blank those it holds back."""
    with refusing_invalid():
        given = extras_in(known.record)
    kept = extras_of_event(study, item_id, editable(study, item_id).grounding_id) if given else ()
    if changed := [extra.name for extra in given if extra not in kept]:
        raise Refusal(
            f"the study has this id with another {EXTRA_PREFIX}{changed[0]}, and extra fields cannot be "
            "changed; put the value back, or leave its column out with --column COLUMN="
        )
