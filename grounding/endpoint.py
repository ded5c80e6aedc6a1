"""The back end for any OpenAI-compatible endpoint."""

import asyncio
import os
from typing import TYPE_CHECKING, Any, cast

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from useevents.events import one_line
from useevents.grounding.backend import Completion, DrafterUnavailable, Request
from useevents.grounding.prompt import messages, most_prompt_tokens
from useevents.grounding.reply import reply_type
from useevents.grounding.settings import DrafterSettings

if TYPE_CHECKING:
    from openai import APIStatusError, AsyncOpenAI

_OPENAI_URL = "https://api.openai.com/v1"
_CONNECT_SECONDS = 10
# Errors that one narration's text brings about. Waiting would not help, so they count as refusals.
_REFUSAL_CODES = ("content_filter", "content_policy_violation", "invalid_prompt", "context_length_exceeded")


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt
    completion_tokens: NonNegativeInt


class _Response(BaseModel):
    """The parts of a chat completion that matter here. The openai package does not check what it gets."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class Endpoint:
    def __init__(self, settings: DrafterSettings) -> None:
        self._settings = settings
        self._url = settings.base_url or _OPENAI_URL
        # OpenAI's key goes to no other endpoint unless the user names it.
        self._key_variable = settings.api_key_env or ("OPENAI_API_KEY" if self._url == _OPENAI_URL else None)
        self._client: AsyncOpenAI | None = None
        self._opening = asyncio.Lock()

    async def complete(self, request: Request) -> Completion:
        async with self._opening:
            # Importing openai takes long enough to stall a server.
            client = self._client = self._client or await asyncio.to_thread(self._open)
        import openai

        # What to charge when the endpoint may have done the work but does not say how much it was.
        most = most_prompt_tokens(request.narration), self._settings.max_tokens
        try:
            async with asyncio.timeout(self._settings.timeout_seconds):
                response = await self._ask(client, request)
        except TimeoutError:
            raise DrafterUnavailable(
                f"{self._url} gave no draft within {self._settings.timeout_seconds:g} seconds: "
                "check it, or raise timeout_seconds under [drafter].",
                *most,
            ) from None
        except openai.APIConnectionError:
            raise DrafterUnavailable(
                f"Cannot reach {self._url}: check that it is up, and base_url under [drafter]."
            ) from None
        except openai.APIStatusError as error:
            if error.code in _REFUSAL_CODES:
                return Completion(text=None, prompt_tokens=0, completion_tokens=0)
            raise DrafterUnavailable(self._explain(error)) from None
        except ValidationError:
            raise DrafterUnavailable(
                f"{self._url} did not answer with a chat completion: check base_url under [drafter]."
            ) from None
        choice, usage = response.choices[0], response.usage
        unusable = choice.message.refusal or choice.finish_reason in ("length", "content_filter")
        return Completion(
            text=None if unusable else choice.message.content,
            prompt_tokens=usage.prompt_tokens if usage else most[0],
            completion_tokens=usage.completion_tokens if usage else most[1],
        )

    async def close(self) -> None:
        if client := self._client:
            self._client = None
            await client.close()

    def _key(self) -> str:
        return os.environ.get(self._key_variable, "").strip() if self._key_variable else ""

    def _open(self) -> "AsyncOpenAI":
        key = self._key()
        if self._key_variable and not (key and key.isascii() and key.isprintable()):
            raise DrafterUnavailable(
                f"{self._key_variable} holds no key: set it to your key for {self._url} and start again."
            )
        import openai
        import openai.resources.chat

        return openai.AsyncOpenAI(
            base_url=self._url,
            api_key=key or "none",
            max_retries=self._settings.connection_retries,
            # With a read timeout, the package would repeat a slow request, and both would be billed.
            timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
        )

    async def _ask(self, client: "AsyncOpenAI", request: Request) -> _Response:
        schema = reply_type(request.narration.kind).model_json_schema()
        response = await client.chat.completions.with_raw_response.create(
            model=self._settings.model,
            messages=cast(Any, messages(request)),
            max_completion_tokens=self._settings.max_tokens,
            response_format={
                "type": "json_schema",
                "json_schema": {"name": "grounding", "strict": True, "schema": schema},
            },
        )
        return _Response.model_validate_json(response.http_response.content)

    def _explain(self, error: "APIStatusError") -> str:
        status = error.status_code
        if status in (401, 403):
            # The endpoint's own words are left out, since they often quote part of the key.
            fix = f"check {self._key_variable}" if self._key_variable else "set api_key_env under [drafter]"
            return f"{self._url} refused the key (HTTP {status}): {fix}."
        if status == 404:
            fix = f"check that it has a model called {self._settings.model}, and base_url under [drafter]"
        elif status in (402, 429):
            fix = "check your quota, or lower concurrency under [drafter]"
        elif status >= 500:
            fix = "check that it is working"
        else:
            fix = f"check that {self._settings.model} supports JSON-schema output"
        said = str(error.body.get("message", error.body) if isinstance(error.body, dict) else error.body)
        if key := self._key():
            said = said.replace(key, "[key]")
        return f"{self._url} answered HTTP {status} ({one_line(said)[:200]}): {fix}."
