"""The [[questions]] of study.toml."""

from collections import Counter
from typing import Annotated

import tomlkit
from pydantic import AfterValidator, Field

from useevents.frontends.questions import OwnQuestion

MAX_QUESTIONS = 40

_EXAMPLE = """\
# Your own questions, as many as you need. Give choices, or a scale, or neither for free text.
# [[questions]]
# name = "realism"
# on = "grounding"  # Or "narration", or "survey" to ask each worker once.
# text = "How likely is this outcome, from 1 (not at all) to 5 (certain)?"
# scale = [1, 5]  # Or: choices = ["Yes", "No"]
# required = true"""


def _named_apart(questions: list[OwnQuestion]) -> list[OwnQuestion]:
    if twice := [name for name, count in Counter(one.name for one in questions).items() if count > 1]:
        raise ValueError(f"two questions are named '{twice[0]}'; give each its own name")
    return questions


Questions = Annotated[list[OwnQuestion], Field(max_length=MAX_QUESTIONS), AfterValidator(_named_apart)]


def questions_as_toml(questions: list[OwnQuestion]) -> str:
    tables = [one.model_dump(exclude_defaults=True) for one in questions]
    return tomlkit.dumps({"questions": tables}) if questions else _EXAMPLE
