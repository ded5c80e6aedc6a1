"""An open study: its settings and study.db, the one record of all work."""

import random
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from useevents.collection.store.database import DATABASE_FILE, Database
from useevents.collection.store.migrating import latest_format, migrate
from useevents.collection.study.backup import back_up_before_upgrade
from useevents.collection.study.currency import hold_currency
from useevents.collection.study.settings import Settings
from useevents.collection.study.settings_file import SETTINGS_FILE, read_settings
from useevents.errors import UserError, require_format
from useevents.progress import note, working

if TYPE_CHECKING:
    from useevents.collection.study.wording import Wording

DEFAULT_PORT = 8765
RUNNING_LOCK, SYNC_LOCK = "running.lock", "prolific.lock"


class Study(Database):
    """Use it from one thread; other threads and processes open their own. Opening upgrades an older one."""

    def __init__(self, folder: str | Path, settings: Settings | None = None) -> None:
        if not Path(folder, DATABASE_FILE).is_file():
            raise UserError(f"{folder} is not a study. Create one with 'useevents init {folder}'.")
        super().__init__(Path(folder).resolve())
        version = self.format_version
        require_format(folder, "study", version, latest_format())
        if version < 1:
            raise UserError(f"{folder}/{DATABASE_FILE} is empty or no study's. Restore it from a backup.")
        self.settings = settings or read_settings(self.settings_path)
        if version < latest_format():
            with working("Upgrading the study"):
                migrate(self, self._alone_and_backed_up)
        if settings is None:
            hold_currency(self, self.settings.budget.currency)
        self.id: str = self.meta("id")
        self.secret: str = self.meta("secret")

    def reload_settings(self) -> None:
        settings = read_settings(self.settings_path)
        hold_currency(self, settings.budget.currency)
        self.settings = settings

    @property
    def setting(self) -> str | None:
        """Where its events take place. None is the paper's setting."""
        setting: str | None = self.meta("setting")
        return setting

    @cached_property
    def wording(self) -> "Wording":
        # Imported here because it brings in the engine, which most commands do without.
        from useevents.collection.study.built_in_wording import write_missing_wording
        from useevents.collection.study.wording import read_wording

        write_missing_wording(self.folder, self.setting)
        return read_wording(self.folder, self.setting)

    @property
    def settings_path(self) -> Path:
        return self.folder / SETTINGS_FILE

    @property
    def url(self) -> str:
        """Where the study was last served, without a final slash."""
        return self.meta("url") or f"http://127.0.0.1:{DEFAULT_PORT}"

    def random(self, *purpose: object) -> random.Random:
        """The same draws for the same seed and purpose, across restarts."""
        return random.Random(repr((self.settings.seed, *purpose)))

    def running(self) -> AbstractContextManager[object]:
        """Held by whichever process serves or drafts; the system frees it if that process dies."""
        busy = f"Another 'useevents serve' or 'draft' is already running on {self.folder}. Stop it first."
        return self.lock(RUNNING_LOCK, busy)

    def is_running(self) -> bool:
        try:
            with self.lock(RUNNING_LOCK, "", wait_seconds=0):
                return False
        except UserError:
            return True

    def lock(self, name: str, busy: str, wait_seconds: float = 0.1) -> AbstractContextManager[object]:
        """The wait outlasts another process's `is_running`."""
        from filelock import FileLock, Timeout  # Slow to import, and most commands take no lock.

        try:
            return FileLock(self.folder / name).acquire(timeout=wait_seconds)
        except Timeout:
            raise UserError(busy) from None

    @contextmanager
    def _alone_and_backed_up(self) -> Iterator[None]:
        busy = (
            f"An older useevents is running on {self.folder}, which this one must upgrade. "
            "Stop that one's 'serve', 'draft' or 'prolific sync' first."
        )
        with self.lock(RUNNING_LOCK, busy), self.lock(SYNC_LOCK, busy):
            backup = back_up_before_upgrade(self)
            yield
        note(f"Upgraded the study to format {latest_format()}. {backup} holds it as it was.")
