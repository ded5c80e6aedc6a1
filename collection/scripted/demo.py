"""The whole collection pipeline, with scripted workers and a scripted reviewer."""

import asyncio
import shlex
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from aiohttp import ClientSession

from useevents.collection.dashboard.app import dashboard_path
from useevents.collection.providers.invites import Invites
from useevents.collection.reports.review_sheet import compare, review_sheet
from useevents.collection.reports.workers import summarise_workers
from useevents.collection.scripted.browser import ScriptedBrowser, TurnedAway
from useevents.collection.scripted.served import served
from useevents.collection.scripted.work import CarefulWork, careless_answers, right_grounding
from useevents.collection.store.items import item_counts
from useevents.collection.store.review_queues import review_queue
from useevents.collection.study.creating import create_study
from useevents.collection.study.folder import Study
from useevents.collection.study.quality_settings import QualitySettings
from useevents.collection.study.settings import Settings, Targets
from useevents.collection.study.settings_file import edit_settings
from useevents.collection.transfer.exporting import export_dataset
from useevents.collection.workflow.allowlist import set_standing
from useevents.collection.workflow.items import targets_reached
from useevents.collection.workflow.reviews import decide
from useevents.errors import UserError
from useevents.events import KINDS, Grounding, Invalid
from useevents.progress import note

DEMO_EVENTS = 10
CAREFUL = ("scripted-careful-1", "scripted-careful-2", "scripted-careful-3")
CARELESS = "scripted-careless"
NEWCOMER = "scripted-newcomer"
POLL_SECONDS = 0.5


def run_demo(folder: Path, objects_file: Path | None) -> None:
    started = time.monotonic()
    settings = Settings(
        title="Demo with scripted workers",
        targets=Targets.in_default_mix(DEMO_EVENTS),
        # Scripts answer at once, and know no narration but their own.
        quality=QualitySettings(fastest_narration_seconds=0, fastest_grounding_seconds=0, planted_share=0),
    )
    with create_study(folder, objects_file, settings) as study:
        study.set_meta("scripted", 1)
        note("This demo is scripted: programs play workers and reviewer. The server and model are real.")
        with served(folder):
            asyncio.run(_run_study(study))
        # The demo's port was a passing one; links should be for the next `serve`.
        study.set_meta("url", "")
        note(f"Finished in {time.monotonic() - started:.0f} s.\n")
        print(_next_steps(study, folder))


class _Crowd:
    def __init__(self, study: Study, session: ClientSession) -> None:
        self._study = study
        self._session = session
        self._careful = CarefulWork()

    async def work(self, name: str) -> bool:
        """Have one worker do one item. False if there was none for them."""
        browser = ScriptedBrowser(self._session, self._study.url + Invites(self._study).invite(name))
        task = await browser.next_task()
        if isinstance(task, TurnedAway):
            return False
        answers: Callable[[dict[str, Any]], object] = (
            careless_answers if name == CARELESS else self._careful.answers
        )
        status, reply = await browser.submit(task, answers(task))
        if status != 200:
            raise UserError(f"The {task['form']} form refused a scripted worker's answers: {reply}")
        return True


async def _run_study(study: Study) -> None:
    async with ClientSession() as session:
        crowd = _Crowd(study, session)
        note("1. Open pilot: four scripted workers, one of them careless, write narrations.")
        for name in (*CAREFUL, CARELESS, CARELESS):
            await crowd.work(name)
        _review(study)
        note(f"2. {study.settings.drafter.model} drafts the groundings, and other workers correct them.")
        await _drafts_done(study)
        for name in (CARELESS, *CAREFUL):
            await crowd.work(name)
        _review(study)
        _allowlist(study)

        note("4. Full run, allowlist only.")
        edit_settings(study.settings_path, {"narration.access": "allowlist", "grounding.access": "allowlist"})
        while not targets_reached(study):
            if not any([await crowd.work(name) for name in CAREFUL]):
                _review(study)
                await _drafts_done(study)
        note("5. " + export_dataset(study, study.folder / "dataset"))

        note("6. Leaving some work for you to review and to do.")
        more = {f"targets.{kind}": target for kind, target in Targets.in_default_mix(2 * DEMO_EVENTS)}
        opened = {"narration.access": "open", "grounding.access": "open"}
        # Normal events first, since they have the full grounding form.
        edit_settings(study.settings_path, opened | {"targets.normal": more["targets.normal"]})
        for name in CAREFUL[:2]:
            while not await crowd.work(name):
                await asyncio.sleep(POLL_SECONDS)
        _review(study)
        await _drafts_done(study)
        await crowd.work(NEWCOMER)
        edit_settings(study.settings_path, more)


async def _drafts_done(study: Study) -> None:
    await asyncio.sleep(POLL_SECONDS)
    while any(item_counts(study)[kind, "drafting"] for kind in KINDS):
        if problem := study.meta("drafter_problem"):
            raise UserError(problem)
        await asyncio.sleep(POLL_SECONDS)


def _review(study: Study) -> None:
    """The scripted reviewer knows the scripts, and so the right answers; it does not look at names."""
    good: list[int] = []
    weak: list[int] = []
    for submission_id in review_queue(study):
        sheet = review_sheet(study, submission_id)
        assert sheet.narration is not None
        right = right_grounding(sheet.narration)
        if isinstance(right, Invalid) or isinstance(sheet.correction, Invalid):
            weak.append(submission_id)
        elif isinstance(sheet.correction, Grounding):
            wrong = any(field.changed for field in compare(sheet.narration, right, sheet.correction))
            (weak if wrong else good).append(submission_id)
        else:
            good.append(submission_id)
    if good:
        decide(study, good, "approved", "Scripted review.")
    if weak:
        decide(study, weak, "set_aside", "Scripted review: it does not describe the interaction.")
    if good or weak:
        note(f"   Scripted review: {len(good)} approved, {len(weak)} set aside.")


def _allowlist(study: Study) -> None:
    note("3. Allowlist by acceptance.")
    for summary in summarise_workers(study):
        acceptance = summary.acceptance or 0
        standing: Literal["allowed", "blocked"] = "allowed" if acceptance > 0.5 else "blocked"
        set_standing(study, [summary.worker], standing)
        note(f"   {summary.worker.name}: {acceptance:.0%} approved, {standing}.")


def _next_steps(study: Study, folder: Path) -> str:
    program = shlex.quote(sys.argv[0]) if Path(sys.argv[0]).stem == "useevents" else "useevents"
    study_path, dataset, tasks, model = (
        shlex.quote(str(folder / name)) for name in (".", "dataset", "tasks", "model")
    )
    return f"""\
The dataset in {dataset} was written by scripted workers, not by people.

To look around, run
  {program} serve {study_path}
and open
  the dashboard  {study.url}{dashboard_path(study)}
  the forms      {study.url}{Invites(study).invite("you")}

For a short trial of training on the dataset, run
  {program} tasks build --events {dataset} -o {tasks}
  {program} train {tasks} --recipe I -o {model} --budget 128 --max-steps 20
  {program} evaluate {model} --tasks {tasks} --splits valid --limit 20 --generate 4"""
