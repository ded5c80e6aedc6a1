"""Consent and the quizzes."""

from collections.abc import Mapping, Sequence

from aiohttp import web

from useevents.collection.store.accounts import accept_reward, accepted_reward
from useevents.collection.store.applicants import quiz_tries
from useevents.collection.store.consents import add_agreement, text_agreed_to
from useevents.collection.store.instructions import edition_last_tried
from useevents.collection.study.consent_file import CONSENT_FILE, read_consent
from useevents.collection.study.folder import Study
from useevents.collection.study.sections import MAX_CENTS
from useevents.collection.study.texts import Quiz, quiz_for
from useevents.collection.web.callers import Caller, form_fields
from useevents.collection.web.site import html
from useevents.collection.workflow import refusal
from useevents.collection.workflow.consent import consent_in_force, has_consented
from useevents.collection.workflow.quizzes import QUIZ_TRIES, quiz_result, record_quiz_try
from useevents.collection.workflow.refusal import Refusal
from useevents.frontends.header import Header
from useevents.frontends.markdown import markdown
from useevents.frontends.pages import render


def welcome_page(
    study: Study,
    header: Header,
    terms: Sequence[str],
    rewards: Mapping[str, int],
    worker_id: int | None = None,
) -> str:
    """With no worker it is a preview, which stores no text."""
    text = consent_in_force(study) if worker_id else None
    agreed = text_agreed_to(study, worker_id) if worker_id else None
    consented = worker_id is not None and has_consented(study, worker_id)
    return render(
        "welcome.html",
        header=header,
        title=study.settings.title,
        consent=markdown(text.body if text else read_consent(study.folder / CONSENT_FILE)),
        version=text.version if text and not consented else 0,
        earlier=markdown(agreed.body) if agreed and text and agreed.body != text.body else "",
        consented=consented,
        terms=terms,
        rewards=rewards,
    )


def quiz_page(
    quiz: Quiz,
    header: Header,
    next_url: str,
    tries: Sequence[list[int]] = (),
    result: bool | None = None,
    *,
    is_changed: bool = False,
) -> str:
    """`is_changed` says that the last try was at other questions, so its answers are not shown."""
    return render(
        "quiz.html",
        header=header,
        quiz=quiz,
        given=tries[-1] if tries and not is_changed else None,
        result=result,
        try_number=len(tries) + 1,
        tries_allowed=QUIZ_TRIES,
        next_url=next_url,
    )


def read_quiz(form: Mapping[str, str], quiz: Quiz) -> tuple[int, list[int]]:
    """The try that the page was shown for, and its answers."""
    if form.get("edition", quiz.edition) != quiz.edition:
        title, link = "The questions have just changed", ("?", "Show the new questions")
        raise Refusal("quiz_changed", title, "That did not use up a try.", 409, link=link)
    try:
        return int(form["try"]), [int(form[f"q{index}"]) for index in range(len(quiz.questions))]
    except (KeyError, ValueError):
        raise Refusal("bad_request", "Not finished", "Go back and answer every question.", 400) from None


def reward_shown(form: Mapping[str, str], stage: str, current: int) -> int:
    """The amount on the page that was agreed to, which may have changed since."""
    shown = form.get(stage, "")
    return int(shown) if shown.isdecimal() and len(shown) <= len(str(MAX_CENTS)) else current


def _version_shown(study: Study, form: Mapping[str, str]) -> int:
    """The text on the page that was agreed to, which may have changed since. A page that only shows has 0."""
    shown = form.get("version", "")
    return int(shown[:9]) if shown.isdecimal() else consent_in_force(study).version


async def welcome(caller: Caller) -> web.Response:
    """Takes no work, since mail and chat programs open links by themselves."""
    caller.recruiter.before_work(caller.visit)
    return await terms(caller)


async def terms(caller: Caller) -> web.Response:
    recruiter, visit = caller.recruiter, caller.visit
    header = caller.header() if visit.worker.consented_at else Header()
    return html(
        welcome_page(caller.study, header, recruiter.terms(visit), recruiter.rewards(visit), visit.worker.id)
    )


async def consent(caller: Caller) -> web.Response:
    study, visit, form = caller.study, caller.visit, await form_fields(caller.request)
    if "decline" in form and visit.worker.consented_at is None:
        raise caller.recruiter.turn_away(visit, refusal.declined(caller.link))
    if "decline" in form and not has_consented(study, visit.worker.id):
        # They may have worked under the earlier text, and that is paid as if they had finished.
        finished = refusal.finished_for_now(caller.recruiter.how_pay_arrives, caller.link)
        raise caller.recruiter.turn_away(visit, finished)

    def agree() -> None:
        with study.transaction():
            add_agreement(study, visit.worker.id, _version_shown(study, form))
            for stage, cents in caller.recruiter.rewards(visit).items():
                # A later change gets a page of its own, where it cannot be overlooked.
                if accepted_reward(study, visit.worker.id, stage) is None:
                    accept_reward(study, visit.worker.id, stage, reward_shown(form, stage, cents))

    await caller.write(lambda _: agree())
    raise caller.go("/next")


def stage_in_path(caller: Caller) -> str:
    stage = caller.request.match_info["stage"]
    if stage not in caller.visit.stages or not has_consented(caller.study, caller.visit.worker.id):
        raise caller.go("")
    return stage


async def show_quiz(caller: Caller) -> web.Response:
    study, worker, stage = caller.study, caller.visit.worker, stage_in_path(caller)
    tries, result = quiz_tries(study, worker, stage), quiz_result(study, worker, stage)
    quiz = study.wording.instructions.quiz(stage, study.settings.targets)
    # A try from before editions were kept was at the built-in quiz.
    is_changed = (edition_last_tried(study, worker.id, stage) or quiz_for(stage).edition) != quiz.edition
    return html(quiz_page(quiz, caller.header(), f"{caller.link}/next", tries, result, is_changed=is_changed))


async def answer_quiz(caller: Caller) -> web.Response:
    stage = stage_in_path(caller)
    form = await form_fields(caller.request)
    number, answers = read_quiz(form, caller.study.wording.instructions.quizzes[stage])
    await caller.write(lambda now: record_quiz_try(now.study, now.visit.worker, stage, number, answers))
    await caller.runs.report_quiz(stage, caller.visit)
    raise web.HTTPSeeOther(f"{caller.link}/quiz/{stage}")
