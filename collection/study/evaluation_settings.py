"""The `[evaluation]` table of study.toml."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from useevents.collection.study.sections import StageSettings

MAX_INTERACTIONS = 2000
MAX_COMPARED = 9


class EvaluationSettings(StageSettings):
    """The stage in which people judge trained models' narrations. It is closed until you list models."""

    models: list[str] = Field(
        [],
        max_length=MAX_COMPARED,
        description='Folders that \'useevents train\' wrote, like ["../sweep/A", "../sweep/I"]. A relative '
        "path starts at the study's folder. A model goes by its folder's name; the first is the baseline.",
    )
    tasks: str | None = Field(
        None, description="The task folder whose held-out rooms are the settings.", examples=["../tasks"]
    )
    split: Literal["valid", "test"] = Field("test", description="Which held-out rooms.")
    interactions: int = Field(100, ge=1, le=MAX_INTERACTIONS, description="Judgements wanted of each model.")
    graph: bool = Field(False, description="Give the models the graph. Each way is collected separately.")
    review: bool = Field(
        False, description="Hold every judgement's pay for your review, not only flagged ones."
    )
    fastest_seconds: float = Field(8, ge=0, description="A quicker item is flagged.")

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        if len(set(self.names)) < len(self.models) or {"", ".."} & set(self.names):
            raise ValueError("each of the models needs a folder with a name of its own, so rename one")
        if self.models and not self.tasks and self.access != "closed":
            raise ValueError(
                "people judge models in held-out rooms, so set evaluation.tasks to the task folder, or "
                'evaluation.access = "closed" only to play them'
            )
        return self

    @property
    def names(self) -> list[str]:
        return [Path(path).name for path in self.models]
