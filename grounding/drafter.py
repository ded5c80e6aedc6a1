"""Drafts of a narration's grounding, for a worker to correct. Every draft executes."""

import asyncio
import time
from dataclasses import dataclass

from useevents.events import ACTOR, Grounding, Narration, Thing
from useevents.grounding.backend import (
    NO_TOKENS,
    Backend,
    Completion,
    Draft,
    DrafterUnavailable,
    Opening,
    RepliesUnusable,
    Request,
    RequestFailed,
    Tokens,
)
from useevents.grounding.chat.endpoint import Endpoint
from useevents.grounding.chat.prompt import most_prompt_tokens
from useevents.grounding.checks import draft_problem
from useevents.grounding.local import LocalProcess
from useevents.grounding.settings import DrafterSettings
from useevents.grounding.small.adapters import drafter_name

SUSPICIOUS_RUN = 3
"""After this many fallbacks in a row, the model must show that it can draft at all."""
LONGEST_RUN = 20
"""This many in a row from unusable replies stop drafting even if it can."""

_HARMLESS = Narration(
    kind="normal",
    primary=Thing(name="apple", description="A red apple."),
    secondary=Thing(name="basket", description="A wicker basket."),
    phrase="put the apple in the basket",
    narration="You put the apple in the basket.",
)


def unchanged_grounding(narration: Narration) -> Grounding:
    """The grounding in which nothing happens to either object."""
    verb = "tries to use" if narration.kind == "failed" else "uses"
    things = " with ".join(f"the {thing.name}" for thing in narration.objects.values())
    return Grounding(held="primary" if narration.secondary else "none", external=f"{ACTOR} {verb} {things}.")


@dataclass
class _Bill:
    tokens: Tokens = NO_TOKENS


class Drafter:
    """Starts nothing until the first draft. Use it from one event loop, and close it.

    Providers word their errors in every way, so whether one narration or the endpoint is at fault is not
    read from the error. It is found by asking about a harmless narration.
    """

    def __init__(self, settings: DrafterSettings, opening: Opening = ()) -> None:
        self.settings, self.opening = settings, opening
        self._slots = asyncio.Semaphore(settings.concurrency)
        self._backend: Backend = LocalProcess(settings) if settings.backend == "local" else Endpoint(settings)
        self._fallbacks_in_a_row = 0
        self._trying = asyncio.Lock()
        self._last_trial: tuple[float, Completion | DrafterUnavailable] = (0.0, Completion())

    def most_tokens(self, narration: Narration) -> Tokens:
        """The most that `draft` can use: every attempt, each followed by the harmless narration."""
        attempts = self.settings.attempts
        prompts = most_prompt_tokens(narration, self.opening) + most_prompt_tokens(_HARMLESS, self.opening)
        return Tokens(attempts * prompts, attempts * 2 * self.settings.max_tokens)

    async def draft(self, narration: Narration) -> Draft:
        """Raises DrafterUnavailable if the fault is not this narration's. It may be called again later."""
        bill = _Bill()
        async with self._slots:
            try:
                reply, attempts = await self._best_reply(narration, bill)
            except DrafterUnavailable as error:
                raise type(error)(str(error), bill.tokens) from None
        return Draft(
            grounding=reply.grounding or unchanged_grounding(narration),
            fallback=reply.grounding is None,
            cause=reply.mistake,
            model=drafter_name(self.settings),
            attempts=attempts,
            prompt_tokens=bill.tokens.prompt,
            completion_tokens=bill.tokens.completion,
        )

    async def close(self) -> None:
        await self._backend.close()

    async def _best_reply(self, narration: Narration, bill: _Bill) -> tuple[Completion, int]:
        mistake = None
        for attempt in range(1, self.settings.attempts + 1):
            try:
                reply = await self._ask(Request(narration=narration, mistake=mistake, attempt=attempt), bill)
            except RequestFailed as error:
                await self._try_harmless(bill)
                if attempt == self.settings.attempts:
                    return Completion(mistake=str(error)), attempt
                continue
            if reply.grounding or reply.final:
                break
            mistake = reply.mistake
        self._fallbacks_in_a_row = run = 0 if reply.grounding else self._fallbacks_in_a_row + 1
        if run > SUSPICIOUS_RUN:
            if (run > LONGEST_RUN and not reply.final) or not (await self._try_harmless(bill)).grounding:
                raise RepliesUnusable(
                    f"{self.settings.model} gave no usable reply for {run} narrations in a row. "
                    f"The last time: {reply.mistake} Check the settings under [drafter]."
                )
            self._fallbacks_in_a_row *= not reply.final
        return reply, attempt

    async def _ask(self, request: Request, bill: _Bill) -> Completion:
        try:
            reply = await self._backend.complete(request.model_copy(update={"opening": self.opening}))
        except DrafterUnavailable as error:
            bill.tokens = bill.tokens.plus(error.tokens)
            raise
        bill.tokens = bill.tokens.plus(reply.tokens)
        problem = reply.grounding and draft_problem(request.narration, reply.grounding)
        return Completion(mistake=problem) if problem else reply

    async def _try_harmless(self, bill: _Bill) -> Completion:
        """Raises if the endpoint fails this too. Drafts that fail together share one trial."""
        asked_at = time.monotonic()
        async with self._trying:
            if self._last_trial[0] < asked_at:
                outcome: Completion | DrafterUnavailable
                try:
                    outcome = await self._ask(Request(narration=_HARMLESS), bill)
                except DrafterUnavailable as error:
                    outcome = error
                self._last_trial = time.monotonic(), outcome
            if isinstance(outcome := self._last_trial[1], DrafterUnavailable):
                raise outcome
            return outcome
