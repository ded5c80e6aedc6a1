"""Drafting while a study is served: resting after a fault, and stopping if faults cost money."""

import asyncio
import shlex
import time

from useevents.collection.drafting.queue import PROBLEM, Drafting
from useevents.collection.study.folder import Study
from useevents.collection.workflow.jobs import Job
from useevents.errors import UserError
from useevents.grounding.backend import DrafterUnavailable, RepliesUnusable
from useevents.progress import note

TICK_SECONDS = 0.5
FIRST_REST_SECONDS, LONGEST_REST_SECONDS = 15, 240
MOST_COSTLY_FAULTS = 3


class _Background:
    def __init__(self, study: Study) -> None:
        self._study = study
        self.drafting = Drafting(study)
        self._faults = self._costly_faults = 0
        study.set_meta(PROBLEM, "")

    async def draft(self) -> None:
        known_problem = self._study.meta(PROBLEM)
        try:
            await self.drafting.draft_waiting(lambda _: self._forget_faults())
        except UserError as error:
            self._faults += 1
            self._costly_faults += isinstance(error, DrafterUnavailable) and any(error.tokens)
            if isinstance(error, RepliesUnusable) or self._costly_faults >= MOST_COSTLY_FAULTS:
                await self._stop(error)
                return
            if str(error) != known_problem:
                note(f"Drafts are waiting. {error}")
            await self._rest()

    def _forget_faults(self) -> None:
        self._faults = self._costly_faults = 0

    def _is_undisturbed(self) -> bool:
        """`drafter resume` clears the problem."""
        return bool(self._study.meta(PROBLEM)) and self.drafting.is_current

    async def _rest(self) -> None:
        settings = self._study.settings
        until = time.monotonic() + min(FIRST_REST_SECONDS * 2 ** (self._faults - 1), LONGEST_REST_SECONDS)
        while time.monotonic() < until and self._study.settings is settings and self._is_undisturbed():
            await asyncio.sleep(TICK_SECONDS)

    async def _stop(self, error: UserError) -> None:
        command = f"useevents drafter resume {shlex.quote(str(self._study.folder))}"
        problem = f"{error} Drafting has stopped, so that no more is spent."
        self._study.set_meta(PROBLEM, problem)
        note(f"{problem} To try again, run: {command}")
        while self._is_undisturbed():
            await asyncio.sleep(TICK_SECONDS)
        self._forget_faults()
        await self.drafting.start_afresh()


def drafting_job(study: Study) -> Job:
    background = _Background(study)
    return Job(TICK_SECONDS, background.draft, background.drafting.close)
