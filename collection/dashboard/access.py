"""Who may use the dashboard. One middleware covers every path under /dashboard, routed or not."""

import hmac
import secrets

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from useevents.collection.study.folder import Study
from useevents.collection.workflow.rate_limit import RateLimit
from useevents.collection.workflow.refusal import Refusal
from useevents.errors import UserError

PREFIX = "/dashboard"
COOKIE_SECONDS = 30 * 24 * 3600


def signature(study: Study, purpose: str) -> str:
    message = purpose + (study.meta("dashboard_nonce") or "")
    return hmac.new(study.secret.encode(), message.encode(), "sha256").hexdigest()[:32]


def revoke_dashboard_link(study: Study) -> None:
    """With it go the cookies that it gave. Call it before the site is built."""
    study.set_meta("dashboard_nonce", secrets.token_hex(8))


def researcher_only(study: Study) -> Middleware:
    # Cookies ignore ports, so each study on a host needs a name of its own.
    cookie_name = f"useevents-{study.id}"
    token, cookie = signature(study, "dashboard"), signature(study, "dashboard cookie")
    rate_limit = RateLimit()

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        if not request.path.startswith(PREFIX):
            return await handler(request)
        if request.method == "GET" and _is(request.query.get("token", ""), token):
            # The redirect takes the token out of the address bar. Strict would lose the cookie on the way
            # whenever the link was clicked on another site.
            welcome = web.Response(status=303, headers={"Location": PREFIX})
            welcome.set_cookie(
                cookie_name,
                cookie,
                path=PREFIX,
                max_age=COOKIE_SECONDS,
                httponly=True,
                samesite="Lax",
                secure=study.url.startswith("https:"),
            )
            return welcome
        if not _is(request.cookies.get(cookie_name, ""), cookie):
            message = "Open the dashboard link that 'useevents serve' printed."
            raise Refusal("not_researcher", "This page is for the researcher", message, 403)
        if not _is_own_request(study, request):
            message = "The dashboard takes requests only from its own pages."
            raise Refusal("other_origin", "Refused", message, 403)
        rate_limit.spend(cookie_name)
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
