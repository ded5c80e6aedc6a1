"""The researcher's editor: the grounding form, with the narrator's fields open to change as well."""

from dataclasses import dataclass
from typing import Any

from useevents.converters.editing import with_cells
from useevents.converters.flat_events import flat_event
from useevents.converters.plain_events import new_wording_problems
from useevents.events import (
    KINDS,
    MAX_NAME,
    MAX_PHRASE,
    MAX_TEXT,
    Event,
    Grounding,
    assemble_event,
    split_event,
)
from useevents.frontends.answers import Answers
from useevents.frontends.forms import Checked, Frame, render_form
from useevents.frontends.grounding_form import GroundingForm
from useevents.frontends.picture import picture

_LIMITS = {
    "phrase": MAX_PHRASE,
    "narration": MAX_TEXT,
    **dict.fromkeys(("primary_name", "secondary_name"), MAX_NAME),
    **dict.fromkeys(("primary_description", "secondary_description"), MAX_TEXT),
}


@dataclass(frozen=True)
class EditForm:
    event: Event
    is_grounded: bool

    def page(self, frame: Frame, *, approves: str | None, back_url: str) -> str:
        """`approves` is the stage of the work that saving also approves."""
        form, cells = GroundingForm(*split_event(self.event)), flat_event(self.event)
        task: dict[str, Any] = form.task() if self.is_grounded else {"form": "narration", "answers": {}}
        task["answers"] |= {"valid": True, "kind": self.event.kind} | {
            field: cells[field] for field in _LIMITS
        }
        return render_form(
            "dashboard/edit.html",
            frame,
            task,
            is_grounded=self.is_grounded,
            narration=form.narration,
            preview=picture(self.event),
            approves=approves,
            back_url=back_url,
        )

    def check(self, answers: object) -> Checked[Event]:
        narration, grounding = split_event(self.event)
        values = {"kind": narration.kind} | (answers if isinstance(answers, dict) else {}) | {"valid": True}
        given = Answers(values)
        kind = given.choice("kind", KINDS, "Choose one of these.") or narration.kind
        if self.is_grounded:
            # The page of an event that was not normal has no objects, and is read as the short form.
            read_as = kind if kind != "normal" or values.get("objects") else "boring"
            checked = GroundingForm(narration.model_copy(update={"kind": read_as}), grounding).check(values)
            given.problems += checked.problems
            if not isinstance(checked.record, Grounding):
                self._narrated(given)
                return Checked(None, given.problems, checked.preview)
            grounding = checked.record
        cells = self._narrated(given) | {"kind": kind}
        event = with_cells(assemble_event(self.event.id, narration, grounding), cells)
        for problem in new_wording_problems(self.event, event):
            given.refuse(*problem)
        return Checked(None if given.problems else event, given.problems, picture(event))

    def _narrated(self, given: Answers) -> dict[str, str]:
        """The narrator's fields that were changed."""
        cells, changed = flat_event(self.event), {}
        for field, limit in _LIMITS.items():
            if field.startswith("secondary") and self.event.secondary is None:
                continue
            is_optional = field.endswith("description")
            text = given.text(field, limit, "" if is_optional else "This cannot be empty.")
            if text != cells[field] and (text or is_optional):
                changed[field] = text
        return changed
