"""The evaluation task: type one action, read a model's narration, and judge it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from useevents.events import Problem, Record
from useevents.frontends.answers import Answers
from useevents.frontends.forms import Checked, Frame, render_form
from useevents.frontends.writing import words_in

MAX_ACTION = 200

Mark = Literal["good", "action", "setting", "both"]
MARKS: dict[Mark, tuple[str, str]] = {
    "action": ("Inconsistent with the action", "It does not follow from what you typed."),
    "setting": ("Inconsistent with the setting", "It goes against the scene or what you have."),
    "both": ("Inconsistent with both", "It has both of those faults."),
    "good": ("All good", "It follows from your action and fits the scene."),
}


class Judgement(Record):
    """It does not name the model, so that review is as blind as the worker was."""

    action: str
    narration: str
    mark: Mark
    setting: str


def read_action(answers: object) -> tuple[str, list[Problem]]:
    given = Answers(answers)
    action = given.text("action", MAX_ACTION, "Type what your character does.")
    if not any(character.isalpha() for word in words_in(action) for character in word):
        given.refuse("action", "Say what your character does, in words.")
    return action, given.problems


@dataclass(frozen=True)
class EvaluationForm:
    lately: Sequence[str]
    lines: Sequence[tuple[str, str]]
    """The GameText, each line with its kind."""
    action: str = ""
    narration: str | None = None
    """None until the model has answered."""
    failures: int = 0

    def page(self, frame: Frame) -> str:
        task = {"form": "evaluation", "answers": {"action": self.action, "mark": ""}}
        marks = [(mark, *texts) for mark, texts in MARKS.items()]
        return render_form("evaluation.html", frame, task, form=self, marks=marks)

    def check(self, answers: object) -> Checked[Judgement]:
        if self.narration is None:
            unplayed = Problem("mark", "Play your action, and then judge the game's answer.")
            return Checked(None, read_action(answers)[1] or [unplayed])
        given = Answers(answers)
        mark = given.choice("mark", MARKS, "Choose one of these.")
        if mark is None:
            return Checked(None, given.problems)
        setting = " ".join([*self.lately, *(text for _, text in self.lines)])
        return Checked(
            Judgement(action=self.action, narration=self.narration, mark=mark, setting=setting), []
        )
