"""What the parts of the web site share."""

import asyncio
import json
import logging
import sqlite3
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress
from typing import Any

from aiohttp import web
from yarl import URL

from useevents.collection.study.folder import Study
from useevents.collection.web.open_forms import OpenForms
from useevents.collection.workflow.jobs import Job
from useevents.collection.workflow.refusal import Refusal
from useevents.collection.workflow.stage import Stage
from useevents.errors import UserError, storage_problem
from useevents.frontends.header import Header
from useevents.frontends.pages import render
from useevents.progress import note

STUDY = web.AppKey("study", Study)
OPEN_FORMS = web.AppKey("open_forms", OpenForms)
STAGES = web.AppKey("stages", dict[str, Stage])
MOST_COOKIES_KEPT, LONGEST_COOKIES_KEPT = 4096, 1024
_cookies_by_header: dict[str, Mapping[str, str]] = {}


def html(text: str, status: int = 200) -> web.Response:
    return web.Response(text=text, status=status, content_type="text/html")


def see_other(address: str) -> web.Response:
    """Cheaper than raising one, which leaves the request to the garbage collector."""
    return web.Response(status=303, headers={"Location": str(URL(address))})


def cookies_of(request: web.Request) -> Mapping[str, str]:
    """A browser sends the same ones again and again, and parsing them is slow."""
    header = request.headers.get("Cookie", "")
    if len(header) > LONGEST_COOKIES_KEPT:
        return request.cookies
    if header not in _cookies_by_header:
        if len(_cookies_by_header) >= MOST_COOKIES_KEPT:
            _cookies_by_header.clear()
        _cookies_by_header[header] = request.cookies
    return _cookies_by_header[header]


def wants_json(request: web.Request) -> bool:
    return request.content_type == "application/json"


def refusal_page(refusal: Refusal, watch_url: str = "", header: Header | None = None) -> web.Response:
    """The page of a temporary refusal keeps asking `watch_url` whether it still holds."""
    page = render(
        "message.html",
        header=header,
        title=refusal.title,
        message=refusal.message,
        watch=(watch_url, refusal.cause) if refusal.temporary and watch_url else None,
        link=refusal.link,
    )
    response = html(page, refusal.status)
    response.headers["X-Refusal"] = refusal.cause
    return response


async def json_object(request: web.Request) -> dict[str, Any]:
    try:
        body = json.loads(await request.read())
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise Refusal(
            "bad_request", "Not understood", "The request must be a JSON object, not deeply nested.", 400
        )
    return body


def repeat(app: web.Application, job: Job) -> None:
    """Run a job over and over while the site is up. A fault is reported once, and the job is tried again."""

    async def keep_going() -> None:
        reported = None
        while True:
            try:
                await job.run()
                reported = None
            except Exception as error:
                if str(error) != reported:
                    _report(error)
                reported = str(error)
            await asyncio.sleep(job.seconds)

    async def lifetime(app: web.Application) -> AsyncIterator[None]:
        task = asyncio.create_task(keep_going())
        yield
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task

    app.cleanup_ctx.append(lifetime)
    if stop := job.stop:
        app.on_cleanup.append(lambda _: stop())


def _report(error: Exception) -> None:
    if isinstance(error, UserError):
        note(str(error))
    elif isinstance(error, sqlite3.OperationalError | OSError):
        note(storage_problem(error))
    else:
        logging.getLogger(__name__).error("A background job failed, and will be tried again.", exc_info=error)
