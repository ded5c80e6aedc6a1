"""Trying a drafter on events whose groundings are known."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from useevents.errors import UserError
from useevents.events import Event, Grounding, Narration, assemble_event, split_event
from useevents.grounding.backend import Draft
from useevents.grounding.drafter import Drafter, unchanged_grounding
from useevents.grounding.scoring import Score, score_drafts
from useevents.progress import progress_bar


@dataclass(frozen=True)
class Trial:
    events: Sequence[Event]
    drafts: Sequence[Draft]
    seconds: float
    """From start to end, loading the model included."""
    cost: Decimal

    @property
    def score(self) -> Score:
        return score_against(self.events, [draft.grounding for draft in self.drafts])

    @property
    def drafter(self) -> str:
        return self.drafts[0].model

    @property
    def fallbacks(self) -> int:
        return sum(draft.fallback for draft in self.drafts)

    def summary(self) -> dict[str, object]:
        return {
            "drafter": self.drafter,
            "events": len(self.events),
            **self.score.with_mean(),
            "fallbacks": self.fallbacks,
            "seconds_a_draft": self.seconds / len(self.events),
            "cost": float(self.cost),
        }

    @property
    def drafted_events(self) -> list[Event]:
        return [
            assemble_event(event.id, split_event(event)[0], draft.grounding)
            for event, draft in zip(self.events, self.drafts, strict=True)
        ]


def score_against(events: Sequence[Event], drafts: Sequence[Grounding]) -> Score:
    known = zip(map(split_event, events), drafts, strict=True)
    return score_drafts([(narration, draft, reference) for (narration, reference), draft in known])


def unchanged_score(events: Sequence[Event]) -> Score:
    return score_against(events, [unchanged_grounding(split_event(event)[0]) for event in events])


def run_trial(events: Sequence[Event], drafter: Drafter) -> Trial:
    """The drafter sees each event's narration and nothing of its grounding. It is closed afterwards."""
    began = time.monotonic()
    drafts = asyncio.run(_draft_all([split_event(event)[0] for event in events], drafter))
    cost = sum((drafter.settings.cost(*draft.tokens) for draft in drafts), Decimal(0))
    return Trial(events, drafts, time.monotonic() - began, cost)


async def _draft_all(narrations: list[Narration], drafter: Drafter) -> list[Draft]:
    """After a fault nothing more is asked, and the calls under way finish, so that their cost is known."""
    drafts: dict[int, Draft] = {}
    faults: list[UserError] = []
    waiting = iter(enumerate(narrations))

    async def work() -> None:
        while not faults and (job := next(waiting, None)):
            try:
                drafts[job[0]] = await drafter.draft(job[1])
                progress.advance(bar)
            except UserError as error:
                faults.append(error)

    with progress_bar() as progress:
        bar = progress.add_task("Drafting", total=len(narrations))
        try:
            await asyncio.gather(*(work() for _ in range(drafter.settings.concurrency)))
        finally:
            await drafter.close()
    if faults:
        raise faults[0]
    return [drafts[number] for number in range(len(narrations))]
