"""The crowd on a paid study that is under way, with every quality control on.

Half the workers narrate. The other half are allowlisted and ground a backlog of drafts, so most of their work
becomes an event as it arrives. A researcher reviews in the dashboard, and what they approve is drafted.
"""

import asyncio
import random
import re
import time
from pathlib import Path

import psutil
from aiohttp import ClientSession

from benchmarks.load.crowd import Answers, Load, Task, measure, new_session, warm_up
from benchmarks.starters import STARTERS, own_words
from tests.support.fake_openai import FakeOpenAI
from tests.support.large_study import QUALITIES
from tests.support.researcher import Researcher
from tests.support.studies import Server, make_study
from useevents.collection.dashboard.review import SHEETS_AT_ONCE
from useevents.collection.scripted.browser import ScriptedBrowser, TurnedAway
from useevents.collection.store.drafts import add_draft, draft_count
from useevents.collection.store.items import items_in_state
from useevents.collection.study.folder import Study
from useevents.collection.transfer.importing import import_work
from useevents.collection.workflow.allowlist import set_standing
from useevents.collection.workflow.items import refresh_item
from useevents.collection.workflow.workers import ensure_worker
from useevents.events import Grounding, Narration, Thing
from useevents.grounding.drafter import Draft

SECONDS_PER_REVIEW = 0.2
BACKLOG_TIMES = 2
"""More than Potato is given, or our grounders could run out."""
_QUEUE = re.compile(r'data-ids="([\d,]*)"')


class OurBrowser:
    def __init__(self, session: ClientSession, link: str) -> None:
        self._browser = ScriptedBrowser(session, link)

    async def take(self) -> Task:
        task = await self._browser.next_task()
        assert not isinstance(task, TurnedAway), task.cause
        return task

    async def pause(self, task: Task, answers: Answers) -> None:
        status, reply = await self._browser.check(task, answers)
        assert status == 200, reply

    async def submit(self, task: Task, answers: Answers) -> None:
        status, reply = await self._browser.submit(task, answers)
        assert status == 200, reply


async def our_load(folder: Path, load: Load) -> dict[str, float]:
    names = [f"scripted-{number}" for number in range(load.workers)]
    with FakeOpenAI() as endpoint:
        study = _study_under_way(folder / "study", endpoint, load, names[::2])
        backlog = draft_count(study)
        with Server(study) as server:
            async with new_session() as session:
                browsers = [OurBrowser(session, server.link(name)) for name in names]
                reviewing = asyncio.create_task(_review(study, session))
                await warm_up(browsers)
                began = time.time()
                figures = await measure(browsers, psutil.Process(server.process.pid), load)
                assert not reviewing.done(), reviewing.exception()
                reviewing.cancel()
            server.stop()
    stored = study.pairs("SELECT stage, count(*) FROM submissions WHERE submitted_at > ? GROUP BY 1", began)
    assert sum(stored.values()) >= figures["acknowledged"], "acknowledged work was lost in a kill"
    reviews = study.number("SELECT count(*) FROM decisions WHERE NOT automatic AND at > ?", began)
    return figures | stored | {"reviews": reviews, "drafts": draft_count(study) - backlog}


def _study_under_way(folder: Path, endpoint: FakeOpenAI, load: Load, grounders: list[str]) -> Study:
    study = make_study(
        folder,
        80_000,
        10_000,
        10_000,
        narration={"reward_cents": 110, "max_per_worker": 100_000},
        grounding={"reward_cents": 300, "max_per_worker": 100_000, "access": "allowlist"},
        budget={"cap_cents": 10**8},
        drafter=endpoint.settings(),
        # Scripts answer at once, and flagged work would be spared the cost of becoming an event.
        quality={"fastest_narration_seconds": 0, "fastest_grounding_seconds": 0},
    )
    set_standing(study, [ensure_worker(study, name) for name in grounders], "allowed")
    rng = random.Random(0)
    backlog = [_varied(*rng.choice(STARTERS), rng) for _ in range(BACKLOG_TIMES * load.items)]
    with study.transaction():
        import_work(study, [(None, told) for told, _ in backlog], [])
        for item_id, (_, good) in zip(items_in_state(study, "drafting"), backlog, strict=True):
            costs = {"attempts": 1, "prompt_tokens": 0, "completion_tokens": 0}
            add_draft(study, item_id, Draft(grounding=good, fallback=False, model="scripted", **costs))
            refresh_item(study, item_id)
    return study


def _varied(told: Narration, good: Grounding, rng: random.Random) -> tuple[Narration, Grounding]:
    """No two are alike, so that no cache does better than it would in a real study."""
    prefix = " ".join(rng.sample(QUALITIES, 2))

    def renamed(thing: Thing) -> Thing:
        return thing.model_copy(update={"name": f"{prefix} {thing.name}"})

    things = {role: renamed(thing) for role, thing in told.objects.items()}
    return (
        told.model_copy(update=things | {"narration": told.narration + own_words(rng)}),
        good.model_copy(update={"final": good.final and tuple(map(renamed, good.final))}),
    )


async def _review(study: Study, session: ClientSession) -> None:
    """Opens the queue, fetches its sheets as the page does, and approves them one by one."""
    url, headers = f"{study.url}/dashboard/review", {"Cookie": Researcher(study).cookie, "Origin": study.url}

    async def ask(method: str, path: str, body: object = None) -> str:
        async with session.request(method, url + path, json=body, headers=headers) as reply:
            reply.raise_for_status()
            return await reply.text()

    while True:
        await asyncio.sleep(SECONDS_PER_REVIEW)
        queue = re.findall(r"\d+", _QUEUE.search(await ask("GET", ""))[1])
        for position, submission in enumerate(queue):
            if position and not position % SHEETS_AT_ONCE:
                await ask("GET", f"/sheets?ids={','.join(queue[position:][:SHEETS_AT_ONCE])}")
            decision = {"submission": int(submission), "verdict": "approved"}
            await asyncio.gather(ask("POST", "/decide", decision), asyncio.sleep(SECONDS_PER_REVIEW))
