"""`preview`: the workers' pages alone, on loopback. It can run beside `serve`."""

import socket

from aiohttp import web

from useevents.collection.providers.previews import preview_path
from useevents.collection.study.folder import Study
from useevents.collection.study.settings_file import read_settings
from useevents.collection.web.guards import guarded_app
from useevents.collection.web.preview_routes import attach_preview
from useevents.collection.web.site import repeat
from useevents.collection.workflow.instructions import wording_job
from useevents.collection.workflow.jobs import Job
from useevents.progress import note

RELOAD_SECONDS = 1


def serve_preview(study: Study) -> None:
    """Until Ctrl-C or SIGTERM."""

    async def follow_settings() -> None:
        study.settings = read_settings(study.settings_path)

    app = guarded_app(study)
    attach_preview(app)
    repeat(app, Job(RELOAD_SECONDS, follow_settings))
    repeat(app, wording_job(study))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        print(f"http://127.0.0.1:{listener.getsockname()[1]}{preview_path(study)}", flush=True)
        note("Open that link to see what workers will. Nothing is stored, counted or paid. Ctrl-C stops.")
        web.run_app(app, sock=listener, print=None, access_log=None, shutdown_timeout=0.5)
