"""The settings of training and evaluation, and a run's record of how far it has come: training.json."""

from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from useevents.errors import UserError, describe_invalid, require_format
from useevents.files import atomic_file, read_json
from useevents.training.tasks.catalogue import DEFAULT_MODEL, BuiltIn, Split

RECORD_FILE = "training.json"
RECORD_FORMAT_VERSION = 2
MAX_NEW_TOKENS = 512

Stored = TypeVar("Stored", bound=BaseModel)


class TrainSettings(BaseModel):
    """All that decides what a run learns. A run resumes only with the same settings."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    recipe: str
    model: str = DEFAULT_MODEL
    seed: int = Field(default=0, ge=0, lt=1 << 32)
    epochs: float = Field(default=3, gt=0)
    max_steps: int | None = Field(default=None, gt=0)
    narrations: int | None = Field(default=None, gt=0)
    """End after this many narrations, which for one seed are the same in every recipe."""
    batch_size: int = Field(default=8, gt=0)
    learning_rate: float = Field(default=5e-5, gt=0)
    budget: int | None = Field(default=None, gt=0)
    weights: dict[str, float] = {}
    validate_every: int | None = Field(default=None, gt=0)
    validation_examples: int | None = Field(default=None, gt=0)

    @model_validator(mode="after")
    def _has_one_length(self) -> "TrainSettings":
        if self.narrations and self.max_steps:
            raise ValueError("--narrations and --max-steps each set the length of the run; give one")
        if self.narrations and self.narrations < self.batch_size:
            raise ValueError(f"--narrations must fill a batch of {self.batch_size}")
        return self


class Machine(BaseModel):
    """How a run uses the hardware. It may change when the run resumes."""

    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"
    tokens_per_pass: int | None = Field(default=None, gt=0)
    save_minutes: float = Field(default=10, ge=0)


class EvaluationSettings(BaseModel):
    """All that decides which scores a model gets. The batch size does not."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    splits: tuple[Split, ...] = ("valid", "test", "unseen")
    limit: int = Field(default=500, gt=0)
    """Examples for each probe and split."""
    generate: int = Field(default=100, ge=0)
    """How many of those are also answered."""
    max_new_tokens: int = Field(default=MAX_NEW_TOKENS, gt=1)
    graphless: bool = False
    """Only the narrations without the graph, which are the paper's core test."""


class Validation(BaseModel):
    step: int
    loss: float


class RunRecord(BaseModel):
    format_version: int = RECORD_FORMAT_VERSION
    settings: TrainSettings
    budget: int
    steps: int
    tasks_hash: str
    dataset: dict[str, str | int | None] | None = None
    """The version and content hash of the events that the tasks were built from."""
    starter_rooms: BuiltIn = "fantasy"
    """The built-in rooms that suit its tasks' setting, to play in."""
    spaced_lines: bool = False
    """Whether its tokenizer starts each line with a space. A run that began without goes on without."""
    base_model_hash: str
    """SHA-256 of the weights that training started from."""
    environment: dict[str, str | int]
    step: int = 0
    training_seconds: float = 0
    """Time spent in training steps, without loading, validating and saving."""
    training_cpu_seconds: float = 0
    validations: list[Validation] = []
    best: Validation | None = None
    skipped_gradient: float = 0
    """The share of the squared gradient that release 0.1.0 was allowed to skip, in the steps that it ran."""

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("format_version") == 1:
            if isinstance(data.get("settings"), dict):
                settings = dict(data["settings"])
                data = data | {"skipped_gradient": settings.pop("skip_gradient", 0), "settings": settings}
            return data | {"format_version": 2}
        return data

    @property
    def finished(self) -> bool:
        return self.step == self.steps


def read_record(folder: Path) -> RunRecord:
    if not (folder / RECORD_FILE).is_file():
        raise UserError(f"{folder} has no {RECORD_FILE}. Name a folder that 'useevents train' wrote.")
    return read_versioned(folder / RECORD_FILE, RunRecord, RECORD_FORMAT_VERSION)


def read_versioned(path: Path, kind: type[Stored], supported: int) -> Stored:
    data = read_json(path)
    if isinstance(data, dict):
        require_format(path, "record", data.get("format_version"), supported)
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        raise UserError(f"{path} is damaged ({describe_invalid(error)}). Restore it from a copy.") from None


def write_json(path: Path, value: BaseModel) -> None:
    with atomic_file(path) as file:
        file.write(value.model_dump_json(indent=1) + "\n")
