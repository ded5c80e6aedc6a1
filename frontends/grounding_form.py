"""The grounding task: judge a narration, and correct a draft of what it does to the world."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from useevents.converters.plain_events import new_wording_problems
from useevents.events import (
    MAX_FINAL_OBJECTS,
    MAX_TEXT,
    Event,
    FinalObject,
    Grounding,
    Invalid,
    Narration,
    assemble_event,
    unchanged_objects,
)
from useevents.frontends.answers import Answers
from useevents.frontends.forms import Checked, Frame, render_form
from useevents.frontends.grounding_answers import answers_for, listed, read_grounding, read_objects
from useevents.frontends.grounding_instructions import PAPERS_INSTRUCTIONS, GroundingInstructions
from useevents.frontends.picture import no_picture, picture
from useevents.world.simulation import execution_problems


@dataclass(frozen=True)
class GroundingForm:
    narration: Narration
    draft: Grounding
    instructions: GroundingInstructions = PAPERS_INSTRUCTIONS

    def task(self) -> dict[str, Any]:
        """What the page's script starts from."""
        return {
            "form": "grounding",
            "kind": self.narration.kind,
            "narration": self.narration.model_dump(mode="json"),
            "draft": self.draft.model_dump(mode="json"),
            "answers": answers_for(self.draft, self.narration) | {"valid": None},
            "most_objects": MAX_FINAL_OBJECTS,
        }

    def page(self, frame: Frame) -> str:
        preview = picture(self._drafted)
        return render_form(
            "grounding.html",
            frame,
            self.task(),
            narration=self.narration,
            preview=preview,
            instructions=self.instructions,
        )

    def check(self, answers: object) -> Checked[Grounding | Invalid]:
        given = Answers(answers)
        if given.choice("valid", (True, False), "Answer yes or no.") is False:
            reason = given.text("reason", MAX_TEXT, "Say briefly what is wrong with it.")
            return Checked(None if given.problems else Invalid(reason=reason), given.problems)

        grounding = read_grounding(given, self.narration, self.draft)
        objects: list[Answers] = []
        if self.narration.kind != "normal":
            finished = self._without_change(grounding)
        elif (remaining := read_objects(given, self._unchanged, self._drafted_objects)) is not None:
            final, objects = tuple(final for final, _ in remaining), [entry for _, entry in remaining]
            is_as_drafted = final == self._drafted_objects
            finished = grounding.model_copy(update={"final": self.draft.final if is_as_drafted else final})
        else:
            blocker = next(p for p in reversed(given.problems) if p.field.endswith(("objects", "location")))
            return Checked(None, given.problems, no_picture(blocker.message))
        event = self._event(finished)
        self._refuse_faults(event, finished, given, objects)
        return Checked(None if given.problems else finished, given.problems, picture(event))

    @cached_property
    def _unchanged(self) -> tuple[FinalObject, ...]:
        return unchanged_objects(self.narration)

    @cached_property
    def _drafted_objects(self) -> tuple[FinalObject, ...]:
        return listed(self.draft, self.narration)

    @cached_property
    def _drafted(self) -> Event:
        return self._event(self.draft)

    def _event(self, grounding: Grounding) -> Event:
        return assemble_event("preview", self.narration, grounding)

    def _refuse_faults(
        self, event: Event, grounding: Grounding, given: Answers, objects: list[Answers]
    ) -> None:
        for problem in execution_problems(event) + new_wording_problems(self._drafted, event):
            match problem.field.split("."):
                case ["final", index, field] if objects:
                    objects[int(index)].refuse(field, problem.message)
                case [role, "attributes"]:
                    given.refuse(f"{role}_required", problem.message)
                case ["narration"] if grounding.uses_context:
                    given.refuse("alternate", problem.message)
                case ["external" | "alternate" | "final"]:
                    given.refuse(*problem)

    def _without_change(self, grounding: Grounding) -> Grounding:
        """The short form does not ask about final objects: the draft's stay only if they change nothing."""
        as_drafted = grounding.model_copy(update={"final": self.draft.final})
        return grounding if execution_problems(self._event(as_drafted)) else as_drafted
