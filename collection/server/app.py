"""Every route and background job of a served study."""

from aiohttp import web

from useevents.collection.dashboard.app import attach_dashboard
from useevents.collection.drafting.background import drafting_job
from useevents.collection.mephisto_runs.runs import Runs
from useevents.collection.providers.registry import RECRUITER_CLASSES
from useevents.collection.study.folder import Study
from useevents.collection.web.guards import guarded_app
from useevents.collection.web.preview_routes import attach_preview
from useevents.collection.web.site import STAGES, repeat
from useevents.collection.web.worker_routes import attach_worker_routes
from useevents.collection.workflow.claims import release_overdue_claims
from useevents.collection.workflow.instructions import wording_job
from useevents.collection.workflow.items import refresh_unfinished_items
from useevents.collection.workflow.jobs import Job
from useevents.collection.workflow.refusal import Refusal
from useevents.errors import UserError

TICK_SECONDS = 0.5


def build_app(study: Study, runs: Runs) -> web.Application:
    app = guarded_app(study)
    app.router.add_get("/", _front_door)
    attach_dashboard(app)
    attach_preview(app)
    recruiters = [recruiter_class(study) for recruiter_class in RECRUITER_CLASSES]
    for recruiter in recruiters:
        attach_worker_routes(app, recruiter, runs)
    for job in [
        *(job for stage in app[STAGES].values() for job in stage.jobs()),
        *(job for recruiter in recruiters for job in recruiter.jobs()),
        _queue_job(study, runs),
        _settings_job(study),
        wording_job(study),
        drafting_job(study),
    ]:
        repeat(app, job)
    return app


async def _front_door(request: web.Request) -> web.Response:
    raise Refusal("no_link", "A useevents study", "Please open the link that you were given.")


def _queue_job(study: Study, runs: Runs) -> Job:
    async def keep_moving() -> None:
        release_overdue_claims(study)
        await runs.catch_up()

    return Job(TICK_SECONDS, keep_moving)


def _settings_job(study: Study) -> Job:
    seen = None

    async def reload() -> None:
        nonlocal seen
        content = study.settings_path.read_bytes()
        if content == seen:
            return
        seen, before = content, study.settings
        try:
            study.reload_settings()
        except UserError as error:
            raise UserError(f"{error} The study goes on with its earlier settings.") from None
        if study.settings.grounding.wait_for_approval != before.grounding.wait_for_approval:
            refresh_unfinished_items(study)

    return Job(TICK_SECONDS, reload)
