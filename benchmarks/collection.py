"""Submissions a second at 200 scripted workers, against stock Mephisto; and how long arrivals wait.

    python benchmarks/collection.py

Needs Linux, Node with npm, and iproute2. Everything runs in namespaces of its own, where the only network is
loopback and no process outlives the run. `ratio` is our submissions a second over stock Mephisto's.
"""

import asyncio
import json
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1]))

import psutil
from aiohttp import ClientSession, ClientTimeout, TCPConnector

from tests.support.large_study import make_large_study
from tests.support.researcher import Researcher
from tests.support.studies import CAREFUL, Server, make_study, wait_until
from useevents.collection.mephisto_runs.database import StudyMephistoDB
from useevents.collection.mephisto_runs.statuses import stale_claims
from useevents.collection.scripted.browser import ScriptedBrowser, TurnedAway
from useevents.collection.study.folder import Study
from useevents.collection.transfer.importing import import_work
from useevents.converters.cleanup import clean_file
from useevents.events import split_event
from useevents.progress import note
from useevents.training.tasks.sources import STARTER_EVENTS

WORKERS = 200
LOAD_SECONDS = 45
ARRIVAL_SECONDS = 10
STUDY_EVENTS = 10_000
# Fewer than our side has open, which favours the baseline: it scans every unit on each arrival.
STOCK_UNITS = 1000
STOCK_PORT = 3000


class StockBrowser:
    """The two requests that Mephisto's front end makes."""

    def __init__(self, session: ClientSession, name: str) -> None:
        self._session, self._name = session, name

    async def next_task(self) -> dict[str, Any] | TurnedAway:
        who = {"worker_name": self._name, "agent_registration_id": uuid.uuid4().hex}
        async with self._session.post(
            f"http://127.0.0.1:{STOCK_PORT}/request_agent", json={"provider_data": who}
        ) as reply:
            details = (await reply.json())["data"]
        if details["failure_reason"]:
            return TurnedAway("stock", details["failure_reason"])
        return {**details["init_task_data"], "agent": details["agent_id"]}

    async def submit(self, task: dict[str, Any], answers: object) -> tuple[int, dict[str, Any]]:
        body = {"USED_AGENT_ID": task["agent"], "final_data": answers}
        async with self._session.post(f"http://127.0.0.1:{STOCK_PORT}/submit_task", json=body) as reply:
            return reply.status, await reply.json()


def new_session() -> ClientSession:
    return ClientSession(connector=TCPConnector(limit=0), timeout=ClientTimeout(total=None))


def p95(seconds: list[float]) -> float:
    return round(statistics.quantiles(seconds, n=20, method="inclusive")[-1], 3)


async def load(
    browser_for: Callable[[ClientSession, str], ScriptedBrowser | StockBrowser],
) -> dict[str, float]:
    """Every worker takes an item and submits it, over and over. Our side's consent and quiz count too."""
    waits: list[float] = []

    async def work(browser: ScriptedBrowser | StockBrowser) -> None:
        while True:
            asked = time.monotonic()
            task = await browser.next_task()
            waited = time.monotonic() - asked
            if (
                not isinstance(task, TurnedAway)
                and (await browser.submit(task, CAREFUL.answers(task)))[0] == 200
            ):
                waits.append(waited)

    async with new_session() as session:
        browsers = [browser_for(session, f"scripted-{number}") for number in range(WORKERS)]
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*map(work, browsers)), LOAD_SECONDS)
    return {
        "acknowledged": len(waits),
        "per_second": round(len(waits) / LOAD_SECONDS, 2),
        "p95_wait": p95(waits),
    }


def stock_load(folder: Path) -> dict[str, float]:
    command = [
        sys.executable,
        "-P",
        str(Path(__file__).with_name("stock_mephisto.py")),
        str(folder),
        str(STOCK_PORT),
        str(STOCK_UNITS),
    ]
    with (folder / "stock.log").open("w") as log:
        server = psutil.Popen(command, stdout=log, stderr=log, stdin=subprocess.DEVNULL)
    try:
        wait_until(lambda: (folder / "ready").exists() or server.poll() is not None, 240)
        if server.poll() is not None:
            raise SystemExit((folder / "stock.log").read_text())
        return asyncio.run(load(StockBrowser))
    finally:
        with suppress(psutil.NoSuchProcess):
            for process in [*server.children(recursive=True), server]:
                process.kill()


def our_load(folder: Path) -> dict[str, float]:
    study = make_study(
        folder / "load", 80_000, 10_000, 10_000, narration={"max_per_worker": 100_000}, quality={}
    )
    with Server(study) as server:
        figures = asyncio.run(load(lambda session, name: ScriptedBrowser(session, server.link(name))))
        server.stop()
    assert study.value("SELECT count(*) FROM submissions") >= figures["acknowledged"], (
        "acknowledged work was lost"
    )
    return figures


async def arrivals(links: list[str]) -> list[tuple[float, str]]:
    """Each newcomer's time from their first request to their form, and the key of its work."""

    async def arrive(session: ClientSession, number: int, link: str) -> tuple[float, str]:
        await asyncio.sleep(ARRIVAL_SECONDS * number / len(links))
        asked = time.monotonic()
        task = await ScriptedBrowser(session, link).next_task()
        assert not isinstance(task, TurnedAway), task.cause
        return time.monotonic() - asked, task["key"]

    async with new_session() as session:
        return await asyncio.gather(*(arrive(session, number, link) for number, link in enumerate(links)))


def arrival_waits(folder: Path) -> dict[str, float]:
    study = make_large_study(folder / "large", STUDY_EVENTS, unfinished=400, quality={})
    with Server(study) as server:
        with StudyMephistoDB(study) as db:
            wait_until(lambda: time.sleep(2) or not stale_claims(db), 240)
        figures = {"p95_idle": p95(_arrive(study, server, "first"))}
        import_work(study, [(None, split_event(event)[0]) for event in clean_file(STARTER_EVENTS)[0]], [])
        drafter = wait_until(psutil.Process(server.process.pid).children)[0]
        wait_until(lambda: drafter.cpu_times().user > 20, 240)
        figures["p95_while_drafting"] = p95(_arrive(study, server, "second"))
        assert study.value("SELECT count(*) FROM items WHERE state = 'drafting'"), (
            "drafting had already ended"
        )
        figures["ctrl_c_seconds"] = asyncio.run(interrupt_under_load(server))
        assert not drafter.is_running(), "the drafter outlived the server"
    return figures


async def interrupt_under_load(server: Server) -> float:
    """How long Ctrl-C takes while 200 workers are busy and the slowest dashboard page is being built."""
    researcher = Researcher(server.study)
    working = asyncio.create_task(load(lambda session, name: ScriptedBrowser(session, server.link(name))))
    await asyncio.sleep(ARRIVAL_SECONDS / 2)
    reading = asyncio.create_task(asyncio.to_thread(researcher.get, "/insights"))
    await asyncio.sleep(0.2)
    assert not working.done(), working.exception()
    started = time.monotonic()
    assert await asyncio.to_thread(server.stop, signal.SIGINT) == 0
    seconds = time.monotonic() - started
    await asyncio.gather(working, reading, return_exceptions=True)
    return round(seconds, 2)


def _arrive(study: Study, server: Server, wave: str) -> list[float]:
    held = "SELECT key, item_id FROM claims WHERE state = 'open'"
    before = study.pairs(held)
    waits, keys = zip(
        *asyncio.run(arrivals([server.link(f"{wave}-{n}") for n in range(WORKERS)])), strict=True
    )
    after = study.pairs(held)
    assert sorted(keys) == sorted(after.keys() - before.keys()), "an item is held by nobody"
    items = list(filter(None, after.values()))
    assert len(items) == len(set(items)), "an item was given out twice"
    return list(waits)


def measure(folder: Path) -> None:
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    figures = {}
    for name, trial in (("stock", stock_load), ("ours", our_load), ("arrivals", arrival_waits)):
        figures[name] = trial(folder)
        note(f"{name}: {figures[name]}")
    print(
        json.dumps(
            {**figures, "ratio": round(figures["ours"]["per_second"] / figures["stock"]["per_second"], 1)}
        )
    )


def prepare_and_isolate() -> int:
    """Fetch what needs a network, then run again without one."""
    from huggingface_hub import snapshot_download

    from useevents.grounding.small.built_in import BASE

    snapshot_download(BASE, allow_patterns=["*.json", "*.txt", "model*.safetensors"])
    with tempfile.TemporaryDirectory() as folder:
        router = Path(find_spec("mephisto").origin).parent / "abstractions/architects/router/node"
        shutil.copytree(router, f"{folder}/router")
        subprocess.run(["npm", "install", "--silent", "--ignore-scripts"], cwd=f"{folder}/router", check=True)
        isolated = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
        return subprocess.call(
            [*isolated, "env", "HF_HUB_OFFLINE=1", sys.executable, __file__, "--isolated", folder]
        )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--isolated"]:
        if any(stats.isup for stats in psutil.net_if_stats().values()):
            sys.exit("Run this without arguments, so that it isolates itself.")
        measure(Path(sys.argv[2]))
    else:
        sys.exit(prepare_and_isolate())
