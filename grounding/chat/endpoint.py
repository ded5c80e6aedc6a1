"""The back end for any OpenAI-compatible endpoint."""

import asyncio
import os
from typing import TYPE_CHECKING, Any, cast

from pydantic import ValidationError

from useevents.events import one_line
from useevents.grounding.backend import (
    NO_TOKENS,
    Completion,
    DrafterUnavailable,
    Request,
    RequestFailed,
    Tokens,
)
from useevents.grounding.chat.prompt import messages, most_prompt_tokens
from useevents.grounding.chat.reply import CUT_OFF, read_completion, reply_type
from useevents.grounding.chat.responses import Response, error_words, is_moderation
from useevents.grounding.settings import DrafterSettings

if TYPE_CHECKING:
    from openai import AsyncOpenAI

_OPENAI_URL = "https://api.openai.com/v1"
_CONNECT_SECONDS = 10
_NEVER_ONE_NARRATIONS_FAULT = (401, 402, 404, 429)


class Endpoint:
    def __init__(self, settings: DrafterSettings) -> None:
        self._settings = settings
        self._url = settings.base_url or _OPENAI_URL
        # OpenAI's key goes to no other endpoint unless the user names it.
        self._key_variable = settings.api_key_env or ("OPENAI_API_KEY" if self._url == _OPENAI_URL else None)
        # Other servers refuse OpenAI's newer name or, worse, ignore it. Those that need it say so.
        self._limit_field = "max_completion_tokens" if self._url == _OPENAI_URL else "max_tokens"
        self._client: AsyncOpenAI | None = None
        self._opening = asyncio.Lock()

    async def complete(self, request: Request) -> Completion:
        async with self._opening:
            # Importing openai takes long enough to stall a server.
            client = self._client = self._client or await asyncio.to_thread(self._open)
        import openai

        # What to charge when the endpoint may have done the work but does not say how much it was.
        most = Tokens(most_prompt_tokens(request.narration), self._settings.max_tokens)
        try:
            async with asyncio.timeout(self._settings.timeout_seconds):
                response = await self._ask(client, request)
        except TimeoutError:
            raise RequestFailed(
                f"{self._url} gave no draft within {self._settings.timeout_seconds:g} seconds: "
                "check it, or raise timeout_seconds under [drafter].",
                most,
            ) from None
        except openai.APIConnectionError:
            raise RequestFailed(
                f"Cannot reach {self._url}: check that it is up, and base_url under [drafter]."
            ) from None
        except openai.APIStatusError as error:
            return self._failed(error.status_code, error.body, NO_TOKENS)
        except ValidationError:
            response = Response()
        if failure := response.failure:
            code = str(failure.get("code")) if isinstance(failure, dict) else ""
            return self._failed(int(code) if code.isdecimal() else 500, failure, response.tokens(NO_TOKENS))
        if not response.choices:
            raise RequestFailed(
                f"{self._url} did not answer with a chat completion: check base_url under [drafter]."
            )
        choice, tokens = response.choices[0], response.tokens(most)
        if choice.finish_reason == "content_filter":
            return Completion(mistake="The provider's filter stopped the reply.", final=True, tokens=tokens)
        if choice.message.refusal:
            return Completion(mistake="The model refused.", tokens=tokens)
        if choice.finish_reason == "length":
            return Completion(mistake=CUT_OFF, tokens=tokens)
        return read_completion(request.narration, choice.message.text, tokens)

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

    async def _ask(self, client: "AsyncOpenAI", request: Request) -> Response:
        import openai

        schema = reply_type(request.narration.kind).model_json_schema()
        limit_field = self._limit_field
        fields: dict[str, object] = {
            limit_field: self._settings.max_tokens,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "grounding", "strict": True, "schema": schema},
            },
            **self._settings.extra_fields,
        }
        try:
            response = await client.chat.completions.with_raw_response.create(
                model=self._settings.model, messages=cast(Any, messages(request)), extra_body=fields
            )
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            if limit_field != "max_tokens" or "max_completion_tokens" not in str(error.body):
                raise
            self._limit_field = "max_completion_tokens"
            return await self._ask(client, request)
        return Response.model_validate_json(response.http_response.content)

    def _failed(self, status: int, error: object, tokens: Tokens) -> Completion:
        if status not in _NEVER_ONE_NARRATIONS_FAULT and is_moderation(error):
            mistake = f"The provider turned the narration away ({self._quote(error)})."
            return Completion(mistake=mistake, final=True, tokens=tokens)
        fault = DrafterUnavailable if status in _NEVER_ONE_NARRATIONS_FAULT else RequestFailed
        raise fault(self._explain(status, error), tokens) from None

    def _explain(self, status: int, error: object) -> str:
        if status in (401, 403):
            # The endpoint's own words are left out, since they often quote part of the key.
            fix = f"check {self._key_variable}" if self._key_variable else "set api_key_env under [drafter]"
            return f"{self._url} refused the {'key' if status == 401 else 'request'} (HTTP {status}): {fix}."
        if status == 404:
            fix = f"check that it has a model called {self._settings.model}, and base_url under [drafter]"
        elif status in (402, 429):
            fix = "check your quota, or lower concurrency under [drafter]"
        elif status >= 500 or status == 408:
            fix = "check that it is working"
        else:
            fix = f"check that {self._settings.model} supports JSON-schema output and your request fields"
        return f"{self._url} answered HTTP {status} ({self._quote(error)}): {fix}."

    def _quote(self, error: object) -> str:
        said = error_words(error)
        if key := self._key():
            said = said.replace(key, "[key]")
        return one_line(said)[:200]
