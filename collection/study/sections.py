"""What the tables of study.toml have in common."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

Access = Literal["open", "allowlist", "closed"]
MAX_CENTS = 10**9


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)


class StageSettings(Section):
    access: Access = Field(
        "open", description='"open" (anyone with a link), "allowlist" (allowed workers only) or "closed".'
    )
    max_per_worker: int = Field(200, ge=1, description="Submissions that one person may make.")
    minutes: float = Field(
        30, gt=0, le=7 * 24 * 60, description="Time limit for one item, after which it returns to the queue."
    )
    late_hours: float = Field(
        24, ge=0, le=30 * 24, description="How long after that a worker's latest such item is still taken."
    )
    reward_cents: int = Field(0, ge=0, le=MAX_CENTS, description="Pay for one item.")
    quiz: bool = Field(True, description="Whether workers must first pass a short quiz, in two tries.")

    @field_validator("access", mode="before")
    @classmethod
    def _ignore_case(cls, access: object) -> object:
        return access.strip().lower() if isinstance(access, str) else access
