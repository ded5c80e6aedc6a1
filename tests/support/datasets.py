"""Small exports, and commands run in this process."""

from tests.support.raw_events import left, pair_event, raw_event
from useevents.cli import cli
from useevents.converters.cleanup import clean_record
from useevents.converters.dataset import write_dataset
from useevents.converters.dataset_card import Datasheet
from useevents.converters.export_folder import read_manifest
from useevents.converters.split_files import divide, read_splits
from useevents.converters.splits import Placement

CHANGING = clean_record(raw_event(id="007", final=[left("brush", "on the fence", "+wet"), left("fence")]))


def events(count):
    return [CHANGING, *(pair_event(n, f"x{n}", f"y{n}") for n in range(count - 1))]


def export(listed, folder, **sheet):
    """The next version of the dataset in `folder`."""
    manifest = read_manifest(folder)
    old = read_splits(folder) if manifest else None
    divided = divide(listed, 0, old.placement if old else Placement())
    release = divided.release_after(manifest and manifest.release, old.digests if old else {})
    write_dataset(divided, release, Datasheet(**sheet), folder)
    return divided


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def command(*arguments):
    with cli.make_context("useevents", [*map(str, arguments)]).scope() as context:
        cli.invoke(context)
