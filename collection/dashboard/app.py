"""The dashboard's link and routes."""

from aiohttp import web

from useevents.collection.dashboard.access import PREFIX, home_path, researcher_only, signature
from useevents.collection.dashboard.events import attach_events
from useevents.collection.dashboard.insights import attach_insights
from useevents.collection.dashboard.overview import attach_overview
from useevents.collection.dashboard.play import attach_play
from useevents.collection.dashboard.review import attach_review
from useevents.collection.dashboard.site import dashboard_threads
from useevents.collection.dashboard.workers import attach_workers
from useevents.collection.dashboard.workers_view import attach_workers_view
from useevents.collection.study.folder import Study
from useevents.collection.web.site import STUDY


def dashboard_path(study: Study) -> str:
    """The link that lets the researcher in."""
    return f"{PREFIX}#{signature(study, 'dashboard link')}"


def attach_dashboard(app: web.Application) -> None:
    app.middlewares.append(researcher_only(app[STUDY]))
    app.cleanup_ctx.append(dashboard_threads)
    for attach in (
        attach_overview,
        attach_review,
        attach_workers,
        attach_workers_view,
        attach_events,
        attach_insights,
        attach_play,
    ):
        attach(app)
    home = home_path(app[STUDY])
    for route in list(app.router.routes()):
        if route.resource and (path := route.resource.canonical).startswith(PREFIX):
            app.router.add_route(route.method, home + path.removeprefix(PREFIX), route.handler)
