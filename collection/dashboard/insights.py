"""The page about the data itself: its variety, and what workers make of the drafts."""

from aiohttp import web

from useevents.collection.dashboard.diversity import diversity
from useevents.collection.dashboard.field_changes import count_new_groundings, field_changes
from useevents.collection.dashboard.site import Parameters, dashboard_page, in_thread, view
from useevents.collection.quality.agreement import agreement_by_field
from useevents.collection.study import Study
from useevents.collection.web.site import STUDY, repeat

COUNTING_SECONDS = 1


def attach_insights(app: web.Application) -> None:
    counted_to = None

    async def count() -> None:
        nonlocal counted_to
        latest = app[STUDY].value("SELECT max(id) FROM submissions")
        if latest != counted_to and not await in_thread(app, count_new_groundings):
            counted_to = latest

    repeat(app, COUNTING_SECONDS, count)
    app.router.add_get("/dashboard/insights", view(Parameters, _insights_page))


def _insights_page(study: Study, _: Parameters) -> str:
    count_new_groundings(study)
    return dashboard_page(
        study,
        "insights.html",
        diversity=diversity(study),
        changes=field_changes(study),
        agreement=agreement_by_field(study),
        planted=study.rows("SELECT error, sum(caught), count(*) FROM planted GROUP BY 1"),
        flags=study.rows("SELECT replace(name, '_', ' '), count(*) FROM flags GROUP BY 1 ORDER BY 2 DESC"),
    )
