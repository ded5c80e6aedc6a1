"""Drafts of a narration's grounding, for a worker to correct. Every draft executes."""

import asyncio

from pydantic import Field, ValidationError

from useevents.errors import describe_invalid
from useevents.events import ACTOR, Grounding, Narration, Record, assemble_event
from useevents.grounding.backend import Backend, DrafterUnavailable, Request
from useevents.grounding.endpoint import Endpoint
from useevents.grounding.local import LocalProcess
from useevents.grounding.prompt import most_prompt_tokens
from useevents.grounding.reply import read_reply
from useevents.grounding.settings import DrafterSettings
from useevents.world.simulation import execution_problems


class Draft(Record):
    grounding: Grounding
    fallback: bool = Field(description='No reply was usable, so this is the "objects unchanged" grounding.')
    model: str
    attempts: int
    prompt_tokens: int
    completion_tokens: int


def unchanged_grounding(narration: Narration) -> Grounding:
    """The grounding in which nothing happens to either object."""
    verb = "tries to use" if narration.kind == "failed" else "uses"
    return Grounding(
        external=f"{ACTOR} {verb} the {narration.primary.name} with the {narration.secondary.name}."
    )


class Drafter:
    """Starts nothing until the first draft. Use it from one event loop, and close it."""

    def __init__(self, settings: DrafterSettings) -> None:
        self.concurrency = settings.concurrency
        self._settings = settings
        self._slots = asyncio.Semaphore(settings.concurrency)
        self._backend: Backend = LocalProcess(settings) if settings.backend == "local" else Endpoint(settings)

    def most_tokens(self, narration: Narration) -> tuple[int, int]:
        """The most prompt and completion tokens that `draft` can use, over all its attempts."""
        attempts = self._settings.attempts
        return attempts * most_prompt_tokens(narration), attempts * self._settings.max_tokens

    async def draft(self, narration: Narration) -> Draft:
        """Raises DrafterUnavailable if the fault is not this narration's. It may be called again later."""
        prompt_tokens = completion_tokens = 0
        grounding = mistake = None
        async with self._slots:
            for attempt in range(1, self._settings.attempts + 1):
                try:
                    completion = await self._backend.complete(
                        Request(narration=narration, mistake=mistake, attempt=attempt)
                    )
                except DrafterUnavailable as error:
                    error.prompt_tokens += prompt_tokens
                    error.completion_tokens += completion_tokens
                    raise
                prompt_tokens += completion.prompt_tokens
                completion_tokens += completion.completion_tokens
                grounding, mistake = _judge(narration, completion.text)
                if grounding:
                    break
        return Draft(
            grounding=grounding or unchanged_grounding(narration),
            fallback=grounding is None,
            model=self._settings.model,
            attempts=attempt,
            prompt_tokens=prompt_tokens,
            completion_tokens=completion_tokens,
        )

    async def close(self) -> None:
        await self._backend.close()


def _judge(narration: Narration, text: str | None) -> tuple[Grounding | None, str | None]:
    """The grounding in a reply if it executes, or else what to tell the model."""
    if text is None:
        return None, None
    try:
        grounding = read_reply(narration, text)
    except ValidationError as error:
        return None, describe_invalid(error)
    if ACTOR not in grounding.external:
        return None, f"observer must call the player {ACTOR}."
    if problems := execution_problems(assemble_event("draft", narration, grounding)):
        return None, " ".join(problem.message for problem in problems)
    return grounding, None
