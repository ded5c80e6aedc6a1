"""The routes of a worker's link, and the check that every one of them passes first."""

import hashlib
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from functools import partial
from urllib.parse import parse_qsl

from aiohttp import web

from useevents.collection.mephisto_runs.runs import Runs
from useevents.collection.providers.recruiter import Recruiter
from useevents.collection.web import account, finding_work, item, onboarding, survey
from useevents.collection.web.callers import Caller, form_fields
from useevents.collection.web.entry import entry_page, let_in
from useevents.collection.web.site import cookies_of, refusal_page, wants_json
from useevents.collection.workflow.rate_limit import RateLimit
from useevents.collection.workflow.refusal import Refusal, bad_link

COOKIE, COOKIE_SECONDS, HOME = "useevents-link", 365 * 86400, "at-"
Page = Callable[[Caller], Awaitable[web.Response]]

# They are tried in turn, so the busiest come first.
ROUTES: list[tuple[str, str, Page]] = [
    ("POST", "/work/{key}/check", item.check),
    ("POST", "/work/{key}/submit", item.hand_in),
    ("GET", "/work/{key}", item.show),
    ("GET", "/next", finding_work.next_item),
    ("HEAD", "", onboarding.welcome),
    ("GET", "", onboarding.welcome),
    ("POST", "", onboarding.consent),
    ("GET", "/terms", onboarding.terms),
    ("POST", "/terms", onboarding.consent),
    ("GET", "/quiz/{stage}", onboarding.show_quiz),
    ("POST", "/quiz/{stage}", onboarding.answer_quiz),
    ("GET", "/survey", survey.show),
    ("POST", "/survey", survey.answer),
    ("GET", "/waiting", finding_work.look_for_work),
    ("POST", "/work/{key}/step", item.step),
    ("POST", "/work/{key}/skip", item.skip_item),
    ("POST", "/work/{key}/finish", item.finish),
    ("GET", "/finished", account.finished),
    ("GET", "/account", account.show),
    ("GET", "/pay/{stage}", account.show_new_reward),
    ("POST", "/pay/{stage}", account.accept_new_reward),
]


def attach_worker_routes(app: web.Application, recruiter: Recruiter, runs: Runs) -> None:
    rate_limit = RateLimit()

    def let_worker_in(token: str, page: str = "") -> web.Response:
        recruiter.admit(token)
        return let_in(recruiter.study, _home(recruiter, token), COOKIE, token, COOKIE_SECONDS, page)

    async def arrive(query: Mapping[str, str]) -> web.Response:
        path = await recruiter.enter(query)
        if token := path.partition("#")[2]:
            return let_worker_in(token)
        raise web.HTTPSeeOther(path)

    async def show_entry(request: web.Request) -> web.Response:
        return entry_page(recruiter.entry_path, replace(bad_link(), status=200))

    async def enter(request: web.Request) -> web.Response:
        link = (await form_fields(request)).get("link", "")
        try:
            return await arrive(dict(parse_qsl(link[1:]))) if link.startswith("?") else let_worker_in(link)
        except Refusal as reason:
            if not reason.temporary:
                raise
            return entry_page(recruiter.entry_path, reason, retry=link)

    async def enter_by_query(request: web.Request) -> web.Response:
        return await arrive(request.query)

    async def admit(page: Page, request: web.Request) -> web.Response:
        # The body comes first, since a link may be cancelled while a slow one arrives.
        await request.read()
        token = request.match_info["token"]
        link = f"/{recruiter.name}/{token}"
        if token.startswith(HOME):
            token = cookies_of(request).get(COOKIE, "")
            if _home(recruiter, token) != link:
                message = "Open the link that you were given, or start again from Prolific. Allow cookies."
                raise Refusal("no_cookie", "This browser is not let in", message, 403)
        elif request.method == "GET" and "text/html" in request.headers.get("Accept", ""):
            # A link of release 0.1.0, whose secret is in its path.
            return let_worker_in(token, request.path_qs.removeprefix(link))
        visit = recruiter.admit(token)
        rate_limit.spend(visit.worker.id)
        caller = Caller(request, recruiter, runs, visit, link, token)
        try:
            return await page(caller)
        except Refusal as refusal:
            if wants_json(request):
                raise
            return refusal_page(refusal, f"{caller.link}/waiting", caller.header())

    app.router.add_get(f"/{recruiter.name}", enter_by_query, allow_head=False)
    app.router.add_get(recruiter.entry_path, show_entry)
    app.router.add_post(recruiter.entry_path, enter)
    for method, path, page in ROUTES:
        app.router.add_route(method, f"/{recruiter.name}/{{token}}{path}", partial(admit, page))


def _home(recruiter: Recruiter, token: str) -> str:
    """Where a link's pages are. It opens nothing without the cookie."""
    return f"/{recruiter.name}/{HOME}{hashlib.sha256(token.encode(errors='replace')).hexdigest()[:16]}"
