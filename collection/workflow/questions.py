"""Asking the researcher's own questions. An item keeps those that it was handed out with."""

from collections.abc import Iterable
from dataclasses import replace

from pydantic import BaseModel, TypeAdapter

from useevents.collection.store.claims import Claim, Offer
from useevents.collection.store.extras import question_set, question_sets, save_question_set
from useevents.collection.store.surveys import add_survey_answer, mark_surveyed, was_surveyed
from useevents.collection.study.folder import Study
from useevents.collection.workflow.stage import Stage
from useevents.events import Extra
from useevents.frontends.asking import Asking
from useevents.frontends.forms import Form
from useevents.frontends.hints import HINTS
from useevents.frontends.questions import OwnQuestion

_SET = TypeAdapter(list[OwnQuestion])


def with_questions(study: Study, stage: str, offer: Offer) -> Offer:
    if not (questions := study.settings.questions_on(stage)):
        return offer
    set_id = save_question_set(study, _SET.dump_json(questions).decode())
    return replace(offer, payload=offer.payload | {"questions": set_id})


def whole_form(stage: Stage, claim: Claim) -> Form[BaseModel]:
    set_id = claim.payload.get("questions")
    questions = _SET.validate_json(question_set(stage.study, set_id)) if set_id else []
    return Asking(stage.form(claim), questions, HINTS.get(claim.payload.get("hint", ""), ""))


def questions_ever_asked(study: Study) -> list[OwnQuestion]:
    return [question for one in question_sets(study) for question in _SET.validate_json(one)]


def is_survey_due(study: Study, worker_id: int) -> bool:
    return bool(study.settings.questions_on("survey")) and not was_surveyed(study, worker_id)


def record_survey(study: Study, worker_id: int, answers: Iterable[Extra]) -> None:
    """Only the first time counts. No answers is a skip."""
    questions = {one.name: one for one in study.settings.questions_on("survey")}
    with study.transaction():
        if is_survey_due(study, worker_id):
            mark_surveyed(study, worker_id)
            for answer in answers:
                question = questions[answer.name]
                add_survey_answer(study, worker_id, question.text, answer.value, not question.options)
