"""Making a new study."""

import random
import secrets
import time
from pathlib import Path

from useevents.collection.store.migrating import create_database
from useevents.collection.store.objects import add_objects
from useevents.collection.study.built_in_wording import built_in_text, checked_setting, write_missing_wording
from useevents.collection.study.consent_file import CONSENT_FILE
from useevents.collection.study.folder import Study
from useevents.collection.study.settings import Settings
from useevents.collection.study.settings_file import SETTINGS_FILE, write_settings
from useevents.collection.study.texts import DATA_FOLDER
from useevents.converters.columns import Columns
from useevents.errors import UserError
from useevents.files import atomic_folder


def create_study(
    folder: Path,
    objects_file: Path | None,
    settings: Settings,
    columns: Columns | None = None,
    setting: str | None = None,
) -> Study:
    # Imported here because it brings in the spreadsheet readers.
    from useevents.converters.objects import read_objects

    if setting is not None:
        setting = checked_setting(setting)
        if objects_file is None:
            raise UserError(
                "The starter objects are from the paper's setting. Give yours with --objects FILE."
            )
    objects = read_objects(objects_file, columns)
    with atomic_folder(folder) as new:
        # The folder holds workers' names and the key that signs their links.
        new.chmod(0o700)
        write_settings(new / SETTINGS_FILE, settings)
        (new / CONSENT_FILE).write_bytes(built_in_text(DATA_FOLDER / CONSENT_FILE, setting).encode())
        write_missing_wording(new, setting)
        with create_database(new) as db, db.transaction():
            db.set_meta("id", secrets.token_hex(3))
            db.set_meta("secret", secrets.token_urlsafe(32))
            db.set_meta("created_at", time.time())
            if setting:
                db.set_meta("setting", setting)
            db.set_meta(
                "objects_source", objects_file.name if objects_file else "the model-written starter set"
            )
            # Object files are sorted by theme, and objects are offered in row order until they are used.
            add_objects(db, random.Random(settings.seed).sample(objects, len(objects)))
    return Study(folder)
