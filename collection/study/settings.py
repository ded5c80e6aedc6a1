"""Everything that study.toml sets. Descriptions become its comments."""

from typing import Literal, Self

from pydantic import Field, model_validator

from useevents.collection.study.dataset_settings import DatasetSettings
from useevents.collection.study.evaluation_settings import EvaluationSettings
from useevents.collection.study.prolific_settings import ProlificSettings
from useevents.collection.study.quality_settings import QualitySettings
from useevents.collection.study.questions import Questions
from useevents.collection.study.sections import MAX_CENTS, Section, StageSettings
from useevents.errors import UserError
from useevents.events import Kind
from useevents.frontends.questions import OwnQuestion
from useevents.grounding.settings import DrafterSettings

MAX_EVENTS = 1_000_000
_UNUSED_STAGE = StageSettings(access="closed")


class Targets(Section):
    """Usable events wanted of each kind. Collection goes on until each is reached."""

    normal: int = Field(80, ge=0, le=MAX_EVENTS, description="Something happens.")
    boring: int = Field(10, ge=0, le=MAX_EVENTS, description="The action is done, but changes nothing.")
    failed: int = Field(10, ge=0, le=MAX_EVENTS, description="The action cannot be done.")
    one_object_share: float = Field(
        0.0, ge=0, le=1, description='The share of each kind that acts on one object, as in "kick the door".'
    )

    @classmethod
    def in_default_mix(cls, events: int, one_object_share: float = 0.0) -> Self:
        tenth = (events + 5) // 10
        return cls(normal=events - 2 * tenth, boring=tenth, failed=tenth, one_object_share=one_object_share)

    def of(self, kind: Kind) -> int:
        target: int = getattr(self, kind)
        return target

    @property
    def one_object_choices(self) -> tuple[bool, ...]:
        """Whether a narration is of one object: each answer that this study can give."""
        return (False,) * (self.one_object_share < 1) + (True,) * (self.one_object_share > 0)


class NarrationSettings(StageSettings):
    """The stage in which people invent interactions."""

    objects_offered: int = Field(5, ge=1, le=20, description="Objects that a worker picks from.")
    hints: bool = Field(False, description="Give narrators an optional hint towards a rare kind of outcome.")


class GroundingSettings(StageSettings):
    """The stage in which other people correct the drafted grounding."""

    wait_for_approval: bool = Field(True, description="Ground a narration only once it has been approved.")


class Budget(Section):
    """One cap over rewards, bonuses, fees and LLM calls, counting work in progress."""

    cap_cents: int | None = Field(
        None, ge=0, le=MAX_CENTS, description="A study that spends anything must set this.", examples=[50000]
    )
    currency: str = Field("USD", pattern="^[A-Z]{3}$", description="The currency that all cents are in.")


class Settings(Section):
    format_version: Literal[1] = 1
    title: str = Field("Object interactions", min_length=1, max_length=200, description="Shown to workers.")
    seed: int = Field(0, description="Seeds the study's random choices and the dataset's splits.")
    targets: Targets = Targets()
    narration: NarrationSettings = NarrationSettings()
    grounding: GroundingSettings = GroundingSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    drafter: DrafterSettings = DrafterSettings()
    quality: QualitySettings = QualitySettings()
    dataset: DatasetSettings = DatasetSettings()
    budget: Budget = Budget()
    prolific: ProlificSettings = ProlificSettings()
    questions: Questions = Field(default_factory=list)

    @model_validator(mode="after")
    def _paid_study_has_a_budget(self) -> Self:
        is_paid = self.drafter.cost(1, 1) or any(stage.reward_cents for stage in self.stages.values())
        if is_paid and self.budget.cap_cents is None:
            raise ValueError(
                "a study with rewards or a priced drafter needs a budget, so set budget.cap_cents"
            )
        return self

    @property
    def stages(self) -> dict[str, StageSettings]:
        """As they are in force: without models, evaluation is closed and costs nothing."""
        stages = {name: getattr(self, name) for name in _STAGE_TABLES}
        return stages if self.evaluation.models else stages | {"evaluation": _UNUSED_STAGE}

    def questions_on(self, where: str) -> list[OwnQuestion]:
        return [question for question in self.questions if question.on == where]

    def require_stage(self, name: str) -> None:
        if name not in self.stages:
            raise UserError(f"There is no stage '{name}'. Choose from: {', '.join(self.stages)}.")


_STAGE_TABLES = [
    name for name, table in Settings.model_fields.items() if isinstance(table.default, StageSettings)
]
