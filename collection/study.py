"""A study folder: its settings and study.db, the one record of all work."""

import random
import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from useevents.collection.settings import Settings
from useevents.collection.settings_file import read_settings, write_settings
from useevents.errors import UserError, require_format
from useevents.files import atomic_folder

STUDY_FORMAT_VERSION = 1
SETTINGS_FILE = "study.toml"
DATABASE_FILE = "study.db"
CONSENT_FILE = "consent.txt"
DATA_FOLDER = Path(__file__).parent / "data"
BUSY_SECONDS = 30
DEFAULT_PORT = 8765


class Study:
    """An open study. Use it from one thread; other threads and processes open their own."""

    def __init__(self, folder: str | Path, settings: Settings | None = None) -> None:
        self.folder = Path(folder).resolve()
        if not (self.folder / DATABASE_FILE).is_file():
            raise UserError(f"{folder} is not a study. Create one with 'useevents init {folder}'.")
        self.db = connect(self.folder / DATABASE_FILE)
        version = self.value("PRAGMA user_version")
        require_format(folder, "study", version, STUDY_FORMAT_VERSION)
        if version < 1:
            raise UserError(f"{folder}/{DATABASE_FILE} is empty or no study's. Restore it from a backup.")
        self.settings = settings or read_settings(self.settings_path)
        self.id: str = self.meta("id")
        self.secret: str = self.meta("secret")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.db.close()

    @property
    def settings_path(self) -> Path:
        return self.folder / SETTINGS_FILE

    @property
    def url(self) -> str:
        """Where the study was last served, without a final slash."""
        return self.meta("url") or f"http://127.0.0.1:{DEFAULT_PORT}"

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and on disk when the outermost one ends. Never await inside one."""
        if self.db.in_transaction:
            yield
            return
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield

    def rows(self, sql: str, *parameters: object) -> list[sqlite3.Row]:
        return self.db.execute(sql, parameters).fetchall()

    def row(self, sql: str, *parameters: object) -> sqlite3.Row | None:
        row: sqlite3.Row | None = self.db.execute(sql, parameters).fetchone()
        return row

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        row = self.row(sql, *parameters)
        return None if row is None else row[0]

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.db.execute(sql, parameters)]

    def pairs(self, sql: str, *parameters: object) -> dict[Any, Any]:
        """The second column by the first."""
        return {row[0]: row[1] for row in self.db.execute(sql, parameters)}

    def execute(self, sql: str, *parameters: object) -> None:
        self.db.execute(sql, parameters)

    def insert(self, table: str, **columns: object) -> int:
        sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        return self.db.execute(sql, tuple(columns.values())).lastrowid or 0

    def meta(self, key: str) -> Any:
        return self.value("SELECT value FROM meta WHERE key = ?", key)

    def set_meta(self, key: str, value: str | float) -> None:
        self.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, value)

    def random(self, *purpose: object) -> random.Random:
        """The same draws for the same seed and purpose, across restarts."""
        return random.Random(repr((self.settings.seed, *purpose)))

    @contextmanager
    def running(self) -> Iterator[None]:
        """Held by whichever process serves or drafts; the system frees it if that process dies."""
        try:
            held = FileLock(self.folder / "running.lock").acquire(timeout=0)
        except Timeout:
            raise UserError(
                f"Another 'useevents serve' or 'draft' is already running on {self.folder}. Stop it first."
            ) from None
        with held:
            yield


def connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, cached_statements=256)
    db.row_factory = sqlite3.Row
    db.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
    return db


def create_study(folder: Path, objects_file: Path | None, settings: Settings) -> Study:
    # Imported here because it brings in the spreadsheet readers, which no other use of a study needs.
    from useevents.converters.objects import read_objects

    objects = read_objects(objects_file)
    with atomic_folder(folder) as new:
        # The folder holds workers' names and the key that signs their links.
        new.chmod(0o700)
        write_settings(new / SETTINGS_FILE, settings)
        (new / CONSENT_FILE).write_bytes((DATA_FOLDER / CONSENT_FILE).read_bytes())
        schema = "\n".join(path.read_text("utf-8") for path in sorted(DATA_FOLDER.glob("schema/*.sql")))
        meta = {
            "id": secrets.token_hex(3),
            "secret": secrets.token_urlsafe(32),
            "created_at": time.time(),
            "objects_source": objects_file.name if objects_file else "the model-written starter set",
        }
        # Object files are sorted by theme, and objects are offered in row order until they have been used.
        shuffled = random.Random(settings.seed).sample(objects, len(objects))
        with closing(connect(new / DATABASE_FILE)) as db, db:
            db.executescript(
                f"PRAGMA journal_mode = WAL; BEGIN; PRAGMA user_version = {STUDY_FORMAT_VERSION}; {schema}"
            )
            db.executemany("INSERT INTO meta VALUES (?, ?)", meta.items())
            db.executemany(
                "INSERT INTO objects (name, description) VALUES (?, ?)",
                ((thing.name, thing.description) for thing in shuffled),
            )
    return Study(folder)
