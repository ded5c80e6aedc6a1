"""Letting many workers' writes share one commit, and one wait for the disk."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from useevents.collection.store.database import Database

T = TypeVar("T")
GATHER_SECONDS = 0.02


class GroupCommit:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._waiting: list[tuple[Callable[[], object], asyncio.Future[Any]]] = []
        # What a savepoint would put back is otherwise written to a temporary file.
        db.execute("PRAGMA temp_store = MEMORY")

    async def write(self, change: Callable[[], T]) -> T:
        """Call `change` in a moment, and return or raise as it did once all that it wrote is on disk.

        Others' changes may come first, so it must read for itself whatever it rests on.
        """
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_later(GATHER_SECONDS, self._commit)
        outcome: asyncio.Future[T] = loop.create_future()
        self._waiting.append((change, outcome))
        return await outcome

    def _commit(self) -> None:
        group = [(change, outcome) for change, outcome in self._waiting if not outcome.cancelled()]
        self._waiting = []
        try:
            with self._db.shared_commit():
                replies = [self._make(change, outcome) for change, outcome in group]
        except Exception as error:
            replies = [partial(outcome.set_exception, error) for _, outcome in group]
        for reply in replies:
            reply()

    def _make(self, change: Callable[[], object], outcome: asyncio.Future[Any]) -> Callable[[], None]:
        try:
            return partial(outcome.set_result, change())
        except Exception as error:
            # On a full disk, SQLite may have given up the earlier changes too.
            if not self._db.connection.in_transaction:
                raise
            return partial(outcome.set_exception, error)
