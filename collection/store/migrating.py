"""Bringing study.db to today's format, which is the number of the last migration."""

import importlib
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path

from useevents.collection.store import migrations
from useevents.collection.store.database import Database

MIGRATIONS = sorted(
    path for path in Path(migrations.__file__).parent.glob("[0-9]*") if path.suffix in (".sql", ".py")
)


def latest_format() -> int:
    return len(MIGRATIONS)


def create_database(folder: Path) -> Database:
    db = Database(folder)
    db.rows("PRAGMA journal_mode = WAL")
    migrate(db)
    return db


def migrate(db: Database, guard: Callable[[], AbstractContextManager[object]] = nullcontext) -> None:
    """All that are due, in one transaction. `guard` is entered first, while nobody else can write."""
    # SQLite can rebuild a table only with the checks off, so they are made once, at the end.
    db.execute("PRAGMA foreign_keys = OFF")
    try:
        with ExitStack() as until_committed, db.transaction():
            # Read only now, since another process may have done them while this one waited.
            if due := MIGRATIONS[db.format_version :]:
                until_committed.enter_context(guard())
                for path in due:
                    _apply(db, path)
                if broken := db.row("PRAGMA foreign_key_check"):
                    raise sqlite3.IntegrityError(
                        f"a row of {broken['table']} has lost its {broken['parent']}"
                    )
                db.execute(f"PRAGMA user_version = {latest_format()}")
    finally:
        db.execute("PRAGMA foreign_keys = ON")


def _apply(db: Database, path: Path) -> None:
    if path.suffix == ".py":
        importlib.import_module(f"{migrations.__name__}.{path.stem}").migrate(db)
        return
    for statement in _statements(path.read_text("utf-8")):
        db.execute(statement)


def _statements(script: str) -> Iterator[str]:
    """sqlite3's own executescript would commit the transaction first."""
    statement = ""
    for part in script.split(";"):
        statement += f"{part};"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement
