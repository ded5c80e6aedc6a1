"""What the dashboard's pages share: the layout, checked parameters, and threads of their own."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Annotated, Any, TypeVar
from urllib.parse import urlencode

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from useevents.collection.store.review_queues import waiting_count
from useevents.collection.study.folder import Study
from useevents.collection.web.site import STUDY, html, json_object
from useevents.collection.workflow.budget import money
from useevents.collection.workflow.workers import name_of, pseudonym_of
from useevents.errors import UserError, describe_invalid
from useevents.frontends import charts
from useevents.frontends.pages import render

NAVIGATION = {
    "/dashboard": "Overview",
    "/dashboard/review": "Review",
    "/dashboard/workers": "Workers",
    "/dashboard/skips": "Skips",
    "/dashboard/events": "Events",
    "/dashboard/insights": "Insights",
    "/dashboard/play": "Play",
}
ROWS_PER_PAGE = 50
READING_THREADS = 3

# Not the loop's default pool, which Mephisto needs for arrivals. A decision never waits behind a slow page.
_READERS = web.AppKey("dashboard_readers", ThreadPoolExecutor)
_WRITER = web.AppKey("dashboard_writer", ThreadPoolExecutor)

Id = Annotated[int, Field(ge=1, lt=2**62)]
T = TypeVar("T")


class Parameters(BaseModel):
    """A request's path, query and body."""

    model_config = ConfigDict(frozen=True)

    def link(self, **changes: object) -> str:
        """The query of the same page with some parameters changed."""
        chosen = self.model_dump(exclude_defaults=True, exclude={"page"}) | changes
        return "?" + urlencode({name: value for name, value in chosen.items() if value is not None})


class Paged(Parameters):
    page: int = Field(1, ge=1, le=10**6)

    @property
    def offset(self) -> int:
        return (self.page - 1) * ROWS_PER_PAGE

    def pages(self, rows: int) -> int:
        return math.ceil(rows / ROWS_PER_PAGE)


P = TypeVar("P", bound=Parameters)


async def dashboard_threads(app: web.Application) -> AsyncIterator[None]:
    app[_READERS], app[_WRITER] = ThreadPoolExecutor(READING_THREADS), ThreadPoolExecutor(1)
    yield
    # Without waiting, since pausing Prolific comes after this.
    for pool in (_READERS, _WRITER):
        app[pool].shutdown(wait=False, cancel_futures=True)


async def in_thread(app: web.Application, job: Callable[[Study], T], *, writes: bool = False) -> T:
    """Run a job with a Study of its own, so that workers' requests go on meanwhile."""
    served = app[STUDY]

    def run() -> T:
        with Study(served.folder, served.settings) as study:
            return job(study)

    return await asyncio.get_running_loop().run_in_executor(app[_WRITER if writes else _READERS], run)


def view(model: type[P], show: Callable[[Study, P], str | dict[str, Any]]) -> Handler:
    """A GET handler that answers with HTML or JSON. An empty parameter counts as not given."""

    async def handle(request: web.Request) -> web.Response:
        given = {name: value for name, value in request.query.items() if value}
        asked = checked(model, given | dict(request.match_info))
        shown = await in_thread(request.app, lambda study: show(study, asked))
        return html(shown) if isinstance(shown, str) else web.json_response(shown)

    return handle


def action(
    model: type[P], act: Callable[[Study, P], dict[str, Any]], max_bytes: int | None = None
) -> Handler:
    """A POST handler that takes and answers JSON."""

    async def handle(request: web.Request) -> web.Response:
        try:
            body = await json_object(request.clone(client_max_size=max_bytes) if max_bytes else request)
        except web.HTTPRequestEntityTooLarge:
            if max_bytes is None:
                raise
            raise UserError("That is too large to send. Use the command line, or split it up.") from None
        asked = checked(model, body | dict(request.match_info))
        return web.json_response(await in_thread(request.app, lambda study: act(study, asked), writes=True))

    return handle


def checked(model: type[P], given: Mapping[str, object]) -> P:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise UserError(f"The request is not understood ({describe_invalid(error)}).") from None


def dashboard_page(study: Study, template: str, **context: object) -> str:
    """Render templates/dashboard/`template`, which extends dashboard/layout.html."""
    return render(
        f"dashboard/{template}",
        study_id=study.id,
        settings=study.settings,
        scripted=bool(study.meta("scripted")),
        navigation=NAVIGATION,
        waiting=waiting_count(study),
        money=partial(money, study),
        name_of=partial(name_of, study),
        pseudonym_of=partial(pseudonym_of, study),
        charts=charts,
        **context,
    )
