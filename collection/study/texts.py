"""What a study tells its workers: the consent text and the quizzes."""

import tomllib
from functools import cache
from pathlib import Path

from useevents.events import Record

DATA_FOLDER = Path(__file__).parents[1] / "data"


class Question(Record):
    text: str
    choices: tuple[str, ...]
    answer: int
    explanation: str


class Quiz(Record):
    title: str
    instructions: tuple[str, ...]
    questions: tuple[Question, ...]


@cache
def quiz_for(stage: str) -> Quiz:
    return Quiz.model_validate(tomllib.loads((DATA_FOLDER / "quizzes" / f"{stage}.toml").read_text("utf-8")))
