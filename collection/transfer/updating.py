"""Importing records whose ids the study has already."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from useevents.collection.study.folder import Study
from useevents.collection.transfer.importing import batches, import_digest
from useevents.collection.workflow.edits import earlier_versions, editable, find_item, save_edit
from useevents.converters.editing import changed_cells
from useevents.converters.imports import Known, narration_or_event
from useevents.converters.refusal import Refusal, Reject
from useevents.converters.revisions import revised
from useevents.events import Event


def import_known(study: Study, known: Sequence[Known], *, update: bool) -> tuple[Counter[str], list[Reject]]:
    """Counts `updated`, `repeats`, `stale` and `dropped`. Without `update`, a change is refused."""
    counts: Counter[str] = Counter()
    rejects = []
    for batch in batches(known):
        with study.transaction():
            for one in batch:
                try:
                    counts.update(_import(study, one, update))
                except Refusal as refusal:
                    rejects.append(Reject(one.id, str(refusal), one.row.where, one.row.record))
    return counts, rejects


def _import(study: Study, known: Known, update: bool) -> list[str]:
    item = find_item(study, known.id)
    if item.state == "dropped":
        return ["dropped"]
    if item.import_digest:
        with suppress(Refusal):  # The file that it first came from, whatever cleanup made of that.
            read = narration_or_event(known.record)
            if import_digest(read if isinstance(read, Event) else read[1]) == item.import_digest:
                return ["repeats"]
    target = editable(study, item.id)
    after, is_stale = revised(known.record, earlier_versions(study, target))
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
