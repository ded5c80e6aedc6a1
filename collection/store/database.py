"""The connection to study.db."""

import sqlite3
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

DATABASE_FILE = "study.db"
BUSY_SECONDS = 30
CACHE_KIB = 32 << 10
"""For the indexes of a large study. It fills only as pages are read."""
Row = TypeVar("Row")


class Database:
    """Use it from one thread. Only the store calls the methods that take SQL or a table's name."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._is_between_transactions = False
        self.connection = sqlite3.connect(
            folder / DATABASE_FILE, timeout=BUSY_SECONDS, isolation_level=None, cached_statements=256
        )
        self.connection.row_factory = sqlite3.Row
        self.connection.executescript(
            "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"
            f"PRAGMA cache_size = -{CACHE_KIB}"
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.connection.close()

    @property
    def format_version(self) -> int:
        return self.number("PRAGMA user_version")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and on disk when the outermost one ends. Never await inside one."""
        if self._is_between_transactions:
            with self._savepoint():
                yield
        elif self.connection.in_transaction:
            yield
        else:
            self.connection.execute("BEGIN IMMEDIATE")
            with self.connection:
                yield

    @contextmanager
    def shared_commit(self) -> Iterator[None]:
        """Each transaction inside is still all or nothing, but none is on disk until this ends."""
        with self.transaction():
            self._is_between_transactions = True
            try:
                yield
            finally:
                self._is_between_transactions = False

    @contextmanager
    def _savepoint(self) -> Iterator[None]:
        self.connection.execute("SAVEPOINT one")
        self._is_between_transactions = False
        try:
            yield
        except BaseException:
            if self.connection.in_transaction:
                self.connection.execute("ROLLBACK TO one")
            raise
        finally:
            if self.connection.in_transaction:
                self._is_between_transactions = True
                self.connection.execute("RELEASE one")

    def meta(self, key: str) -> Any:
        return self.value("SELECT value FROM meta WHERE key = ?", key)

    def set_meta(self, key: str, value: str | float) -> None:
        self.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, value)

    def copy_to(self, folder: Path) -> None:
        """What has been committed, even while this connection or another is writing."""
        with Database(self.folder) as source, Database(folder) as copy:
            source.connection.backup(copy.connection)

    def purge(self) -> None:
        """Leave nothing that was deleted in free pages or in the write-ahead log."""
        self.execute("VACUUM")
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def stream(self, make: Callable[..., Row], sql: str, *parameters: object) -> Generator[Row, None, None]:
        """Each row as `make(**columns)`, read when it is needed. Close it if you stop early."""
        with closing(self.connection.execute(sql, parameters)) as cursor:
            names = [column[0] for column in cursor.description]
            for row in cursor:
                yield make(**dict(zip(names, row, strict=True)))

    def records(self, make: Callable[..., Row], sql: str, *parameters: object) -> list[Row]:
        return list(self.stream(make, sql, *parameters))

    def record(self, make: Callable[..., Row], sql: str, *parameters: object) -> Row | None:
        with closing(self.stream(make, sql, *parameters)) as rows:
            return next(rows, None)

    def rows(self, sql: str, *parameters: object) -> list[sqlite3.Row]:
        return self.connection.execute(sql, parameters).fetchall()

    def row(self, sql: str, *parameters: object) -> sqlite3.Row | None:
        row: sqlite3.Row | None = self.connection.execute(sql, parameters).fetchone()
        return row

    def exists(self, sql: str, *parameters: object) -> bool:
        return self.row(sql, *parameters) is not None

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        row = self.row(sql, *parameters)
        return None if row is None else row[0]

    def number(self, sql: str, *parameters: object) -> int:
        """The same as a whole number, with 0 for none."""
        return int(self.value(sql, *parameters) or 0)

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.connection.execute(sql, parameters)]

    def pairs(self, sql: str, *parameters: object) -> dict[Any, Any]:
        """The second column by the first."""
        return {row[0]: row[1] for row in self.connection.execute(sql, parameters)}

    def execute(self, sql: str, *parameters: object) -> None:
        self.connection.execute(sql, parameters)

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self.connection.executemany(sql, rows)

    def insert(self, table: str, **columns: object) -> int:
        sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        return self.connection.execute(sql, tuple(columns.values())).lastrowid or 0

    def update(self, table: str, row_id: int, **columns: object) -> None:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        self.execute(f"UPDATE {table} SET {assignments} WHERE rowid = ?", *columns.values(), row_id)
