"""The workers' pages in order, as they get them. A preview only reads the study."""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import BaseModel

from useevents.collection.providers.previews import previewed_listings
from useevents.collection.providers.terms import (
    FINISHING_A_SITTING,
    FINISHING_FOR_NOW,
    item_terms,
    sitting_terms,
    submitted_note,
)
from useevents.collection.study.folder import Study
from useevents.collection.web.callers import pay_note
from useevents.collection.web.onboarding import quiz_page, welcome_page
from useevents.collection.web.survey import survey_page
from useevents.collection.workflow.stage import Stage
from useevents.frontends.asking import Asking
from useevents.frontends.forms import Form, Frame, Leaving
from useevents.frontends.header import Header
from useevents.frontends.hints import HINTS
from useevents.frontends.pages import printable_copy


@dataclass(frozen=True)
class Step:
    """With a stage and no form, it is that stage's quiz."""

    label: str
    stage: str = ""
    form: Form[BaseModel] | None = None


class Preview:
    def __init__(self, study: Study, stages: Mapping[str, Stage], token: str) -> None:
        self._study, self._base = study, f"/preview/{token}"
        self._listings = {listing.stage: listing for listing in previewed_listings(study, token)}
        self._rewards = {name: listing.item_cents for name, listing in self._listings.items()} or {
            name: settings.reward_cents for name, settings in study.settings.stages.items()
        }
        self.steps = {"consent": Step("Consent")}
        if study.settings.questions_on("survey"):
            self.steps["survey"] = Step("Survey")
        for name in self._rewards:
            examples = stages[name].examples()
            if examples and study.settings.stages[name].quiz:
                self.steps[f"{name}-quiz"] = Step(f"{name.title()} quiz", name)
            for kind, form in examples.items():
                is_hinted = (
                    name == "narration" and kind.startswith("normal") and study.settings.narration.hints
                )
                asking = Asking(form, study.settings.questions_on(name), HINTS["made"] * is_hinted)
                self.steps[f"{name}-{kind}"] = Step(f"{name.title()}: {kind}", name, asking)

    def url_after(self, name: str) -> str:
        names = [*self.steps, "end"]
        return f"{self._base}/{names[names.index(name) + 1]}"

    def header(self, *notes: str) -> Header:
        pages = [(f"{self._base}/{name}", step.label) for name, step in self.steps.items()]
        return Header(notes, preview_pages=[*pages, (f"{self._base}/printable", "Printable copy")])

    def page(self, name: str, *, printed: bool = False) -> str:
        study, step = self._study, self.steps[name]
        header = (lambda *notes: Header(notes)) if printed else self.header
        if name == "survey":
            return survey_page(study, header())
        if not step.stage:
            lines = (line for listing in self._listings.values() for line in sitting_terms(study, listing))
            return welcome_page(
                study, header(), [*dict.fromkeys(lines)] or item_terms(study, self._rewards), {}
            )
        if step.form is None:
            quiz = study.wording.instructions.quiz(step.stage, study.settings.targets)
            return quiz_page(quiz, header(), self.url_after(name))
        url, listing = f"{self._base}/{name}", self._listings.get(step.stage)
        notes = [f"Item 1 of {listing.items}" if listing else submitted_note(0)]
        if any(self._rewards.values()):
            notes.append(pay_note(study, self._rewards[step.stage]))
        seconds = study.settings.stages[step.stage].minutes * 60
        leaving = Leaving(url, FINISHING_A_SITTING if listing else FINISHING_FOR_NOW)
        return step.form.page(Frame("", f"{url}/check", f"{url}/submit", seconds, header(*notes), leaving))

    def printable(self) -> str:
        pages = [(step.label, self.page(name, printed=True)) for name, step in self.steps.items()]
        return printable_copy(self._study.settings.title, pages)
