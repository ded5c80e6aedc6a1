"""The survey that each worker is offered once."""

import json
from contextlib import suppress

from aiohttp import web

from useevents.collection.study.folder import Study
from useevents.collection.web.callers import Caller, form_fields
from useevents.collection.web.site import html
from useevents.collection.workflow.consent import has_consented
from useevents.collection.workflow.questions import is_survey_due, record_survey
from useevents.collection.workflow.refusal import Refusal
from useevents.frontends.answers import Answers
from useevents.frontends.header import Header
from useevents.frontends.pages import render
from useevents.frontends.questions import MAX_ANSWER, read_answers


def survey_page(study: Study, header: Header) -> str:
    questions = study.settings.questions_on("survey")
    return render("survey.html", header=header, questions=questions, longest=MAX_ANSWER)


async def show(caller: Caller) -> web.Response:
    _require_due(caller)
    return html(survey_page(caller.study, caller.header()))


async def answer(caller: Caller) -> web.Response:
    form, study = await form_fields(caller.request), caller.study
    _require_due(caller)
    questions = [] if "skip" in form else study.settings.questions_on("survey")
    for question in questions:
        if question.options and question.field in form:
            with suppress(ValueError, RecursionError):  # A radio button's value is JSON, as on the forms.
                form[question.field] = json.loads(form[question.field])
    answers = read_answers(questions, given := Answers(form))
    if given.problems:
        message = f"Go back and look at your answers. {given.problems[0].message}"
        raise Refusal("bad_request", "Not saved", message, 400)
    await caller.write(lambda now: record_survey(study, now.visit.worker.id, answers))
    raise caller.go("/next")


def _require_due(caller: Caller) -> None:
    worker_id = caller.visit.worker.id
    if not (has_consented(caller.study, worker_id) and is_survey_due(caller.study, worker_id)):
        raise caller.go("/next")
