"""Limits and headers for every request, and one way of reporting what went wrong."""

import sqlite3

from aiohttp import web
from aiohttp.typedefs import Handler

from useevents.collection.stages.registry import stages_of
from useevents.collection.study.folder import Study
from useevents.collection.web.open_forms import OpenForms
from useevents.collection.web.site import OPEN_FORMS, STAGES, STUDY, refusal_page, wants_json
from useevents.collection.workflow.refusal import Refusal
from useevents.errors import storage_problem
from useevents.frontends.pages import STATIC_FOLDER
from useevents.progress import note

MAX_BODY_BYTES = 256 * 1024
SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    # Links carry the worker's token.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guarded_app(study: Study) -> web.Application:
    """A site that has only its static files so far."""
    app = web.Application(middlewares=[explain_failures], client_max_size=MAX_BODY_BYTES)
    app[STUDY], app[STAGES], app[OPEN_FORMS] = study, stages_of(study), OpenForms()
    app.on_response_prepare.append(add_headers)
    app.router.add_static("/static", STATIC_FOLDER)
    return app


@web.middleware
async def explain_failures(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Refusal as raised:
        refusal = raised
    except web.HTTPRequestEntityTooLarge:
        refusal = Refusal(
            "too_large", "Too large", f"A request may hold at most {MAX_BODY_BYTES:,} bytes.", 413
        )
    except ConnectionError:
        raise
    except (sqlite3.OperationalError, OSError) as error:
        note(storage_problem(error))
        message = "The server cannot save anything just now. Nothing is lost; please try again in a moment."
        refusal = Refusal("storage", "Please wait", message, 503, temporary=True)
    if not wants_json(request):
        return refusal_page(refusal, request.path_qs if request.method == "GET" else "")
    # To a form, any success means that its answers were saved.
    status = refusal.status if refusal.status >= 400 else 409
    return web.json_response(
        {"message": refusal.message, "next": refusal.link and refusal.link[0]}, status=status
    )


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(SECURITY_HEADERS)
    response.headers["Cache-Control"] = "no-cache" if request.path.startswith("/static/") else "no-store"
