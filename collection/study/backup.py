"""Consistent copies of a study, safe to take while it is served."""

import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from useevents.collection.store.database import DATABASE_FILE, Database
from useevents.collection.study.consent_file import CONSENT_FILE
from useevents.collection.study.dataset_settings import OWN_SECTIONS_FILE
from useevents.collection.study.settings_file import SETTINGS_FILE
from useevents.collection.study.texts import WORDING_FOLDER
from useevents.files import atomic_folder

COPIED_FILES = (SETTINGS_FILE, CONSENT_FILE, OWN_SECTIONS_FILE)
AUTOMATIC_BACKUPS = "backups"
DRAFTERS_FOLDER = "drafters"


def back_up(db: Database, folder: Path, replaces: Sequence[str] = ()) -> None:
    """The copy is itself a study. Mephisto's files are left out: serving it rebuilds them."""
    with atomic_folder(folder, replaces) as new:
        new.chmod(0o700)
        copy_missing_files(db.folder, new)
        db.copy_to(new)


def copy_missing_files(source: Path, folder: Path, *, drafters: bool = True) -> None:
    """All that a backup holds besides the database."""
    for name in COPIED_FILES:
        if (source / name).exists() and not (folder / name).exists():
            shutil.copy(source / name, folder)
    for path in filter(Path.is_file, source.glob(f"{WORDING_FOLDER}/*")):
        if not (copy := folder / WORDING_FOLDER / path.name).exists():
            copy.parent.mkdir(exist_ok=True)
            shutil.copy(path, copy)
    for drafter in source.glob(f"{DRAFTERS_FOLDER}/learned-*") if drafters else ():
        if not (copy := folder / DRAFTERS_FOLDER / drafter.name).exists():
            shutil.copytree(drafter, copy)


def back_up_before_upgrade(db: Database) -> Path:
    folder = db.folder / AUTOMATIC_BACKUPS / f"format-{db.format_version}-{time.strftime('%Y%m%d-%H%M%S')}"
    back_up(db, folder, replaces=(DATABASE_FILE, *COPIED_FILES, f"{WORDING_FOLDER}/*"))
    return folder


def delete_automatic_backups(db: Database) -> None:
    if (db.folder / AUTOMATIC_BACKUPS).exists():
        shutil.rmtree(db.folder / AUTOMATIC_BACKUPS)
