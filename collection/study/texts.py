"""The quizzes, and where a study's texts are kept."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import Field, ValidationInfo, field_validator

from useevents.events import Record, Text
from useevents.toml_records import read_toml

WORDING_FOLDER = "wording"
DATA_FOLDER = Path(__file__).parents[1] / "data"


class Question(Record):
    text: Text
    choices: Annotated[tuple[Text, ...], Field(min_length=2)]
    answer: Annotated[int, Field(strict=True)]
    explanation: Text

    @field_validator("answer")
    @classmethod
    def _is_a_choice(cls, answer: int, info: ValidationInfo) -> int:
        if (choices := info.data.get("choices")) and answer not in range(len(choices)):
            raise ValueError(f"give a number from 0, for the first choice, to {len(choices) - 1}")
        return answer


class Quiz(Record):
    title: Text
    instructions: tuple[Text, ...]
    one_object: tuple[Text, ...] = ()
    """More instructions, for a study that asks for actions on one object."""
    questions: Annotated[tuple[Question, ...], Field(min_length=1)]

    @property
    def edition(self) -> str:
        """Differs whenever an answer given to one would mean something else in the other."""
        asked = [(question.text, question.choices) for question in self.questions]
        return hashlib.sha256(repr(asked).encode()).hexdigest()[:12]

    def is_all_right(self, answers: list[int]) -> bool:
        return answers == [question.answer for question in self.questions]


@cache
def quiz_for(stage: str) -> Quiz:
    """The built-in one, which scripted workers know. A study's own is in its wording."""
    return read_toml(DATA_FOLDER / "quizzes" / f"{stage}.toml", Quiz)
