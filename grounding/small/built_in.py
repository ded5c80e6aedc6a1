"""How the adapter that comes with useevents is made, and how it is taught a study's ways."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from useevents.event_files import load_events
from useevents.events import Event
from useevents.files import atomic_folder
from useevents.grounding.small.adapters import BUILT_IN_FOLDER, FILES, RECORD, AdapterRecord, read_record

BASE = "google/flan-t5-base"
_TRAINING = BUILT_IN_FOLDER.parent / "training"


def training_events(*names: str) -> list[Event]:
    """They are model-written."""
    return [
        event
        for name in names or ("short", "full", "more")
        for event in load_events(_TRAINING / f"{name}.jsonl")
    ]


def rebuild_built_in(folder: Path) -> None:
    """A bold pass over most of the events, then a gentle one over the rest."""
    from useevents.grounding.small.learning import Schedule, learn

    work = folder.resolve().with_name(f"{folder.resolve().name}.unfinished")
    bold = Schedule(epochs=1, learning_rate=0.003)
    gentle = Schedule(epochs=1, learning_rate=0.001, weight_decay=0.7, seed=1)
    most, rest = training_events("short", "full"), training_events("more")
    with atomic_folder(folder, FILES) as new:
        if not (work / "first").exists():
            with atomic_folder(work / "first") as first:
                learn(most, BASE, None, bold, work / "first.pt", first)
        learn(rest, BASE, work / "first", gentle, work / "second.pt", new)
        _describe(new, AdapterRecord(name="built-in-1", base=BASE, events=len(most) + len(rest)))
    shutil.rmtree(work)


def adapt_built_in(events: Sequence[Event], name: str, progress_file: Path, folder: Path) -> None:
    """It always starts from the built-in adapter, so nothing is kept of events that are no longer given."""
    from useevents.grounding.small.learning import Schedule, learn

    base = read_record(BUILT_IN_FOLDER).base
    epochs = 4 if len(events) < 100 else 3 if len(events) < 300 else 2 if len(events) < 2000 else 1
    learn(events, base, BUILT_IN_FOLDER, Schedule(epochs=epochs, learning_rate=0.0015), progress_file, folder)
    _describe(folder, AdapterRecord(name=name, base=base, events=len(events)))


def _describe(folder: Path, record: AdapterRecord) -> None:
    (folder / RECORD).write_text(record.model_dump_json(indent=2) + "\n", encoding="utf-8")
