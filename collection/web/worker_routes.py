"""The routes of a worker's link, and the check that every one of them passes first."""

from collections.abc import Awaitable, Callable
from functools import partial

from aiohttp import web

from useevents.collection.mephisto_runs.runs import Runs
from useevents.collection.providers.recruiter import Recruiter
from useevents.collection.web import account, finding_work, item, onboarding
from useevents.collection.web.callers import Caller
from useevents.collection.web.site import refusal_page, wants_json
from useevents.collection.workflow.rate_limit import RateLimit
from useevents.collection.workflow.refusal import Refusal

Page = Callable[[Caller], Awaitable[web.Response]]

ROUTES: list[tuple[str, str, Page]] = [
    ("HEAD", "", onboarding.welcome),
    ("GET", "", onboarding.welcome),
    ("POST", "", onboarding.consent),
    ("GET", "/terms", onboarding.terms),
    ("POST", "/terms", onboarding.consent),
    ("GET", "/quiz/{stage}", onboarding.show_quiz),
    ("POST", "/quiz/{stage}", onboarding.answer_quiz),
    ("GET", "/next", finding_work.next_item),
    ("GET", "/waiting", finding_work.look_for_work),
    ("GET", "/work/{key}", item.show),
    ("POST", "/work/{key}/check", item.check),
    ("POST", "/work/{key}/step", item.step),
    ("POST", "/work/{key}/submit", item.hand_in),
    ("POST", "/work/{key}/skip", item.skip_item),
    ("POST", "/work/{key}/finish", item.finish),
    ("GET", "/finished", account.finished),
    ("GET", "/account", account.show),
    ("GET", "/pay/{stage}", account.show_new_reward),
    ("POST", "/pay/{stage}", account.accept_new_reward),
]


def attach_worker_routes(app: web.Application, recruiter: Recruiter, runs: Runs) -> None:
    rate_limit = RateLimit()

    async def enter(request: web.Request) -> web.Response:
        raise web.HTTPSeeOther(await recruiter.enter(request.query))

    async def admit(page: Page, request: web.Request) -> web.Response:
        # The body comes first, since a link may be cancelled while a slow one arrives.
        await request.read()
        token = request.match_info["token"]
        visit = recruiter.admit(token)
        rate_limit.spend(visit.worker.id)
        caller = Caller(request, recruiter, runs, visit, f"/{recruiter.name}/{token}")
        try:
            return await page(caller)
        except Refusal as refusal:
            if wants_json(request):
                raise
            return refusal_page(refusal, f"{caller.link}/waiting", caller.header())

    app.router.add_get(f"/{recruiter.name}", enter, allow_head=False)
    for method, path, page in ROUTES:
        app.router.add_route(method, f"/{recruiter.name}/{{token}}{path}", partial(admit, page))
