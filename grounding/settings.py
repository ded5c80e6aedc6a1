"""The `[drafter]` table of study.toml."""

import re
from decimal import Decimal
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, JsonValue, field_validator, model_validator

BUILT_IN = "built-in"
_OUR_FIELDS = ("model", "messages", "stream", "n", "max_tokens", "max_completion_tokens")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class DrafterSettings(BaseModel):
    """Which language model drafts the groundings that workers then correct."""

    # Errors must not repeat a key that was pasted into the wrong field.
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    backend: Literal["local", "openai"] = Field(
        "local", description='"local" runs a model on this machine; "openai" calls any compatible endpoint.'
    )
    model: str = Field(
        BUILT_IN,
        min_length=1,
        description="Local: built-in, a trained drafter's folder, or a Hugging Face instruct model. "
        "Otherwise the endpoint's name for a model.",
    )
    base_url: str | None = Field(
        None, description="The endpoint, such as http://localhost:8000/v1. Leave it out for OpenAI itself."
    )
    api_key_env: str | None = Field(
        None,
        description="The name of the environment variable that holds the key. If left out, OpenAI itself "
        "gets OPENAI_API_KEY and any other endpoint gets no key.",
    )
    concurrency: int = Field(8, ge=1, le=256, description="Drafts under way at once.")
    attempts: int = Field(
        3, ge=1, le=10, description='Replies to ask for before settling for an "objects unchanged" draft.'
    )
    max_tokens: int = Field(
        2000, ge=1, le=100_000, description="The longest reply in tokens, any reasoning included."
    )
    timeout_seconds: float = Field(
        120, gt=0, le=3600, description="How long to wait for an endpoint's reply, its retries included."
    )
    connection_retries: int = Field(
        3, ge=0, le=10, description="Retries after a rate limit, a server error or a failed connection."
    )
    reasoning_effort: str | None = Field(
        None,
        examples=["low"],
        description="How long an endpoint's reasoning model may think.",
    )
    request_fields: dict[str, JsonValue] | None = Field(
        None, description="Other fields for each request to the endpoint, such as {temperature = 0}."
    )
    input_price: Decimal = Field(Decimal(0), ge=0, description="The price of a million input tokens.")
    output_price: Decimal = Field(Decimal(0), ge=0, description="The price of a million output tokens.")

    @field_validator("base_url")
    @classmethod
    def _is_plain_url(cls, url: str | None) -> str | None:
        if url is not None:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError("write a whole address, such as http://localhost:8000/v1")
            if parts.username or parts.password or parts.query:
                raise ValueError("leave out any password or query, and name the key in api_key_env")
        return url

    @field_validator("api_key_env")
    @classmethod
    def _is_variable_name(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
            raise ValueError("give the name of an environment variable, in capitals, and not the key itself")
        return name

    @field_validator("request_fields")
    @classmethod
    def _leaves_the_cost_bounded(cls, fields: dict[str, JsonValue] | None) -> dict[str, JsonValue] | None:
        if taken := [name for name in _OUR_FIELDS if name in (fields or ())]:
            raise ValueError(f"leave out {taken[0]}, which useevents sets so that the budget holds")
        return fields

    @model_validator(mode="after")
    def _fits_backend(self) -> Self:
        if self.is_local:
            if self.base_url or self.api_key_env or self.extra_fields or self.cost(1, 1):
                raise ValueError('base_url, api_key_env, request fields and prices need backend = "openai"')
            return self
        if "model" not in self.model_fields_set:
            raise ValueError('backend = "openai" needs a model: add the name that the endpoint gives it')
        is_free = urlsplit(self.base_url or "").hostname in _LOOPBACK
        if not is_free and not {"input_price", "output_price"} <= self.model_fields_set:
            raise ValueError("set input_price and output_price (0 if free), so that the budget counts drafts")
        return self

    @property
    def is_local(self) -> bool:
        return self.backend == "local"

    @property
    def extra_fields(self) -> dict[str, JsonValue]:
        effort: dict[str, JsonValue] = {"reasoning_effort": self.reasoning_effort}
        return (self.request_fields or {}) | (effort if self.reasoning_effort else {})

    def cost(self, prompt_tokens: int, completion_tokens: int) -> Decimal:
        return (prompt_tokens * self.input_price + completion_tokens * self.output_price) / 1_000_000
