"""Any form, with the researcher's own questions after its own, and any hint before them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import BaseModel

from useevents.frontends.answers import Answers
from useevents.frontends.forms import Checked, Form, Frame
from useevents.frontends.questions import OwnQuestion, read_answers


@dataclass(frozen=True)
class Asking:
    form: Form[BaseModel]
    questions: Sequence[OwnQuestion]
    hint: str = ""

    def page(self, frame: Frame) -> str:
        return self.form.page(replace(frame, questions=self.questions, hint=self.hint))

    def check(self, answers: object) -> Checked[BaseModel]:
        checked, given = self.form.check(answers), Answers(answers)
        # A grounder who finds the narration invalid makes no event, and is shown no more questions.
        is_invalid = isinstance(answers, dict) and answers.get("valid") is False
        asked = [one for one in self.questions if not (is_invalid and one.on == "grounding")]
        extras = read_answers(asked, given)
        if given.problems:
            return replace(checked, record=None, problems=checked.problems + given.problems)
        return replace(checked, extras=extras)
