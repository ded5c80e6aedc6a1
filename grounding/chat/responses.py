"""A chat completion or an error, in the shapes that OpenAI-compatible providers really send."""

import json
import re
from typing import Any

from pydantic import BaseModel, JsonValue, NonNegativeInt

from useevents.grounding.backend import Tokens

_MODERATION = re.compile(
    r"content[ _](filter|policy|management)|moderation|flagged|invalid_prompt|context_length_exceeded", re.I
)


class _Message(BaseModel):
    content: str | list[str | dict[str, Any]] | None = None
    refusal: str | None = None

    @property
    def text(self) -> str:
        """Blocks of other types hold the model's thinking."""
        blocks = self.content if isinstance(self.content, list) else [self.content or ""]
        return "".join(
            block if isinstance(block, str) else str(block.get("text", ""))
            for block in blocks
            if isinstance(block, str) or block.get("type", "text") in ("text", "output_text")
        )


class Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None
    error: JsonValue = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    total_tokens: NonNegativeInt | None = None


class Response(BaseModel):
    """The parts that matter here. The openai package does not check what it gets."""

    choices: list[Choice] | None = None
    usage: _Usage | None = None
    error: JsonValue = None

    @property
    def failure(self) -> JsonValue:
        """What went wrong, where a provider reports it under HTTP 200."""
        choice = self.choices[0] if self.choices else Choice()
        return self.error or choice.error or ("the model failed" if choice.finish_reason == "error" else None)

    def tokens(self, unreported: Tokens) -> Tokens:
        """Some providers count thinking in the total alone. What cannot be worked out is `unreported`."""
        usage = self.usage or _Usage()
        prompt, completion, total = usage.prompt_tokens, usage.completion_tokens, usage.total_tokens
        if not total:
            return Tokens(prompt or unreported.prompt, completion or unreported.completion)
        if not prompt:
            prompt = max(0, total - (completion or unreported.completion))
        return Tokens(prompt, max(completion or 0, total - prompt))


def is_moderation(error: object) -> bool:
    """Whether an error says outright that this narration's text is unwelcome."""
    return _MODERATION.search(json.dumps(error, default=str)) is not None


def error_words(error: object) -> str:
    return str(error.get("message", error) if isinstance(error, dict) else error)
