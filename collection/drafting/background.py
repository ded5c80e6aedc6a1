"""Drafting while a study is served."""

import asyncio
import time

from useevents.collection.drafting.queue import Drafting
from useevents.collection.study.folder import Study
from useevents.collection.workflow.jobs import Job
from useevents.errors import UserError
from useevents.progress import note

TICK_SECONDS = 0.5
DRAFTER_REST_SECONDS = 15


def drafting_job(study: Study) -> Job:
    drafting = Drafting(study)
    study.set_meta("drafter_problem", "")

    async def draft() -> None:
        settings, known_problem = study.settings, study.meta("drafter_problem")
        try:
            await drafting.draft_waiting()
        except UserError as error:
            if str(error) != known_problem:
                note(f"Drafts are waiting. {error}")
            # Rest before troubling the endpoint again, unless the researcher changes something.
            until = time.monotonic() + DRAFTER_REST_SECONDS
            while time.monotonic() < until and study.settings is settings:
                await asyncio.sleep(TICK_SECONDS)

    return Job(TICK_SECONDS, draft, drafting.close)
