"""What a learned drafter was taught, so that none outlives a worker's consent."""

import shutil
from pathlib import Path
from typing import Literal

from useevents.collection.drafting.choice import learned_drafters
from useevents.collection.store.drafts import withdrawn_items
from useevents.collection.study.folder import Study
from useevents.events import Record
from useevents.progress import note

LESSONS_FILE = "lessons.json"


class Lessons(Record):
    """The items that a drafter learns from, and those that it is judged on."""

    format_version: Literal[1] = 1
    taught: list[int]
    held_back: list[int]


def read_lessons(path: Path) -> Lessons:
    return Lessons.model_validate_json(path.read_bytes())


def delete_what_withdrawn_workers_taught(study: Study) -> None:
    """Such a drafter could repeat their words to other workers."""
    for name, folder in learned_drafters(study).items():
        if withdrawn_items(study).intersection(read_lessons(folder / LESSONS_FILE).taught):
            shutil.rmtree(folder)
            note(f"Deleted {name}, which had learned from withdrawn work. 'drafter train' makes another.")
