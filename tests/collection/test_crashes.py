"""Killing and starving the real server. USEEVENTS_KILLS=50 runs the full trial."""

import asyncio
import os
import random
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from aiohttp import ClientError, ClientSession

from tests.support.researcher import Researcher
from tests.support.studies import CAREFUL, Server, approve_all, make_study, wait_until
from useevents.collection.results import data_browser
from useevents.collection.scripted.browser import ScriptedBrowser, TurnedAway
from useevents.collection.store.database import BUSY_SECONDS
from useevents.collection.store.workers import all_workers
from useevents.collection.workflow.allowlist import set_standing
from useevents.collection.workflow.items import targets_reached
from useevents.grounding.settings import DrafterSettings

KILLS = int(os.environ.get("USEEVENTS_KILLS", 3))
WORKERS = 20
EVENTS_PER_KILL = 30


async def keep_working(link, acknowledged, rng):
    """Sends each answer until it is acknowledged, as the form does, and sometimes abandons an item."""
    async with ClientSession() as session:
        browser = ScriptedBrowser(session, link)
        while True:
            task = None
            with suppress(ClientError):
                task = await browser.next_task()
            if task is None or isinstance(task, TurnedAway):
                await asyncio.sleep(0.3)
            elif rng.random() < 0.02:
                await asyncio.sleep(task["seconds_left"] + 1)
            else:
                answers = CAREFUL.answers(task)
                while task["key"] not in acknowledged:
                    try:
                        status, reply = await browser.submit(task, answers)
                    except ClientError:
                        await asyncio.sleep(0.3)
                    else:
                        assert status == 200, reply
                        acknowledged.add(task["key"])


@pytest.mark.timeout(300 + 20 * KILLS)
def test_no_acknowledged_work_is_lost_or_doubled_by_kill_9(tmp_path, endpoint):
    stage = {"minutes": 0.1, "max_per_worker": 10_000, "reward_cents": 1}
    target = EVENTS_PER_KILL * KILLS
    tables = {"narration": stage, "grounding": stage, "budget": {"cap_cents": 100 * target}}
    study = make_study(tmp_path / "study", target, drafter=endpoint.settings(), **tables)
    rng, acknowledged = random.Random(0), set()

    def stored():
        return study.column("SELECT key FROM claims c JOIN submissions s ON s.claim_id = c.id")

    async def trial(server):
        links = [server.link(f"scripted-{number}") for number in range(WORKERS)]
        set_standing(study, all_workers(study), "allowed")
        async with asyncio.TaskGroup() as group:
            workers = [group.create_task(keep_working(link, acknowledged, rng)) for link in links]
            for _ in range(KILLS):
                # A moment drawn by work done, so that it is under load on a machine of any speed.
                goal = len(acknowledged) + rng.randint(1, EVENTS_PER_KILL)
                while len(acknowledged) < goal:
                    await asyncio.sleep(rng.uniform(0, 0.02))
                server.stop(signal.SIGKILL)
                assert acknowledged <= set(stored())
                server.start()
            while not targets_reached(study):
                await asyncio.sleep(0.2)
            for worker in workers:
                worker.cancel()

    def in_mephisto():
        with data_browser(study.folder) as browser:
            return sum(len(browser.get_units_for_task_name(name)) for name in ("narration", "grounding"))

    with Server(study) as server:
        asyncio.run(trial(server))
        wait_until(lambda: in_mephisto() == len(stored()))
    assert acknowledged <= set(stored())
    assert (
        len(stored())
        == len(set(stored()))
        == study.value("SELECT sum(cents) FROM ledger WHERE state = 'owed'")
    )
    assert study.value("PRAGMA integrity_check") == "ok"


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_full_disk_is_reported_and_loses_nothing(tmp_path, endpoint):
    import resource

    study = make_study(tmp_path / "study", drafter=endpoint.settings())
    with Server(study) as server:
        worker = server.worker("ada")
        task = worker.next()
        unlimited = resource.prlimit(
            server.process.pid, resource.RLIMIT_FSIZE, (4000, resource.RLIM_INFINITY)
        )
        status, reply = worker.submit(task)
        assert (status, "cannot save" in reply["message"]) == (503, True)
        assert server.worker("ben").next() == "storage"
        assert "free space" in server.log.read_text()
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, unlimited)
        assert worker.submit(task)[0] == 200
        server.worker("ben").work()
    assert study.value("SELECT count(*) FROM submissions") == 2


def test_ctrl_c_during_a_local_draft_leaves_no_process(tmp_path):
    study = make_study(tmp_path / "study", drafter=DrafterSettings())
    with Server(study, start_new_session=True) as server:
        server.worker("ada").work()
        approve_all(study)
        children = wait_until(psutil.Process(server.process.pid).children)
        os.killpg(server.process.pid, signal.SIGINT)
        assert server.process.wait(30) == 0
        assert not [child for child in children if child.is_running()]
    assert study.value("SELECT state FROM items") in ("drafting", "grounding")


def test_ctrl_c_does_not_wait_for_a_dashboard_request_that_is_stuck(tmp_path, endpoint):
    study = make_study(tmp_path / "study", drafter=endpoint.settings())
    with Server(study) as server, ThreadPoolExecutor() as pool:
        researcher, process = Researcher(study), psutil.Process(server.process.pid)
        researcher.get()
        threads = process.num_threads()
        with study.transaction():
            pool.submit(researcher.post, "/review/decide", submission=1, verdict="approved")
            wait_until(lambda: process.num_threads() > threads)
            server.process.send_signal(signal.SIGINT)
            assert server.process.wait(BUSY_SECONDS / 2) == 0
