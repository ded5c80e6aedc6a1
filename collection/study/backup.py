"""Consistent copies of a study, safe to take while it is served."""

import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from useevents.collection.store.database import DATABASE_FILE, Database
from useevents.collection.study.consent_file import CONSENT_FILE
from useevents.collection.study.dataset_settings import OWN_SECTIONS_FILE
from useevents.collection.study.settings_file import SETTINGS_FILE
from useevents.files import atomic_folder

COPIED_FILES = (SETTINGS_FILE, CONSENT_FILE, OWN_SECTIONS_FILE)
AUTOMATIC_BACKUPS = "backups"
DRAFTERS_FOLDER = "drafters"


def back_up(db: Database, folder: Path, replaces: Sequence[str] = ()) -> None:
    """The copy is itself a study. Mephisto's files are left out: serving it rebuilds them."""
    with atomic_folder(folder, replaces) as new:
        new.chmod(0o700)
        for name in COPIED_FILES:
            if (db.folder / name).exists():
                shutil.copy(db.folder / name, new)
        for drafter in db.folder.glob(f"{DRAFTERS_FOLDER}/learned-*"):
            shutil.copytree(drafter, new / DRAFTERS_FOLDER / drafter.name)
        db.copy_to(new)


def back_up_before_upgrade(db: Database) -> Path:
    folder = db.folder / AUTOMATIC_BACKUPS / f"format-{db.format_version}-{time.strftime('%Y%m%d-%H%M%S')}"
    back_up(db, folder, replaces=(DATABASE_FILE, *COPIED_FILES))
    return folder


def delete_automatic_backups(db: Database) -> None:
    if (db.folder / AUTOMATIC_BACKUPS).exists():
        shutil.rmtree(db.folder / AUTOMATIC_BACKUPS)
