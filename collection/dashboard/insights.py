"""The page about the data itself: its variety, and what workers make of the drafts."""

from aiohttp import web

from useevents.collection.dashboard.site import Parameters, dashboard_page, in_thread, view
from useevents.collection.reports.agreement import agreement_by_field
from useevents.collection.reports.diversity import diversity
from useevents.collection.reports.drafters import drafter_reports
from useevents.collection.reports.field_changes import count_new_groundings, field_changes
from useevents.collection.reports.hints import hint_tallies
from useevents.collection.store.flags import flag_counts
from useevents.collection.store.planted import planted_tallies
from useevents.collection.store.submissions import latest_submission_id
from useevents.collection.study.folder import Study
from useevents.collection.web.site import STUDY, repeat
from useevents.collection.workflow.jobs import Job

COUNTING_SECONDS = 1


def attach_insights(app: web.Application) -> None:
    counted_to = None

    async def count() -> None:
        nonlocal counted_to
        latest = latest_submission_id(app[STUDY])
        if latest != counted_to and not await in_thread(app, count_new_groundings):
            counted_to = latest

    repeat(app, Job(COUNTING_SECONDS, count))
    app.router.add_get("/dashboard/insights", view(Parameters, _insights_page))


def _insights_page(study: Study, _: Parameters) -> str:
    count_new_groundings(study)
    return dashboard_page(
        study,
        "insights.html",
        diversity=diversity(study),
        changes=field_changes(study),
        drafters=drafter_reports(study),
        hints=hint_tallies(study),
        agreement=agreement_by_field(study),
        planted=planted_tallies(study),
        flags=[(name.replace("_", " "), count) for name, count in flag_counts(study).items()],
    )
