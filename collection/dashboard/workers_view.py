"""The study from the workers' side: their pages, and what they skipped."""

from aiohttp import web

from useevents.collection.dashboard.site import ROWS_PER_PAGE, Paged, dashboard_page, view
from useevents.collection.providers.previews import preview_path
from useevents.collection.store.hand_backs import skips
from useevents.collection.study.folder import Study
from useevents.collection.web.site import STUDY


def attach_workers_view(app: web.Application) -> None:
    app.router.add_get("/dashboard/skips", view(Paged, _skips_page))
    app.router.add_get("/dashboard/preview", _preview)


def _skips_page(study: Study, paged: Paged) -> str:
    found = skips(study)
    rows = found[paged.offset : paged.offset + ROWS_PER_PAGE]
    return dashboard_page(study, "skips.html", paged=paged, rows=rows, total=len(found))


async def _preview(request: web.Request) -> web.Response:
    raise web.HTTPSeeOther(preview_path(request.app[STUDY]))
