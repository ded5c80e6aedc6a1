"""A worker's pages about their own pay."""

import time
from functools import partial

from aiohttp import web

from useevents.collection.store.accounts import accept_reward, accepted_reward
from useevents.collection.web.callers import Caller, form_fields
from useevents.collection.web.onboarding import reward_shown, stage_in_path
from useevents.collection.web.site import html
from useevents.collection.workflow import refusal
from useevents.collection.workflow.accounts import account_of
from useevents.collection.workflow.budget import money
from useevents.frontends.pages import render


async def show(caller: Caller) -> web.Response:
    """Open to someone who is blocked too, who has the most need of it."""
    return html(
        render(
            "account.html",
            header=caller.header(),
            account=account_of(caller.study, caller.visit.worker.id),
            how_pay_arrives=caller.recruiter.how_pay_arrives,
            link=caller.link,
            money=partial(money, caller.study),
            day=lambda at: time.strftime("%d %b %Y", time.gmtime(at)),
        )
    )


async def finished(caller: Caller) -> web.Response:
    caller.recruiter.before_work(caller.visit)
    raise refusal.finished_for_now(caller.recruiter.how_pay_arrives, caller.link)


async def show_new_reward(caller: Caller) -> web.Response:
    study, stage = caller.study, stage_in_path(caller)
    before, now = (
        accepted_reward(study, caller.visit.worker.id, stage),
        caller.recruiter.rewards(caller.visit)[stage],
    )
    if before is None or before == now:
        raise caller.go("/next")
    return html(
        render(
            "new_reward.html",
            header=caller.header(),
            stage=stage,
            cents=now,
            before=money(study, before),
            now=money(study, now),
            finish_url=f"{caller.link}/finished",
        )
    )


async def accept_new_reward(caller: Caller) -> web.Response:
    stage, form = stage_in_path(caller), await form_fields(caller.request)
    cents = reward_shown(form, stage, caller.recruiter.rewards(caller.visit)[stage])
    accept_reward(caller.study, caller.visit.worker.id, stage, cents)
    raise web.HTTPSeeOther(f"{caller.link}/next")
