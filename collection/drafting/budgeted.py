"""A drafter whose calls come out of the study's budget."""

import asyncio
import math
import sqlite3
import uuid
from collections.abc import Callable
from decimal import Decimal

from useevents.collection.store import ledger
from useevents.collection.study.folder import Study
from useevents.collection.study.origin import require_original
from useevents.collection.workflow.budget import can_afford
from useevents.errors import UserError
from useevents.events import Narration
from useevents.grounding.backend import Draft, DrafterUnavailable, Tokens
from useevents.grounding.drafter import Drafter
from useevents.grounding.settings import DrafterSettings


class BudgetedDrafter(Drafter):
    def __init__(self, study: Study, settings: DrafterSettings) -> None:
        if settings.cost(1, 1):
            require_original(study)
        super().__init__(settings, study.wording.drafter_opening)
        self._study = study

    async def draft(self, narration: Narration, save: Callable[[Draft], None] = lambda _: None) -> Draft:
        """`save` shares a transaction with the charge."""
        key = self._reserve(math.ceil(self._cents(self.most_tokens(narration))))
        try:
            draft = await super().draft(narration)
        except DrafterUnavailable as error:
            with self._study.transaction():
                self._charge(key, error.tokens)
            raise
        while True:
            try:
                with self._study.transaction():
                    self._charge(key, draft.tokens)
                    save(draft)
                return draft
            except sqlite3.OperationalError:
                # The disk is full or busy. The draft has been paid for, so it is kept until it can be saved.
                await asyncio.sleep(1)

    def _cents(self, tokens: Tokens) -> Decimal:
        return self.settings.cost(*tokens) * 100

    def _reserve(self, cents: int) -> str | None:
        if not cents:
            return None
        key = f"draft:{uuid.uuid4().hex}"
        with self._study.transaction():
            if not can_afford(self._study, cents):
                raise UserError("Drafts would pass the budget. Set a higher budget.cap_cents in study.toml.")
            ledger.enter(self._study, key, "llm", cents, "sending")
        return key

    def _charge(self, key: str | None, tokens: Tokens) -> None:
        """A draft often costs a fraction of a cent, so the running total is rounded up, not each call."""
        if key is not None:
            before = Decimal(self._study.meta("llm_cents") or 0)
            after = before + self._cents(tokens)
            self._study.set_meta("llm_cents", str(after))
            ledger.enter(self._study, key, "llm", math.ceil(after) - math.ceil(before), "paid")
