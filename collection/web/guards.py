"""Limits and headers for every request, and one way of reporting what went wrong."""

import sqlite3

from aiohttp import web
from aiohttp.typedefs import Handler

from useevents.collection.web.site import refusal_page
from useevents.collection.workflow.refusal import Refusal
from useevents.errors import storage_problem
from useevents.progress import note

MAX_BODY_BYTES = 256 * 1024
SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    # Links carry the worker's token.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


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
    if request.content_type != "application/json":
        return refusal_page(refusal)
    # To a form, any success means that its answers were saved.
    status = refusal.status if refusal.status >= 400 else 409
    return web.json_response(
        {"message": refusal.message, "next": refusal.link and refusal.link[0]}, status=status
    )


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(SECURITY_HEADERS)
    response.headers["Cache-Control"] = "no-cache" if request.path.startswith("/static/") else "no-store"
