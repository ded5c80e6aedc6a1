"""A backup's tie to its study, which goes on to pay people and withdraw work without the backup's knowing."""

import shlex
import time
from pathlib import Path

from useevents.collection.store import carrying_over
from useevents.collection.store.database import DATABASE_FILE, Database
from useevents.collection.study.backup import AUTOMATIC_BACKUPS
from useevents.collection.study.folder import Study
from useevents.errors import UserError
from useevents.progress import note

COPIED_FROM = "copied_from"
_FORGOT_UNTIL = "forgot_until"


def open_to_pay(folder: Path) -> Study:
    """A backup would pay again whatever its study pays."""
    require_original(study := Study(folder))
    return study


def open_to_export(folder: Path) -> Study:
    """A backup will do until its study has withdrawn, erased, edited or exported anything since."""
    study = Study(folder)
    if origin := _living_origin(study):
        with Study(origin, study.settings), carrying_over.attached(study, origin):
            is_behind = carrying_over.exports_would_differ(study)
        if is_behind:
            raise _refusal(study, origin, "lacks its later withdrawals, erasures, edits or exports")
    return study


def require_original(study: Study) -> None:
    if origin := _living_origin(study):
        raise _refusal(study, origin, "could pay again what that one pays")


def record_forgetting(study: Study) -> None:
    """For a backup that stands in for a study which is no longer there to be asked."""
    study.set_meta(_FORGOT_UNTIL, time.time())


def may_have_forgotten(study: Study, started: float | None) -> bool:
    """Whether it may have paid for a sitting that began then, and lost the record of that."""
    return started is not None and started <= (study.meta(_FORGOT_UNTIL) or 0)


def _living_origin(copy: Study) -> Path | None:
    if copy.folder.parent.name == AUTOMATIC_BACKUPS and copy.folder.name.startswith(("format-", "replaced-")):
        origin = copy.folder.parents[1]
    elif copy.meta(COPIED_FROM):
        origin = Path(copy.meta(COPIED_FROM))
    else:
        return None
    if origin != copy.folder and (origin / DATABASE_FILE).is_file():
        with Database(origin) as db:
            if db.meta("id") == copy.id:
                return origin
    note(f"This is a backup of {origin}, which is gone, with its later payments, withdrawals and erasures.")
    record_forgetting(copy)
    if origin == copy.folder:  # It has been moved into the study's place.
        copy.set_meta(COPIED_FROM, "")
    return None


def _refusal(copy: Study, origin: Path, why: str) -> UserError:
    command = shlex.join(["useevents", "restore", str(origin), "--from", str(copy.folder)])
    return UserError(f"This is a backup of {origin}, and {why}. Use that study, or first run: {command}")
