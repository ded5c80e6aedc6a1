"""What the drafter asks of a back end, and what it gets back."""

from typing import Protocol

from useevents.errors import UserError
from useevents.events import Narration, Record


class DrafterUnavailable(UserError):
    """No draft can be had until the model or endpoint is put right. The tokens were used all the same."""

    def __init__(self, message: str, prompt_tokens: int = 0, completion_tokens: int = 0) -> None:
        super().__init__(message)
        self.prompt_tokens = prompt_tokens
        self.completion_tokens = completion_tokens


class Request(Record):
    narration: Narration
    mistake: str | None = None
    """What was wrong with the previous reply."""
    attempt: int = 1


class Completion(Record):
    text: str | None
    """None if the model refused or was cut off."""
    prompt_tokens: int
    completion_tokens: int


class Backend(Protocol):
    async def complete(self, request: Request) -> Completion: ...

    async def close(self) -> None: ...
