"""The first page: the funnel, progress, and money."""

import time
from collections import Counter, defaultdict

from aiohttp import web

from useevents.collection.dashboard.site import Parameters, dashboard_page, view
from useevents.collection.pay.forecast import forecast
from useevents.collection.pay.hourly import hourly_pay
from useevents.collection.prolific.findings import findings
from useevents.collection.reports.status import study_status
from useevents.collection.store.ledger import totals, totals_by_state
from useevents.collection.store.tallies import first_work_at, work_over_time
from useevents.collection.study.folder import Study
from useevents.frontends.charts import LineChart, Point, time_chart

TIME_STEPS = 120
# Each step of the funnel, and the states of the items that have got at least that far.
FUNNEL = {
    "Narrated": ("dropped", "narration_review", "drafting", "grounding", "grounding_review", "usable"),
    "Accepted": ("drafting", "grounding", "grounding_review", "usable"),
    "Drafted": ("grounding", "grounding_review", "usable"),
    "Grounded": ("grounding_review", "usable"),
    "Usable": ("usable",),
}


def attach_overview(app: web.Application) -> None:
    app.router.add_get("/dashboard", view(Parameters, _overview_page))


def _overview_page(study: Study, _: Parameters) -> str:
    status = study_status(study)
    by_state = Counter[str]()
    for (_kind, state), cents in totals_by_state(study).items():
        by_state[state] += cents
    return dashboard_page(
        study,
        "overview.html",
        status=status,
        prolific_findings=findings(study),
        funnel={
            step: {kind: sum(counts[state] for state in states) for kind, counts in status["kinds"].items()}
            for step, states in FUNNEL.items()
        },
        progress=_progress(study),
        spend_by_kind=totals(study),
        spend_by_state=by_state,
        forecast=forecast(study),
        pay=hourly_pay(study),
    )


def _progress(study: Study) -> LineChart | None:
    """Workers' submissions so far, by stage."""
    now = time.time()
    start = first_work_at(study)
    if start is None:
        return None
    width = max(now - start, 1) / TIME_STEPS
    counts: dict[str, Counter[int]] = defaultdict(Counter)
    for (stage, step), count in work_over_time(study, start, width).items():
        counts[stage][min(max(step, 0), TIME_STEPS - 1)] += count
    series: dict[str, list[Point]] = {}
    for stage in filter(counts.__contains__, study.settings.stages):
        points = series[stage] = [(now - TIME_STEPS * width, 0)]
        for step in range(TIME_STEPS):
            points.append((points[-1][0] + width, points[-1][1] + counts[stage][step]))
    return time_chart(series, now)
