"""Which consent text is in force, and who must be asked to agree to it."""

from pathlib import Path

from useevents.collection.store.consents import (
    ConsentText,
    add_consent_text,
    has_major_change_since,
    latest_consent_text,
    save_minor,
    text_agreed_to,
)
from useevents.collection.study.consent_file import CONSENT_FILE, read_consent
from useevents.collection.study.folder import Study
from useevents.errors import UserError
from useevents.files import atomic_file


def consent_in_force(study: Study) -> ConsentText:
    """The file's text, stored if it is new. The last one holds while the file is unreadable, as in a save."""
    latest = latest_consent_text(study)
    try:
        if latest and latest.body == read_consent(study.folder / CONSENT_FILE):
            return latest
        return _store(study)
    except (UserError, FileNotFoundError):
        if latest is None:
            raise
        return latest


def has_consented(study: Study, worker_id: int) -> bool:
    consent_in_force(study)
    agreed = text_agreed_to(study, worker_id)
    return agreed is not None and not has_major_change_since(study, agreed.body)


def mark_change(study: Study, *, is_minor: bool, new_file: Path | None = None) -> ConsentText:
    """Mark the latest change. A `new_file` takes effect with its mark, so that nobody is asked in between."""
    with study.transaction():
        if new_file:
            body = read_consent(new_file)
            if body == consent_in_force(study).body:
                raise UserError(f"{new_file} has the text that is in force already.")
            with atomic_file(study.folder / CONSENT_FILE) as file:
                file.write(body + "\n")
        text = _store(study)
        if text.version == 1:
            raise UserError("The consent text has not changed, so there is nothing to mark.")
        save_minor(study, text.version, is_minor)
    return text


def _store(study: Study) -> ConsentText:
    with study.transaction():
        latest, body = latest_consent_text(study), read_consent(study.folder / CONSENT_FILE)
        return latest if latest and latest.body == body else add_consent_text(study, body)
