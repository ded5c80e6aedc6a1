"""The `[prolific]` table of study.toml."""

import re
from typing import Any

from pydantic import Field, field_validator

from useevents.collection.study.sections import Section

LIVE_API = "https://api.prolific.com"
PROLIFIC_ID = re.compile(r"[0-9a-f]{24}")
_LOOPBACK_URL = re.compile(r"http://(127\.0\.0\.1|localhost|\[::1\]):\d{1,5}")


class ProlificSettings(Section):
    """Recruiting on Prolific. Nothing is published until you say so. The token is read from the environment
    variable PROLIFIC_API_TOKEN, never from here."""

    workspace_id: str | None = Field(
        None,
        description="The workspace that pays: the id in its address on Prolific.",
        examples=["0123456789abcdef01234567"],
    )
    project_id: str | None = Field(
        None,
        description="A project in that workspace. If left out, Prolific uses your first project.",
        examples=["0123456789abcdef01234567"],
    )
    items_per_sitting: int = Field(5, ge=1, le=100, description="Items in one Prolific submission.")
    places_at_once: int = Field(
        50,
        ge=1,
        le=1000,
        description="The most places of a stage that are open or being worked on at a time.",
    )
    filters: list[dict[str, Any]] = Field(
        [], description='Prolific\'s screeners, each like {filter_id = "...", selected_values = ["..."]}.'
    )
    undo_minutes: float = Field(
        60, ge=0, le=7 * 24 * 60, description="How long a review can be undone before Prolific is told."
    )
    sync_seconds: float = Field(30, ge=0.05, le=3600, description="Time between comparisons with Prolific.")
    timeout_seconds: float = Field(30, gt=0, le=600, description="How long to wait for a reply.")
    api_url: str = Field(
        LIVE_API, description="To rehearse, the address that 'useevents prolific fake' prints."
    )

    @field_validator("workspace_id", "project_id")
    @classmethod
    def _is_an_id(cls, value: str | None) -> str | None:
        if value is not None and not PROLIFIC_ID.fullmatch(value := value.strip().lower()):
            raise ValueError("must be the 24 letters and digits in its address on Prolific")
        return value

    @field_validator("api_url")
    @classmethod
    def _keeps_the_token_safe(cls, value: str) -> str:
        value = value.strip().rstrip("/")
        if value != LIVE_API and not _LOOPBACK_URL.fullmatch(value):
            raise ValueError(f"must be {LIVE_API}, or a fake on this machine such as http://127.0.0.1:8766")
        return value

    @property
    def rehearsal(self) -> bool:
        return self.api_url != LIVE_API

    @property
    def participants_site(self) -> str:
        return self.api_url if self.rehearsal else "https://app.prolific.com"
