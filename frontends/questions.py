"""A researcher's own questions, on a form or in the survey."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from useevents.events import Extra, Phrase, Text
from useevents.frontends.answers import Answers

MAX_ANSWER = 1000
MAX_CHOICES = 60
MAX_SCALE_POINTS = 11


class OwnQuestion(BaseModel):
    """With neither choices nor a scale, it takes free text."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    name: str = Field(max_length=60)
    on: Literal["narration", "grounding", "survey"]
    text: Text
    choices: Annotated[list[Phrase], Field(min_length=2, max_length=MAX_CHOICES)] | None = None
    scale: Annotated[list[int], Field(min_length=2, max_length=2)] | None = None
    required: bool = False

    @field_validator("on", mode="before")
    @classmethod
    def _ignore_case(cls, on: object) -> object:
        return on.strip().lower() if isinstance(on, str) else on

    @model_validator(mode="after")
    def _can_be_asked(self) -> Self:
        if not (self.name.isascii() and self.name.isidentifier() and self.name.islower()):
            raise ValueError(f"'{self.name}' must be lower-case letters, digits and _, as in how_sure")
        if self.choices and self.scale:
            raise ValueError(f"'{self.name}' has both choices and a scale; keep one")
        if self.choices and len(set(self.choices)) < len(self.choices):
            raise ValueError(f"'{self.name}' has the same choice twice")
        if self.scale and not 0 < self.scale[1] - self.scale[0] < MAX_SCALE_POINTS:
            raise ValueError(f"a scale is [lowest, highest], with at most {MAX_SCALE_POINTS} points")
        if self.required and self.on == "survey":
            raise ValueError(f"'{self.name}' cannot be required, since the survey can be skipped")
        return self

    @property
    def field(self) -> str:
        """Its name among a form's answers."""
        return f"extra_{self.name}"

    @property
    def options(self) -> list[str]:
        """Empty for free text."""
        if self.scale:
            return [str(point) for point in range(self.scale[0], self.scale[1] + 1)]
        return self.choices or []


def read_answers(questions: Sequence[OwnQuestion], given: Answers) -> tuple[Extra, ...]:
    """Those that were answered. Any problem is left in `given`."""
    extras = []
    for question in questions:
        value = given.text(question.field, MAX_ANSWER, "Answer this question." * question.required)
        if value and question.options and value not in question.options:
            given.refuse(question.field, "Pick one of these.")
        elif value:
            extras.append(Extra(name=question.name, value=value))
    return tuple(extras)
