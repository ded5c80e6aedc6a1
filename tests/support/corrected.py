"""Studies with a few usable events, and their exports."""

from tests.support.datasets import command
from tests.support.events import make_event
from tests.support.studies import approve_all, do, draft_unchanged
from useevents.converters.splits import SPLITS
from useevents.event_files import load_events
from useevents.events import split_event


def collect(study, narrator="narrator", grounder="grounder", **fields):
    """One usable event with these fields, done by two workers. Returns its id."""
    narration, grounding = split_event(make_event(**fields))
    with study.transaction():
        do(study, narrator, "narration", narration)
        approve_all(study)
        draft_unchanged(study)
        do(study, grounder, "grounding", grounding)
        approve_all(study)
    return study.value("SELECT event_id FROM items ORDER BY id DESC")


def exported(study, *options):
    """Export beside the study, and return the events by id."""
    folder = study.folder.parent / "dataset"
    command("export", study.folder, "-o", folder, *options)
    return {event.id: event for split in SPLITS for event in load_events(folder / f"{split}.jsonl")}


def homes(folder):
    return {event.id: split for split in SPLITS for event in load_events(folder / f"{split}.jsonl")}


def files_with(folder, text):
    files = filter(lambda path: path.is_file(), folder.rglob("*"))
    return [path.name for path in files if text.lower().encode() in path.read_bytes().lower()]
