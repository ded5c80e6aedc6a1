"""How long newcomers wait at a large study, and how long Ctrl-C takes when it is busy."""

import asyncio
import random
import signal
import time
from pathlib import Path

import psutil
from aiohttp import ClientSession

from benchmarks.load.crowd import do_item, new_session, p95
from benchmarks.load.ours import OurBrowser
from benchmarks.starters import STARTERS
from tests.support.large_study import make_large_study
from tests.support.researcher import Researcher
from tests.support.studies import Server, wait_until
from useevents.collection.mephisto_runs.database import StudyMephistoDB
from useevents.collection.mephisto_runs.statuses import stale_claims
from useevents.collection.study.folder import Study
from useevents.collection.transfer.importing import import_work

ARRIVAL_SECONDS = 10
DRAFTER_START_CPU_SECONDS = 10


def arrival_waits(folder: Path, workers: int, events: int) -> dict[str, float]:
    study = make_large_study(folder / "study", events, unfinished=2 * workers, quality={})
    with Server(study) as server:
        with StudyMephistoDB(study) as db:
            wait_until(lambda: time.sleep(2) or not stale_claims(db), 240)
        figures = {"p95_idle": p95(_wave(study, [server.link(f"first-{n}") for n in range(workers)]))}
        import_work(study, [(None, told) for told, _ in STARTERS], [])
        drafter = wait_until(psutil.Process(server.process.pid).children)[0]
        wait_until(lambda: drafter.cpu_times().user > DRAFTER_START_CPU_SECONDS, 240)
        links = [server.link(f"second-{n}") for n in range(workers)]
        figures["p95_while_drafting"] = p95(_wave(study, links))
        assert study.exists("SELECT 1 FROM items WHERE state = 'drafting'"), "drafting had already ended"
        figures["ctrl_c_seconds"] = asyncio.run(_interrupt(server, links))
        assert not drafter.is_running(), "the drafter outlived the server"
    return figures


def _wave(study: Study, links: list[str]) -> list[float]:
    held = "SELECT key, item_id FROM claims WHERE state = 'open'"
    before = study.pairs(held)
    waits, keys = zip(*asyncio.run(_arrive(links)), strict=True)
    after = study.pairs(held)
    assert sorted(keys) == sorted(after.keys() - before.keys()), "an item is held by nobody"
    items = list(filter(None, after.values()))
    assert len(items) == len(set(items)), "an item was given out twice"
    return list(waits)


async def _arrive(links: list[str]) -> list[tuple[float, str]]:
    """Each newcomer's time from their first request to their form, and the key of its work."""

    async def arrive(session: ClientSession, number: int, link: str) -> tuple[float, str]:
        await asyncio.sleep(ARRIVAL_SECONDS * number / len(links))
        asked = time.monotonic()
        task = await OurBrowser(session, link).take()
        return time.monotonic() - asked, task["key"]

    async with new_session() as session:
        return await asyncio.gather(*(arrive(session, number, link) for number, link in enumerate(links)))


async def _interrupt(server: Server, links: list[str]) -> float:
    """While every worker is busy and the slowest dashboard page is being built."""

    async def work(browser: OurBrowser, rng: random.Random) -> None:
        while True:
            await do_item(browser, 0, rng)

    researcher = Researcher(server.study)
    async with new_session() as session:
        working = [
            asyncio.create_task(work(OurBrowser(session, link), random.Random(link))) for link in links
        ]
        await asyncio.sleep(ARRIVAL_SECONDS / 2)
        reading = asyncio.create_task(asyncio.to_thread(researcher.get, "/insights"))
        await asyncio.sleep(0.2)
        assert not (failures := [task.exception() for task in working if task.done()]), failures
        started = time.monotonic()
        assert await asyncio.to_thread(server.stop, signal.SIGINT) == 0
        seconds = time.monotonic() - started
        await asyncio.gather(*working, reading, return_exceptions=True)
    return round(seconds, 2)
