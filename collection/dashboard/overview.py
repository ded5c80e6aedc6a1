"""The first page: the funnel, progress, and money."""

import shlex
import time
from collections import Counter, defaultdict

from aiohttp import web

from useevents.collection.dashboard.site import Parameters, dashboard_page, view
from useevents.collection.pay.forecast import forecast
from useevents.collection.pay.hourly import hourly_pay
from useevents.collection.reports.status import study_status
from useevents.collection.store.items import ITEM_STATES
from useevents.collection.store.ledger import totals, totals_by_state
from useevents.collection.store.tallies import first_work_at, steps_reached, work_over_time
from useevents.collection.study.folder import Study
from useevents.frontends.charts import LineChart, Point, time_chart

TIME_STEPS = 120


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
        funnel=_funnel(study, status["kinds"]),
        folder=shlex.quote(str(study.folder)),
        progress=_progress(study),
        spend_by_kind=totals(study),
        spend_by_state=by_state,
        forecast=forecast(study),
        pay=hourly_pay(study),
    )


def _funnel(study: Study, kinds: dict[str, dict[str, int]]) -> dict[str, dict[str, int]]:
    on_the_way = steps_reached(study)
    return {
        "Narrated": {kind: sum(counts[state] for state in ITEM_STATES) for kind, counts in kinds.items()},
        **{
            step.title(): {kind: counts["usable"] + on_the_way[step][kind] for kind, counts in kinds.items()}
            for step in on_the_way
        },
        "Usable": {kind: counts["usable"] for kind, counts in kinds.items()},
    }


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
