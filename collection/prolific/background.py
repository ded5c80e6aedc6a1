"""Keeping in step with Prolific while a study is served."""

import asyncio
import time
from contextlib import suppress

from useevents.collection.prolific.client import Prolific
from useevents.collection.prolific.listings import require_one_service, sync_lock
from useevents.collection.prolific.steering import pause
from useevents.collection.prolific.sync import sync, unfinished_listings
from useevents.collection.store.listings import SYNCS_ASKED, SYNCS_SERVED, listings
from useevents.collection.study.folder import Study
from useevents.collection.workflow.jobs import Job
from useevents.errors import UserError
from useevents.progress import note

POLL_SECONDS = 0.25
PAUSE_ON_EXIT_SECONDS = 2


class Syncing:
    def __init__(self, study: Study) -> None:
        self._study = study
        self._next_sync = 0.0
        self._syncs_asked: int | None = None
        self.job = Job(0, self._sync_when_due, self._pause_listings)

    def hurry(self) -> None:
        self._next_sync = 0

    async def _sync_when_due(self) -> None:
        study = self._study
        while time.monotonic() < self._next_sync and study.meta(SYNCS_ASKED) == self._syncs_asked:
            await asyncio.sleep(min(POLL_SECONDS, study.settings.prolific.sync_seconds))
        self._syncs_asked = study.meta(SYNCS_ASKED)
        try:
            if unfinished_listings(study):
                async with Prolific(study.settings.prolific) as prolific:
                    problems = await sync(study, prolific, serving=True)
                study.set_meta(SYNCS_SERVED, self._syncs_asked or 0)
                if problems:
                    raise UserError(problems[0])
        finally:
            self._next_sync = time.monotonic() + study.settings.prolific.sync_seconds

    async def _pause_listings(self) -> None:
        """Nobody should be sent to a server that has stopped. The next one resumes them."""
        study = self._study
        if not any(listing.status == "ACTIVE" for listing in listings(study)):
            return
        with suppress(UserError, TimeoutError):
            require_one_service(study)
            async with (
                asyncio.timeout(PAUSE_ON_EXIT_SECONDS),
                sync_lock(study),
                Prolific(study.settings.prolific) as prolific,
            ):
                for listing in listings(study):
                    await pause(study, prolific, listing)
            note("Recruiting on Prolific is paused until the study is served again.")
            return
        note("Prolific may still be sending people. Run 'useevents prolific pause', or serve again.")
