"""Getting a draft for each narration that waits for one, once, within the budget."""

import asyncio
import math
import sqlite3
import time
from collections import Counter
from collections.abc import Callable
from decimal import Decimal

from useevents.collection.store import ledger
from useevents.collection.store.drafts import add_draft
from useevents.collection.store.items import items_in_state
from useevents.collection.store.submissions import narration_of
from useevents.collection.study.folder import Study
from useevents.collection.workflow.budget import can_afford
from useevents.collection.workflow.items import refresh_item, refresh_unfinished_items
from useevents.errors import UserError
from useevents.grounding.backend import DrafterUnavailable
from useevents.grounding.drafter import Draft, Drafter
from useevents.progress import progress_bar

POLL_SECONDS = 0.25


class Drafting:
    """Use it only while holding `study.running()`, so that no other process asks for the same draft."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._settings = study.settings.drafter
        self._drafter = Drafter(self._settings)
        # Whether a call that a crash cut short was billed cannot be known, so it counts at its most.
        ledger.write_off_llm_calls(study)

    async def close(self) -> None:
        await self._drafter.close()

    async def draft_waiting(self, on_draft: Callable[[Draft], None] = lambda draft: None) -> None:
        """Draft until nothing waits. A fault is raised once the calls under way have been saved."""
        if self._settings != self._study.settings.drafter:
            await self.close()
            self._settings = self._study.settings.drafter
            self._drafter = Drafter(self._settings)
        running: dict[asyncio.Task[Draft], int] = {}
        fault: BaseException | None = None
        try:
            while True:
                if fault is None and self._settings == self._study.settings.drafter:
                    for item_id in self._waiting(set(running.values())):
                        running[asyncio.create_task(self._draft(item_id))] = item_id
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
        finally:
            for task in running:
                task.cancel()
        problem = str(fault) if isinstance(fault, UserError) else ""
        if problem != (self._study.meta("drafter_problem") or ""):
            self._study.set_meta("drafter_problem", problem)
        if fault:
            raise fault

    def _waiting(self, under_way: set[int]) -> list[int]:
        room = self._drafter.concurrency
        oldest = items_in_state(self._study, "drafting", room)
        return [item_id for item_id in oldest if item_id not in under_way][: room - len(under_way)]

    async def _draft(self, item_id: int) -> Draft:
        study, narration = self._study, narration_of(self._study, item_id)
        key = self._reserve(item_id, math.ceil(self._cents(*self._drafter.most_tokens(narration))))
        try:
            draft = await self._drafter.draft(narration)
        except DrafterUnavailable as error:
            with study.transaction():
                self._charge(key, error.prompt_tokens, error.completion_tokens)
            raise
        while True:
            try:
                with study.transaction():
                    add_draft(study, item_id, draft)
                    self._charge(key, draft.prompt_tokens, draft.completion_tokens)
                    refresh_item(study, item_id)
                return draft
            except sqlite3.OperationalError:
                # The disk is full or busy. The draft has been paid for, so it is kept until it can be saved.
                await asyncio.sleep(1)

    def _cents(self, prompt_tokens: int, completion_tokens: int) -> Decimal:
        return self._settings.cost(prompt_tokens, completion_tokens) * 100

    def _reserve(self, item_id: int, cents: int) -> str | None:
        if not cents:
            return None
        key = f"draft:{item_id}:{time.time_ns()}"
        with self._study.transaction():
            if not can_afford(self._study, cents):
                raise UserError("Drafts would pass the budget. Set a higher budget.cap_cents in study.toml.")
            ledger.enter(self._study, key, "llm", cents, "sending")
        return key

    def _charge(self, key: str | None, prompt_tokens: int, completion_tokens: int) -> None:
        """A draft often costs a fraction of a cent, so the running total is rounded up, not each call."""
        if key is not None:
            before = Decimal(self._study.meta("llm_cents") or 0)
            after = before + self._cents(prompt_tokens, completion_tokens)
            self._study.set_meta("llm_cents", str(after))
            ledger.enter(self._study, key, "llm", math.ceil(after) - math.ceil(before), "paid")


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
