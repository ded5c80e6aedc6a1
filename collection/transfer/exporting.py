"""Writing a study's usable events as the next version of its dataset, or as LIGHT worlds."""

from pathlib import Path

from filelock import FileLock

from useevents.collection.store.exports import record_export
from useevents.collection.store.releases import latest_release, save_release, stored_placement
from useevents.collection.study.folder import Study
from useevents.collection.transfer.datasheet import datasheet
from useevents.collection.transfer.outgoing import Outgoing
from useevents.converters.dataset import write_dataset
from useevents.converters.split_files import divide
from useevents.converters.splits import Placement
from useevents.progress import tracked

EXPORT_LOCK = "export.lock"


def export_dataset(study: Study, folder: Path, *, afresh: bool = False) -> str:
    """Returns a few lines for the user."""
    outgoing = Outgoing(study)
    # Two exports at once would each place the new events, and give out the same version.
    with FileLock(study.folder / EXPORT_LOCK):
        kept = Placement() if afresh else stored_placement(study)
        divided = divide(tracked(outgoing.events(), "Reading events"), study.settings.seed, kept)
        last, before = latest_release(study)
        release, digests = divided.release_after(last, before), divided.digests
        write_dataset(divided, release, datasheet(study, outgoing), folder)
        with study.transaction():
            save_release(study, release, divided.placement, digests)
            record_export(study, "dataset", folder, [outgoing.items[event_id] for event_id in digests])
    lines = [f"Wrote {folder}, {release}: {divided.sizes}.", outgoing.held_back_note]
    if last and last != release:
        lines.insert(1, f"Since version {last.version}: {release.changes}.")
    if divided.leaking:
        lines.append(
            f"Left out {len(divided.leaking):,} whose objects have changed and would leak between train and "
            f"unseen, such as {divided.leaking[0]}. Undo the change, or use --afresh."
        )
    return "\n".join(filter(None, lines))


def export_light(study: Study, folder: Path) -> str:
    from useevents.converters.light_export import write_light_worlds

    outgoing = Outgoing(study)
    summary = write_light_worlds(tracked(outgoing.events(), "Writing LIGHT worlds"), folder)
    record_export(study, "light", folder, list(outgoing.items.values()))
    return f"{summary}\n{outgoing.held_back_note}".strip()
