"""Who may use the dashboard. One middleware covers every path under /dashboard, routed or not."""

import hmac
import secrets

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from itsdangerous import TimestampSigner

from useevents.collection.study.folder import Study
from useevents.collection.web.callers import form_fields
from useevents.collection.web.entry import entry_page, let_in
from useevents.collection.web.site import wants_json
from useevents.collection.workflow.rate_limit import RateLimit
from useevents.collection.workflow.refusal import Refusal
from useevents.errors import UserError

PREFIX = "/dashboard"
COOKIE, COOKIE_SECONDS = "useevents-dashboard", 7 * 24 * 3600


def signature(study: Study, purpose: str) -> str:
    message = purpose + (study.meta("dashboard_nonce") or "")
    return hmac.new(study.secret.encode(), message.encode(), "sha256").hexdigest()[:32]


def revoke_dashboard_link(study: Study) -> None:
    """With it go the cookies that it gave. Call it before the site is built."""
    study.set_meta("dashboard_nonce", secrets.token_hex(8))


def home_path(study: Study) -> str:
    """Every page is also under this path, the only one to which the browser sends the cookie."""
    return f"{PREFIX}/at-{signature(study, 'dashboard home')[:16]}"


def researcher_only(study: Study) -> Middleware:
    token, home = signature(study, "dashboard link"), home_path(study)
    signer = TimestampSigner(signature(study, "dashboard session"))
    rate_limit = RateLimit()

    async def stranger(request: web.Request) -> web.Response:
        if (request.method, request.path) == ("POST", PREFIX) and _is(
            (await form_fields(request)).get("link", ""), token
        ):
            return let_in(study, home, COOKIE, signer.sign("researcher").decode(), COOKIE_SECONDS)
        # The pages' own links leave the home path out, and only those pages can name it as the referrer.
        came_from = "/" + request.headers.get("Referer", "").split("/", 3)[-1]
        if _is(came_from[: len(home)], home) and not request.path.startswith(home):
            raise web.HTTPTemporaryRedirect(home + request.path_qs.removeprefix(PREFIX))
        message = "Open the dashboard link that 'useevents serve' printed. It lets a browser in for a week."
        refusal = Refusal("not_researcher", "This page is for the researcher", message, 403)
        if request.method != "GET" or wants_json(request):
            raise refusal
        return entry_page(PREFIX, refusal, remembers=True)

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        if not request.path.startswith(PREFIX):
            return await handler(request)
        cookie = request.cookies.get(COOKIE, "")
        if not (cookie.isascii() and signer.validate(cookie, COOKIE_SECONDS)):
            return await stranger(request)
        if not _is_own_request(study, request):
            message = "The dashboard takes requests only from its own pages."
            raise Refusal("other_origin", "Refused", message, 403)
        rate_limit.spend(COOKIE)
        try:
            return await handler(request)
        except UserError as error:
            raise Refusal(
                "mistake", "That did not work", str(error), 400, link=(PREFIX, "Overview")
            ) from None

    return guard


def _is(given: str, secret: str) -> bool:
    return given.isascii() and hmac.compare_digest(given, secret)


def _is_own_request(study: Study, request: web.Request) -> bool:
    """SameSite is not enough: another port of this host, or a sibling host, is the same site."""
    site = request.headers.get("Sec-Fetch-Site")
    if request.method in ("GET", "HEAD"):
        return site in (None, "same-origin") or request.headers.get("Sec-Fetch-Dest") == "document"
    if site is not None:
        return site == "same-origin"
    # Browsers send Sec-Fetch-Site only to https and loopback addresses.
    return request.headers.get("Origin") in (study.url, f"{request.scheme}://{request.host}")
