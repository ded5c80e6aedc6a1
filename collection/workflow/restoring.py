"""Going back to a backup, without going back on what was decided about people or paid to them."""

import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from useevents.collection.store import carrying_over
from useevents.collection.store.database import DATABASE_FILE, Database
from useevents.collection.store.sittings import all_sittings
from useevents.collection.store.submissions import submission_by_id
from useevents.collection.store.workers import all_workers
from useevents.collection.study.backup import AUTOMATIC_BACKUPS, back_up, copy_missing_files
from useevents.collection.study.folder import SYNC_LOCK, Study
from useevents.collection.study.origin import COPIED_FROM, record_forgetting
from useevents.collection.workflow.bonuses import update_top_ups
from useevents.collection.workflow.erasure import ERASED, erase_name, erase_text, leave_no_trace
from useevents.collection.workflow.returns import withhold
from useevents.collection.workflow.reviews import adopt_verdict
from useevents.collection.workflow.rewards import update_reward
from useevents.collection.workflow.withdrawal import withdraw
from useevents.errors import UserError


def take_backup(study: Study, folder: Path) -> None:
    back_up(study, folder)
    with Database(folder) as copy:
        copy.set_meta(COPIED_FROM, study.meta(COPIED_FROM) or str(study.folder))


def restore(folder: Path, backup: Path, agree: Callable[[int], None]) -> Path | None:
    """Returns where the study that it replaced is kept. `agree` is told how many submissions will go."""
    if not (backup / DATABASE_FILE).is_file() or backup.resolve() == folder.resolve():
        raise UserError(f"{backup} is no backup of {folder}. Name a folder that 'useevents backup' wrote.")
    if not (folder / DATABASE_FILE).exists():
        folder.mkdir(0o700, parents=True, exist_ok=True)
        copy_missing_files(backup, folder)
        _put_in_place(backup, folder)
        with Study(folder) as study:
            catch_up(study)
        return None
    syncing = f"{folder} is syncing with Prolific. Try again shortly."
    with Study(folder) as study, study.running(), study.lock(SYNC_LOCK, syncing):
        (backups := study.folder / AUTOMATIC_BACKUPS).mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=backups) as staging:
            copy_missing_files(backup, Path(staging), drafters=False)
            _put_in_place(backup, Path(staging))
            with Study(staging, study.settings) as restored:
                if not _is_backup_of(restored, study):
                    raise UserError(f"{backup} is not an earlier state of {folder}, so nothing was restored.")
                with carrying_over.attached(restored, study.folder):
                    lost = carrying_over.lost_submission_count(restored)
                agree(lost)
                _carry_over(restored, study)
            kept = Path(tempfile.mkdtemp(prefix=time.strftime("replaced-%Y%m%d-"), dir=backups))
            back_up(study, kept)
            copy_missing_files(backup, folder)
            _put_in_place(Path(staging), folder)
    return kept


def catch_up(copy: Study) -> Path | None:
    """For a backup that is to be served in place of its study. Returns that one, if it is still there."""
    if not copy.meta(COPIED_FROM):
        return None
    origin = Path(copy.meta(COPIED_FROM))
    is_there = origin != copy.folder and (origin / DATABASE_FILE).is_file()
    with copy.running():
        if is_there:
            with Study(origin, copy.settings) as study:
                if is_there := _is_backup_of(copy, study):
                    _carry_over(copy, study)
        if not is_there:
            record_forgetting(copy)
        copy.set_meta(COPIED_FROM, "")
    return origin if is_there else None


def _put_in_place(source: Path, folder: Path) -> None:
    # Its records are of claims that are gone. Serving rebuilds them.
    shutil.rmtree(folder / "mephisto", ignore_errors=True)
    with Database(source) as db:
        db.copy_to(folder)


def _is_backup_of(backup: Study, study: Study) -> bool:
    with carrying_over.attached(backup, study.folder):
        return backup.id == study.id and carrying_over.is_ancestor(backup)


def _carry_over(backup: Study, study: Study) -> None:
    with carrying_over.attached(backup, study.folder), backup.transaction():
        before = {worker.id: worker for worker in all_workers(backup)}
        carrying_over.copy_people_and_money(backup)
        _follow_reviews(backup)
        blanked = []
        for worker in all_workers(backup):
            if worker.standing == "withdrawn":
                withdraw(backup, worker)
                blanked += [worker] * carrying_over.has_erased_text(backup, worker.id, ERASED)
            if worker.is_erased and not before.get(worker.id, worker).is_erased:
                erase_name(backup, before[worker.id])
        for sitting in all_sittings(backup):
            if sitting.withdrawal:
                withhold(backup, sitting, withheld=sitting.withdrawal != "denied")
    for worker in blanked:
        erase_text(backup, worker)
    if any(worker.is_erased for worker in all_workers(backup)):
        leave_no_trace(backup, "erase STUDY PSEUDONYM")
    backup.set_meta(COPIED_FROM, "")


def _follow_reviews(backup: Study) -> None:
    """Later reviews are lost, except those that made or lifted a rejection, and so changed someone's pay."""
    for later in carrying_over.reviews_since(backup):
        submission = submission_by_id(backup, later.submission_id)
        if "rejected" in (later.verdict, submission.verdict):
            adopt_verdict(backup, submission, later.verdict, later.reason)
        else:
            update_reward(backup, later.claim_id)
    for worker in all_workers(backup):
        update_top_ups(backup, worker.id)
