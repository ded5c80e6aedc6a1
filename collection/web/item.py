"""One item: showing it, checking and taking its answers, and handing it back."""

import time
from dataclasses import replace
from functools import partial
from typing import Any

from aiohttp import web
from pydantic import BaseModel

from useevents.collection.reports.repeats import is_collected
from useevents.collection.store.claims import Claim
from useevents.collection.store.extras import extras_of
from useevents.collection.store.submissions import submission_of_claim
from useevents.collection.web.callers import Caller, form_fields
from useevents.collection.web.finding_work import UNFINISHED
from useevents.collection.web.guards import MAX_BODY_BYTES
from useevents.collection.web.open_forms import OpenForm
from useevents.collection.web.site import OPEN_FORMS, STAGES, cookies_of, html, json_object
from useevents.collection.workflow import refusal
from useevents.collection.workflow.claims import is_taken_late
from useevents.collection.workflow.hand_backs import finish_for_now, may_skip, skip
from useevents.collection.workflow.refusal import Refusal
from useevents.collection.workflow.stage import Stage
from useevents.collection.workflow.submissions import submit
from useevents.events import one_line
from useevents.frontends.forms import Checked, Frame, Leaving
from useevents.frontends.hints import ALREADY_COLLECTED


def check_reply(checked: Checked[BaseModel], status: int = 200) -> web.Response:
    problems = [problem._asdict() for problem in checked.problems]
    return web.json_response({"problems": problems, "preview": checked.preview}, status=status)


async def show(caller: Caller) -> web.Response:
    """Work has an address of its own, so a reload finds it even after its time limit."""
    claim = caller.claim()
    url, form = f"{caller.link}/work/{claim.key}", _open_form(caller, claim).form
    frame = partial(Frame, claim.key, f"{url}/check", f"{url}/submit")
    if claim.state == "submitted":
        if UNFINISHED + claim.key not in cookies_of(caller.request):
            raise web.HTTPSeeOther(caller.after(claim))
        # The browser never heard that it was received, and may hold later text. Its check will say.
        response = html(form.page(frame(None, caller.header())))
        response.del_cookie(UNFINISHED + claim.key)
        return response
    recruiter, visit = caller.recruiter, caller.visit
    recruiter.before_work(visit)
    leaving = Leaving(url, recruiter.if_finished, may_skip(caller.study, visit.worker.id))
    seconds_left = max(0, claim.expires_at - time.time()) if claim.state == "open" else 0
    response = html(form.page(frame(seconds_left, caller.header(claim), leaving, _if_late(caller, claim))))
    if _is_too_late(caller, claim):
        # They see their text and why it is not wanted, but only once.
        response.del_cookie(UNFINISHED + claim.key)
    return response


async def check(caller: Caller) -> web.Response:
    body, sent, claim = await json_object(caller.request), await caller.request.read(), caller.claim()
    checked = _open_form(caller, claim).check(body.get("answers"), sent)
    if claim.state == "submitted":
        _require_same_answers(caller, claim, checked)
        raise refusal.handed_in(caller.after(claim))
    _require_still_wanted(caller)
    if claim.stage == "narration" and is_collected(caller.study, claim.kind, body.get("answers")):
        checked = replace(checked, preview=ALREADY_COLLECTED)
    return check_reply(checked)


async def step(caller: Caller) -> web.Response:
    body, claim = await json_object(caller.request), caller.claim()
    _require_still_wanted(caller)
    return web.json_response(await _stage(caller, claim).step(claim, body.get("answers")))


async def hand_in(caller: Caller) -> web.Response:
    body, sent = await json_object(caller.request), await caller.request.read()
    return await caller.write(partial(_take_answers, body, sent))


def _take_answers(body: dict[str, Any], sent: bytes, caller: Caller) -> web.Response:
    claim = caller.claim()
    checked = _open_form(caller, claim).check(body.get("answers"), sent)
    if claim.state == "submitted":
        _require_same_answers(caller, claim, checked)
    else:
        _require_still_wanted(caller)
        if checked.record is None:
            return check_reply(checked, 422)
        reported = body.get("pasted")
        pasted = min(max(reported, 0), MAX_BODY_BYTES) if type(reported) is int else 0
        submit(_stage(caller, claim), claim, checked.record, pasted, checked.extras)
    caller.request.app[OPEN_FORMS].close(claim)
    return web.json_response({"next": caller.after(claim)})


async def skip_item(caller: Caller) -> web.Response:
    reason = one_line((await form_fields(caller.request)).get("reason", ""))
    skip(caller.study, caller.claim(), reason[: Leaving.longest_reason])
    raise caller.go("/next")


async def finish(caller: Caller) -> web.Response:
    with caller.study.transaction():
        finish_for_now(caller.study, caller.visit, caller.claim())
        caller.recruiter.turn_away(caller.visit, refusal.finished_for_now("", caller.link))
    raise caller.go("/finished")


def _is_too_late(caller: Caller, claim: Claim) -> bool:
    return claim.state == "expired" and not is_taken_late(caller.study, claim)


def _if_late(caller: Caller, claim: Claim) -> str:
    hours = caller.study.settings.stages[claim.stage].late_hours
    if _is_too_late(caller, claim):
        return "This item can no longer be taken or paid. Copy any text that you want, then skip or finish."
    if claim.sitting_id is not None:
        return Frame.if_late
    if not hours:
        return "This study takes no late work."
    unless = "unless the work is closed or a later item runs out too"
    return f"{Frame.if_late} That holds for {hours:g} hours, {unless}."


def _stage(caller: Caller, claim: Claim) -> Stage:
    return caller.request.app[STAGES][claim.stage]


def _open_form(caller: Caller, claim: Claim) -> OpenForm:
    return caller.request.app[OPEN_FORMS].of(_stage(caller, claim), claim)


def _require_same_answers(caller: Caller, claim: Claim, checked: Checked[BaseModel]) -> None:
    stored = submission_of_claim(caller.study, claim.id)
    is_same = stored and checked.record and stored.record == checked.record.model_dump_json()
    if not (stored and is_same and extras_of(caller.study, stored.id) == checked.extras):
        raise refusal.earlier_version_handed_in(caller.after(claim))


def _require_still_wanted(caller: Caller) -> None:
    try:
        caller.recruiter.before_work(caller.visit)
    except Refusal as reason:
        reason.message = f"This item can no longer be taken, so it is not paid. {reason.message}"
        raise
