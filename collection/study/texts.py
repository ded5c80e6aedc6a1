"""What a study tells its workers: the consent text and the quizzes."""

import tomllib
from functools import cache
from pathlib import Path

from useevents.events import Record
from useevents.files import read_text

CONSENT_FILE = "consent.txt"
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


def consent_paragraphs(folder: Path) -> list[str]:
    text = read_text(folder / CONSENT_FILE).replace("\r\n", "\n")
    return [paragraph for paragraph in text.split("\n\n") if paragraph.strip()]


@cache
def quiz_for(stage: str) -> Quiz:
    return Quiz.model_validate(tomllib.loads((DATA_FOLDER / "quizzes" / f"{stage}.toml").read_text("utf-8")))
