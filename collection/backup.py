"""A consistent copy of a study, safe to take while it is served."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from useevents.collection.study import CONSENT_FILE, DATABASE_FILE, SETTINGS_FILE, Study
from useevents.files import atomic_folder


def back_up(study: Study, folder: Path) -> None:
    """The copy is itself a study. Mephisto's files are left out: serving it rebuilds them."""
    with atomic_folder(folder) as new:
        new.chmod(0o700)
        for name in (SETTINGS_FILE, CONSENT_FILE):
            shutil.copy(study.folder / name, new)
        with closing(sqlite3.connect(new / DATABASE_FILE)) as copy:
            study.db.backup(copy)
