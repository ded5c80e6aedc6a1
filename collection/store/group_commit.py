"""Letting many workers' writes share one wait for the disk."""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar

from useevents.collection.store.database import Database

T = TypeVar("T")
GATHER_SECONDS = 0.02


class GroupCommit:
    """Answer a worker only after `on_disk()`, if the answer rests on something given to `write()`."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._next_sync: asyncio.Task[None] | None = None

    def write(self, change: Callable[[], T]) -> T:
        """Commit without waiting for the disk. This survives a kill, but not yet a power cut."""
        self._db.execute("PRAGMA synchronous = NORMAL")
        try:
            return change()
        finally:
            self._db.execute("PRAGMA synchronous = FULL")

    async def on_disk(self) -> None:
        self._next_sync = self._next_sync or asyncio.create_task(self._sync())
        await asyncio.shield(self._next_sync)

    async def _sync(self) -> None:
        await asyncio.sleep(GATHER_SECONDS)
        self._next_sync = None
        # A full commit syncs the whole write-ahead log, and so every commit before it.
        self._db.set_meta("synced_at", time.time())
