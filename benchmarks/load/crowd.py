"""Scripted workers who take an item, type its answers with a few pauses and submit it, without resting."""

import asyncio
import random
import statistics
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL
from typing import Any, NamedTuple, Protocol

import psutil
from aiohttp import ClientSession, ClientTimeout, DummyCookieJar, TCPConnector

from benchmarks.starters import STARTERS, own_words
from tests.support.studies import CAREFUL, wait_until
from useevents.frontends.grounding_answers import answers_for

Task = Answers = dict[str, Any]
MOST_SECONDS_TO_FINISH = 40
_GROUNDINGS = {told.narration: answers_for(good, told) for told, good in STARTERS}
"""For planted errors, which are made of the starter events."""


class Load(NamedTuple):
    workers: int
    seconds: float
    pauses: int
    items: int
    """How many wait at the start, in Potato's study."""


class NoWorkLeft(Exception):
    """A baseline has run out of items. The clock stops at its last submission."""


class Browser(Protocol):
    """Sends what its tool's page sends."""

    async def take(self) -> Task: ...

    async def pause(self, task: Task, answers: Answers) -> None: ...

    async def submit(self, task: Task, answers: Answers) -> None: ...


@asynccontextmanager
async def new_session() -> AsyncIterator[ClientSession]:
    """Each browser keeps its own cookies."""
    async with ClientSession(
        connector=TCPConnector(limit=0), timeout=ClientTimeout(total=None), cookie_jar=DummyCookieJar()
    ) as session:
        yield session


def p95(seconds: Sequence[float]) -> float:
    return round(statistics.quantiles(seconds, n=20, method="inclusive")[-1], 3)


async def do_item(browser: Browser, pauses: int, rng: random.Random) -> float:
    """Returns how long the item took to come."""
    asked = time.monotonic()
    task = await browser.take()
    waited = time.monotonic() - asked
    if task["form"] == "grounding":
        field, answers = (
            "external",
            _GROUNDINGS.get(task["narration"]["narration"]) or _corrected(task["answers"]),
        )
    else:
        field, answers = "narration", CAREFUL.answers(task)
    text = answers[field] + own_words(rng)
    for pause in range(1, pauses + 1):
        await browser.pause(task, answers | {field: text[: len(text) * pause // pauses]})
    await browser.submit(task, answers | {field: text})
    return waited


def _corrected(drafted: Answers) -> Answers:
    objects = [thing | {"gained": [*thing["gained"], "smudged"]} for thing in drafted["objects"][:1]]
    return drafted | {"valid": True, "objects": objects + drafted["objects"][1:]}


async def warm_up(browsers: Sequence[Browser]) -> None:
    """One item each before the clock starts, which takes in signing in, consent and quizzes."""
    await asyncio.gather(*(do_item(one, 0, random.Random(-1 - n)) for n, one in enumerate(browsers)))


async def measure(browsers: Sequence[Browser], server: psutil.Process, load: Load) -> dict[str, float]:
    """Items are begun for `load.seconds`, and those under way are then finished."""
    waits: list[float] = []
    ends: list[float] = []
    began, cpu_before, own_before = time.monotonic(), cpu_seconds(server), time.process_time()

    async def work(number: int, browser: Browser) -> None:
        rng = random.Random(number)
        with suppress(NoWorkLeft):
            while time.monotonic() - began < load.seconds:
                waits.append(await do_item(browser, load.pauses, rng))
                ends.append(time.monotonic() - began)

    with suppress(TimeoutError):
        async with asyncio.timeout(load.seconds + MOST_SECONDS_TO_FINISH), asyncio.TaskGroup() as group:
            for number, browser in enumerate(browsers):
                group.create_task(work(number, browser))
    # Half-done items count for nothing and a straggler is waited for, so the best of these is the truest.
    rates = [count / end for count, end in enumerate(ends, 1) if end >= load.seconds or count == len(ends)]
    return {
        "acknowledged": len(ends),
        "per_second": round(max(rates), 2),
        "p95_wait": p95(waits),
        "server_cpu_ms": round(1000 * (cpu_seconds(server) - cpu_before) / len(ends), 2),
        "crowd_cpu_ms": round(1000 * (time.process_time() - own_before) / len(ends), 2),
    }


def cpu_seconds(server: psutil.Process) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in [server, *server.children(recursive=True)])


@contextmanager
def started(command: Sequence[object], folder: Path, is_ready: Callable[[], bool]) -> Iterator[psutil.Popen]:
    """Another tool's server, which is killed afterwards with all that it started."""
    log = folder / "server.log"
    with log.open("w") as file:
        server = psutil.Popen(list(map(str, command)), cwd=folder, stdout=file, stderr=file, stdin=DEVNULL)
    try:
        wait_until(lambda: server.poll() is not None or is_ready(), 240)
        if server.poll() is not None:
            raise SystemExit(log.read_text())
        yield server
    finally:
        with suppress(psutil.NoSuchProcess):
            for process in [*server.children(recursive=True), server]:
                process.kill()
        server.wait()
