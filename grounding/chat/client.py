"""Asking any OpenAI-compatible endpoint for a chat completion."""

import asyncio
import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, cast

from pydantic import ValidationError

from useevents.events import one_line
from useevents.grounding.backend import NO_TOKENS, DrafterUnavailable, RequestFailed, Tokens
from useevents.grounding.chat.responses import Response, error_words, is_moderation
from useevents.grounding.settings import DrafterSettings

if TYPE_CHECKING:
    from openai import AsyncOpenAI

Message = dict[str, str]
Ending = Literal["whole", "cut_off", "refused", "filtered", "turned_away"]

_OPENAI_URL = "https://api.openai.com/v1"
_CONNECT_SECONDS = 10
_NEVER_ONE_REQUESTS_FAULT = (401, 402, 404, 429)
_MOST_TOKENS_AROUND_MESSAGE = 32


class Answer(NamedTuple):
    text: str
    """For a request that was turned away, the provider's reason."""
    ending: Ending
    tokens: Tokens


def most_tokens(messages: Sequence[Message]) -> int:
    """A bound for any tokenizer: a token is at least a byte."""
    return sum(len(turn["content"].encode()) + _MOST_TOKENS_AROUND_MESSAGE for turn in messages)


class Wording(NamedTuple):
    """How errors speak to this client's user."""

    reply: str
    needs: str
    """What the model has to support."""
    setting: Callable[[str], str]
    """Names a setting as it is set."""


class ChatClient:
    def __init__(self, settings: DrafterSettings, wording: Wording) -> None:
        self._settings = settings
        self._reply, self._needs, self._spelt = wording
        self._url = settings.base_url or _OPENAI_URL
        # OpenAI's key goes to no other endpoint unless the user names it.
        self._key_variable = settings.api_key_env or ("OPENAI_API_KEY" if self._url == _OPENAI_URL else None)
        # Other servers refuse OpenAI's newer name or, worse, ignore it. Those that need it say so.
        self._limit_field = "max_completion_tokens" if self._url == _OPENAI_URL else "max_tokens"
        self._client: AsyncOpenAI | None = None
        self._opening = asyncio.Lock()

    async def answer(self, messages: Sequence[Message], most_prompt_tokens: int, **fields: object) -> Answer:
        async with self._opening:
            # Importing openai takes long enough to stall a server.
            client = self._client = self._client or await asyncio.to_thread(self._open)
        import openai

        # What to charge when the endpoint may have done the work but does not say how much it was.
        most = Tokens(most_prompt_tokens, self._settings.max_tokens)
        try:
            async with asyncio.timeout(self._settings.timeout_seconds):
                response = await self._ask(client, messages, fields)
        except TimeoutError:
            raise RequestFailed(
                f"{self._url} gave no {self._reply} within {self._settings.timeout_seconds:g} seconds: "
                f"check it, or raise {self._spelt('timeout_seconds')}.",
                most,
            ) from None
        except openai.APIConnectionError:
            raise RequestFailed(
                f"Cannot reach {self._url}: check that it is up, and {self._spelt('base_url')}."
            ) from None
        except openai.APIStatusError as error:
            return self._failed(error.status_code, error.body, NO_TOKENS)
        except openai.OpenAIError:
            raise RequestFailed(
                f"{self._url} closed the connection before its {self._reply}: check it, and any proxy.", most
            ) from None
        except ValidationError:
            response = Response()
        if failure := response.failure:
            code = str(failure.get("code")) if isinstance(failure, dict) else ""
            return self._failed(int(code) if code.isdecimal() else 500, failure, response.tokens(NO_TOKENS))
        if not response.choices:
            raise RequestFailed(
                f"{self._url} did not answer with a chat completion: check {self._spelt('base_url')}."
            )
        choice, tokens = response.choices[0], response.tokens(most)
        if choice.finish_reason == "content_filter":
            return Answer("", "filtered", tokens)
        if choice.message.refusal:
            return Answer("", "refused", tokens)
        return Answer(choice.message.text, "cut_off" if choice.finish_reason == "length" else "whole", tokens)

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

        class Connections(openai.DefaultAsyncHttpxClient):
            """A request that was cut may be billed, so the package must not repeat it uncounted."""

            async def send(self, *arguments: Any, **options: Any) -> Any:
                try:
                    return await super().send(*arguments, **options)
                except Exception as error:
                    # By name, since the HTTP library behind openai differs between its versions.
                    if type(error).__name__ in ("ReadError", "RemoteProtocolError"):
                        raise openai.OpenAIError from error
                    raise

        return openai.AsyncOpenAI(
            http_client=Connections(),
            base_url=self._url,
            api_key=key or "none",
            max_retries=self._settings.connection_retries,
            # With a read timeout, the package would repeat a slow request, and both would be billed.
            timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
        )

    async def _ask(
        self, client: "AsyncOpenAI", messages: Sequence[Message], fields: Mapping[str, object]
    ) -> Response:
        import openai

        limit_field = self._limit_field
        body = {limit_field: self._settings.max_tokens, **fields, **self._settings.extra_fields}
        try:
            response = await client.chat.completions.with_raw_response.create(
                model=self._settings.model, messages=cast(Any, messages), extra_body=body
            )
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            if limit_field != "max_tokens" or "max_completion_tokens" not in str(error.body):
                raise
            self._limit_field = "max_completion_tokens"
            return await self._ask(client, messages, fields)
        return Response.model_validate_json(response.http_response.content)

    def _failed(self, status: int, error: object, tokens: Tokens) -> Answer:
        if status not in _NEVER_ONE_REQUESTS_FAULT and is_moderation(error):
            return Answer(self._quote(error), "turned_away", tokens)
        fault = DrafterUnavailable if status in _NEVER_ONE_REQUESTS_FAULT else RequestFailed
        raise fault(self._explain(status, error), tokens) from None

    def _explain(self, status: int, error: object) -> str:
        if status in (401, 403):
            # The endpoint's own words are left out, since they often quote part of the key.
            fix = f"check {self._key_variable}" if self._key_variable else f"set {self._spelt('api_key_env')}"
            return f"{self._url} refused the {'key' if status == 401 else 'request'} (HTTP {status}): {fix}."
        if status == 404:
            fix = f"check that it has a model called {self._settings.model}, and {self._spelt('base_url')}"
        elif status in (402, 429):
            fix = f"check your quota, or lower {self._spelt('concurrency')}"
        elif status >= 500 or status == 408:
            fix = "check that it is working"
        else:
            fix = f"check that {self._settings.model} supports {self._needs}"
        return f"{self._url} answered HTTP {status} ({self._quote(error)}): {fix}."

    def _quote(self, error: object) -> str:
        said = error_words(error)
        if key := self._key():
            said = said.replace(key, "[key]")
        return one_line(said)[:200]
