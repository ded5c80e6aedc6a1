"""The `[drafter]` table of study.toml."""

import re
from decimal import Decimal
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

DEFAULT_LOCAL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class DrafterSettings(BaseModel):
    """Which language model drafts the groundings that workers then correct."""

    # Errors must not repeat a key that was pasted into the wrong field.
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    backend: Literal["local", "openai"] = Field(
        "local", description='"local" runs a model on this machine; "openai" calls any compatible endpoint.'
    )
    model: str = Field(
        DEFAULT_LOCAL_MODEL,
        min_length=1,
        description="A Hugging Face instruct model or a folder (local), or the endpoint's name for a model.",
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

    @model_validator(mode="after")
    def _fits_backend(self) -> Self:
        if self.backend == "local":
            if self.base_url or self.api_key_env or self.input_price or self.output_price:
                raise ValueError('base_url, api_key_env and prices need backend = "openai"')
            return self
        if "model" not in self.model_fields_set:
            raise ValueError('backend = "openai" needs a model: add the name that the endpoint gives it')
        is_free = urlsplit(self.base_url or "").hostname in _LOOPBACK
        if not is_free and not {"input_price", "output_price"} <= self.model_fields_set:
            raise ValueError("set input_price and output_price (0 if free), so that the budget counts drafts")
        return self

    def cost(self, prompt_tokens: int, completion_tokens: int) -> Decimal:
        return (prompt_tokens * self.input_price + completion_tokens * self.output_price) / 1_000_000
