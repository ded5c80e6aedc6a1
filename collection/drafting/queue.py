"""Getting a draft for each narration that waits for one, once."""

import asyncio
from collections import Counter
from collections.abc import Callable
from functools import partial

from useevents.collection.drafting.budgeted import BudgetedDrafter
from useevents.collection.drafting.choice import drafter_settings
from useevents.collection.drafting.lessons import delete_what_withdrawn_workers_taught
from useevents.collection.store import ledger
from useevents.collection.store.drafts import add_draft
from useevents.collection.store.items import items_in_state
from useevents.collection.store.submissions import narration_of
from useevents.collection.study.folder import Study
from useevents.collection.workflow.items import refresh_item, refresh_unfinished_items
from useevents.errors import UserError
from useevents.grounding.backend import Draft
from useevents.grounding.settings import DrafterSettings
from useevents.progress import progress_bar

POLL_SECONDS = 0.25
PROBLEM = "drafter_problem"


class Drafting:
    """Use it only while holding `study.running()`, so that no other process asks for the same draft."""

    def __init__(self, study: Study) -> None:
        self._study = study
        delete_what_withdrawn_workers_taught(study)  # A restore may have brought one back.
        self._drafter = BudgetedDrafter(study, drafter_settings(study))
        self._is_failing = False
        # Whether a call that a crash cut short was billed cannot be known, so it counts at its most.
        ledger.write_off_llm_calls(study)

    @property
    def settings(self) -> DrafterSettings:
        return self._drafter.settings

    @property
    def is_current(self) -> bool:
        """Whether the study still wants this drafter, with this prompt."""
        wanted = drafter_settings(self._study), self._study.wording.drafter_opening
        return wanted == (self.settings, self._drafter.opening)

    async def close(self) -> None:
        await self._drafter.close()

    async def start_afresh(self) -> None:
        await self.close()
        self._drafter = BudgetedDrafter(self._study, drafter_settings(self._study))

    async def draft_waiting(self, on_draft: Callable[[Draft], None] = lambda draft: None) -> None:
        """Draft until nothing waits. A fault is raised once the calls under way have been saved."""
        if not self.is_current:
            await self.start_afresh()
        running: dict[asyncio.Task[Draft], int] = {}
        fault: BaseException | None = None
        try:
            while True:
                if fault is None and self.is_current:
                    for item_id in self._waiting(set(running.values())):
                        narration, save = narration_of(self._study, item_id), partial(self._save, item_id)
                        running[asyncio.create_task(self._drafter.draft(narration, save))] = item_id
                if not running:
                    break
                done, _ = await asyncio.wait(
                    running, timeout=POLL_SECONDS, return_when=asyncio.FIRST_COMPLETED
                )
                for task in done:
                    del running[task]
                    if error := task.exception():
                        fault = fault or error
                    else:
                        on_draft(task.result())
                    self._is_failing = fault is not None
        finally:
            for task in running:
                task.cancel()
        self._report(str(fault) if isinstance(fault, UserError) else "")
        if fault:
            raise fault

    def _waiting(self, under_way: set[int]) -> list[int]:
        """After a fault, one draft must succeed before many are risked."""
        room = 1 if self._is_failing else self.settings.concurrency
        oldest = items_in_state(self._study, "drafting", room)
        return [item_id for item_id in oldest if item_id not in under_way][: room - len(under_way)]

    def _save(self, item_id: int, draft: Draft) -> None:
        add_draft(self._study, item_id, draft)
        refresh_item(self._study, item_id)
        self._report("")

    def _report(self, problem: str) -> None:
        if problem != (self._study.meta(PROBLEM) or ""):
            self._study.set_meta(PROBLEM, problem)


async def draft_all(study: Study) -> Counter[str]:
    """Draft what waits, with a progress bar. Counts `model` drafts and `fallback` ones."""
    refresh_unfinished_items(study)
    drafting, counts = Drafting(study), Counter[str]()
    with progress_bar() as progress:
        bar = progress.add_task("Drafting", total=len(items_in_state(study, "drafting")))

        def count(draft: Draft) -> None:
            counts["fallback" if draft.fallback else "model"] += 1
            progress.advance(bar)

        try:
            await drafting.draft_waiting(count)
        finally:
            await drafting.close()
    return counts
