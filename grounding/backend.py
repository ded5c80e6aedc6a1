"""What the drafter asks of a back end, and what it gets back."""

from typing import NamedTuple, Protocol

from pydantic import Field

from useevents.errors import UserError
from useevents.events import Grounding, Narration, Record


class Tokens(NamedTuple):
    prompt: int = 0
    completion: int = 0

    def plus(self, other: "Tokens") -> "Tokens":
        return Tokens(self.prompt + other.prompt, self.completion + other.completion)


NO_TOKENS = Tokens()


class Draft(Record):
    grounding: Grounding
    fallback: bool = Field(description='No reply was usable, so this is the "objects unchanged" grounding.')
    cause: str | None = Field(None, description="Why a fallback was needed.")
    model: str
    attempts: int
    prompt_tokens: int
    completion_tokens: int

    @property
    def tokens(self) -> Tokens:
        return Tokens(self.prompt_tokens, self.completion_tokens)


class DrafterUnavailable(UserError):
    """No draft can be had until the model or endpoint is put right. The tokens were used all the same."""

    def __init__(self, message: str, tokens: Tokens = NO_TOKENS) -> None:
        super().__init__(message)
        self.tokens = tokens


class RequestFailed(DrafterUnavailable):
    """A failure that may be the endpoint's, or may come of this one narration's text."""


class RepliesUnusable(DrafterUnavailable):
    """The model answers, but to no use. Waiting will not help."""


Opening = tuple[dict[str, str], ...]
"""The messages that every request to a chat model starts with. Empty stands for the built-in ones."""


class Request(Record):
    narration: Narration
    mistake: str | None = None
    """What was wrong with the previous reply."""
    attempt: int = 1
    opening: Opening = ()


class Completion(Record):
    """A reply's grounding, which may not execute, or else why there is none."""

    grounding: Grounding | None = None
    mistake: str | None = None
    final: bool = False
    """The narration itself was turned away, so asking again would only cost more."""
    tokens: Tokens = NO_TOKENS


class Backend(Protocol):
    async def complete(self, request: Request) -> Completion: ...

    async def close(self) -> None: ...
