"""How a link's secret reaches the server without being in any address that a proxy could log.

It stands after the `#`, which browsers do not send. A page posts it, and gets a cookie for it. Cookies go to
every port of a host, so each is limited to a path that nobody can guess.
"""

from aiohttp import web

from useevents.collection.study.folder import Study
from useevents.collection.web.site import html, see_other
from useevents.collection.workflow.refusal import Refusal
from useevents.frontends.pages import render


def entry_page(action: str, otherwise: Refusal, *, retry: str = "", remembers: bool = False) -> web.Response:
    """Posts the address's fragment, or `retry` after a pause, to `action`. With neither, says `otherwise`."""
    page = render("entry.html", action=action, otherwise=otherwise, retry=retry, remembers=remembers)
    response = html(page, otherwise.status)
    response.headers["X-Refusal"] = otherwise.cause
    return response


def let_in(study: Study, home: str, cookie: str, value: str, seconds: int, page: str = "") -> web.Response:
    """Strict would lose the cookie on the way whenever the link was clicked on another site."""
    response = see_other(home + page)
    is_secure = study.url.startswith("https:")
    response.set_cookie(
        cookie, value, path=home, max_age=seconds, httponly=True, samesite="Lax", secure=is_secure
    )
    return response
