"""`serve`: every stage, the drafter and the dashboard on one port."""

import asyncio
import errno
import gc
import ipaddress
import os
import signal
import socket
import threading
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.log import server_logger

from useevents.collection.dashboard.access import revoke_dashboard_link
from useevents.collection.dashboard.app import dashboard_path
from useevents.collection.mephisto_runs.runs import Runs
from useevents.collection.server.app import build_app
from useevents.collection.study.folder import Study
from useevents.collection.workflow.items import refresh_unfinished_items
from useevents.errors import UserError
from useevents.progress import note

# aiohttp waits this long for requests under way, and as long again for them to be cancelled.
SHUTDOWN_SECONDS = 0.75
LONGEST_STOP_SECONDS = 4
WAITING_CONNECTIONS = 1024
# With Python's 700, each collection would walk the requests under way and free next to nothing.
OBJECTS_PER_COLLECTION = 20_000


def serve(study: Study, host: str, port: int, public_url: str | None, *, new_link: bool = False) -> None:
    """Serve until Ctrl-C or SIGTERM."""
    with study.running(), _listen(host, port) as listener:
        # Read now, so that a fault in its files is told before anything starts.
        _ = study.wording
        study.set_meta("url", _base_url(listener, public_url))
        if new_link:
            revoke_dashboard_link(study)
        refresh_unfinished_items(study)
        runs = Runs(study)
        # What is loaded by now lives as long as the server, so collections need not walk it.
        gc.freeze()
        gc.set_threshold(OBJECTS_PER_COLLECTION)
        runs.run_until(_run_site(study, runs, listener))


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=WAITING_CONNECTIONS)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UserError(f"Port {port} is already in use. Choose another with --port.") from None
        raise UserError(f"Cannot listen on {host} port {port}: {error}. Check --host and --port.") from None


def _base_url(listener: socket.socket, public_url: str | None) -> str:
    if public_url is not None:
        parts = urlsplit(public_url)
        if (
            parts.scheme not in ("http", "https")
            or not parts.hostname
            or parts.path.strip("/")
            or parts.query
        ):
            raise UserError("--public-url must be a host with no path, such as https://study.example.org.")
        return f"{parts.scheme}://{parts.netloc}"
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        raise UserError(
            f"--host {host} is no address for a link. Add --public-url, the address that workers use."
        )
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


async def _run_site(study: Study, runs: Runs, listener: socket.socket) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    # No access log: every path holds a worker's token.
    runner = web.AppRunner(build_app(study, runs), access_log=None, shutdown_timeout=SHUTDOWN_SECONDS)
    await runner.setup()
    try:
        await web.SockSite(runner, listener, backlog=WAITING_CONNECTIONS).start()
        print(f"Dashboard: {study.url}{dashboard_path(study)}", flush=True)
        note(f"Serving {study.folder}. 'useevents invite' makes workers' links. Ctrl-C stops.")
        await stop.wait()
        _exit_after(LONGEST_STOP_SECONDS)
        # aiohttp logs a traceback for a request that ends just as the wait for it does.
        server_logger.disabled = True
    finally:
        await runner.cleanup()
    # So that Mephisto's DataBrowser lists what came in since the last tick.
    await runs.catch_up()


def _exit_after(seconds: float) -> None:
    """A thread cannot be cancelled, and may be deep in a slow page. Any work acknowledged is on disk."""
    timer = threading.Timer(seconds, os._exit, [0])
    timer.daemon = True
    timer.start()
