"""The preview's routes. They check answers as the real ones do, and keep none."""

from aiohttp import web

from useevents.collection.web.callers import form_fields
from useevents.collection.web.item import check_reply
from useevents.collection.web.onboarding import quiz_page, read_quiz
from useevents.collection.web.preview import Preview
from useevents.collection.web.site import STAGES, STUDY, html, json_object, refusal_page
from useevents.collection.workflow.quizzes import QUIZ_TRIES
from useevents.collection.workflow.rate_limit import RateLimit
from useevents.collection.workflow.refusal import Refusal
from useevents.frontends.evaluation_form import read_action
from useevents.frontends.forms import Checked

_RATE_LIMIT = web.AppKey("preview_rate_limit", RateLimit)


def attach_preview(app: web.Application) -> None:
    app[_RATE_LIMIT] = RateLimit()
    app.router.add_get("/preview/{token}/{name}", _show)
    app.router.add_post("/preview/{token}/{name}", _answer)
    app.router.add_post("/preview/{token}/{name}/{action:check|submit|step|skip|finish}", _act)


def _open(request: web.Request) -> tuple[Preview, str]:
    # One limit for all, since anyone may come by Prolific's button.
    request.app[_RATE_LIMIT].spend("preview")
    preview = Preview(request.app[STUDY], request.app[STAGES], request.match_info["token"])
    return preview, request.match_info["name"]


def _end(preview: Preview) -> web.Response:
    ended = Refusal("preview_over", "That is the end of the preview", "Nothing was stored, counted or paid.")
    return refusal_page(ended, header=preview.header())


async def _show(request: web.Request) -> web.Response:
    preview, name = _open(request)
    if name == "printable":
        return html(preview.printable())
    return html(preview.page(name)) if name in preview.steps else _end(preview)


async def _answer(request: web.Request) -> web.Response:
    """Consent, or a try at a quiz."""
    (preview, name), form = _open(request), await form_fields(request)
    if name not in preview.steps or "decline" in form:
        return _end(preview)
    if not (stage := preview.steps[name].stage):
        raise web.HTTPSeeOther(preview.url_after(name))
    study = request.app[STUDY]
    quiz = study.wording.instructions.quiz(stage, study.settings.targets)
    number, answers = read_quiz(form, quiz)
    result = quiz.is_all_right(answers) or (False if number >= QUIZ_TRIES else None)
    return html(quiz_page(quiz, preview.header(), preview.url_after(name), [answers], result))


async def _act(request: web.Request) -> web.Response:
    (preview, name), action = _open(request), request.match_info["action"]
    if name not in preview.steps or not (form := preview.steps[name].form) or action == "finish":
        return _end(preview)
    if action == "skip":
        raise web.HTTPSeeOther(preview.url_after(name))
    answers = (await json_object(request)).get("answers")
    if action == "step" and (problems := read_action(answers)[1]):
        return check_reply(Checked(None, problems))
    checked = form.check(answers)
    if action == "check" or (action == "submit" and checked.problems):
        return check_reply(checked, 200 if action == "check" else 422)
    return web.json_response({"next": preview.url_after(name)})
