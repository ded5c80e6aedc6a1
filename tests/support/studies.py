"""Studies for tests: worked on directly, or served by the real program."""

import asyncio
import signal
import subprocess
import time

from aiohttp import ClientSession

from tests.support.program import PROGRAM
from useevents.collection.providers.invites import Invites
from useevents.collection.scripted.browser import ScriptedBrowser, TurnedAway
from useevents.collection.scripted.work import CarefulWork, right_grounding
from useevents.collection.stages.registry import stages_of
from useevents.collection.store.drafts import add_draft
from useevents.collection.store.review_queues import review_queue
from useevents.collection.store.submissions import narration_of
from useevents.collection.study.creating import create_study
from useevents.collection.study.settings import Settings
from useevents.collection.study.settings_file import edit_settings, read_settings
from useevents.collection.workflow.claims import Visit
from useevents.collection.workflow.gates import take_work
from useevents.collection.workflow.items import refresh_item
from useevents.collection.workflow.reviews import decide
from useevents.collection.workflow.submissions import submit
from useevents.collection.workflow.workers import ensure_worker
from useevents.grounding.drafter import Draft, unchanged_grounding

CAREFUL = CarefulWork()
NO_CHECKS = {"flags": False, "planted_share": 0, "audit_share": 0}


def make_study(folder, normal=4, boring=0, failed=0, **tables):
    """`tables` are study.toml's, as dicts. Quality checks are off unless `quality` is given."""
    targets = {"normal": normal, "boring": boring, "failed": failed}
    return create_study(
        folder, None, Settings.model_validate({"targets": targets, "quality": NO_CHECKS, **tables})
    )


def configure(study, **changes):
    """Keys are dotted with a double underscore, as in targets__normal=3."""
    edit_settings(study.settings_path, {key.replace("__", "."): value for key, value in changes.items()})
    study.settings = read_settings(study.settings_path)


def take(study, name, stage):
    visit = Visit(ensure_worker(study, name), "invite", (stage,))
    return take_work(stages_of(study)[stage], visit)


def hand_in(study, claim, record=None):
    """Submit `record`, or what a careful scripted worker would. Returns the submission's id."""
    stage = stages_of(study)[claim.stage]
    form = stage.form(claim)
    if record is None and claim.stage == "grounding":
        record = right_grounding(form.narration)
    elif record is None:
        task = {"form": "narration", "kind": claim.kind, "offered": [form.offered[0].model_dump()]}
        record = form.check(CAREFUL.answers(task | {"one_object": form.one_object})).record
    return submit(stage, claim, record)


def do(study, name, stage, record=None):
    return hand_in(study, take(study, name, stage), record)


def approve_all(study):
    if queue := review_queue(study):
        decide(study, queue, "approved")


def draft_unchanged(study):
    """Give every waiting item the "objects unchanged" draft, for tests that are not about drafting."""
    with study.transaction():
        for item_id in study.column("SELECT id FROM items WHERE state = 'drafting'"):
            grounding = unchanged_grounding(narration_of(study, item_id))
            draft = Draft(
                grounding=grounding,
                fallback=True,
                model="none",
                attempts=0,
                prompt_tokens=0,
                completion_tokens=0,
            )
            add_draft(study, item_id, draft)
            refresh_item(study, item_id)


def ready_to_ground(study, count=1, narrator="narrator"):
    """Returns the narrations' submission ids."""
    narrations = [do(study, narrator, "narration") for _ in range(count)]
    decide(study, narrations, "approved")
    draft_unchanged(study)
    return narrations


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return result


class Server:
    """`useevents serve` in a child process. Started again, it takes the same port."""

    def __init__(self, study, *options, **popen):
        self.study, self.options, self.popen, self.port = study, options, popen, 0
        self.log = study.folder.parent / f"{study.folder.name}.log"

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop(signal.SIGTERM)
        assert "Traceback" not in self.log.read_text(), self.log.read_text()

    def start(self):
        command = [*PROGRAM, "serve", str(self.study.folder), "--port", str(self.port), *self.options]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, text=True, **self.popen
            )
        line = self.process.stdout.readline()
        assert line.startswith("Dashboard: "), self.log.read_text()
        self.dashboard = line.split()[1]
        self.url = self.study.url
        self.port = int(self.url.rpartition(":")[2])
        return self

    def stop(self, how=signal.SIGKILL):
        self.process.send_signal(how)
        self.process.stdout.close()
        return self.process.wait(30)

    def link(self, name):
        return self.url + Invites(self.study).invite(name)

    def worker(self, name):
        return HttpWorker(self.link(name))


class HttpWorker:
    """A careful scripted worker, one blocking step at a time."""

    def __init__(self, link):
        # With its secret in the path, a link needs no cookie to be kept between steps.
        self.link, self._written = link.replace("/open#", "/"), {}

    def _run(self, step):
        async def with_session():
            async with ClientSession() as session:
                return await step(ScriptedBrowser(session, self.link))

        return asyncio.run(with_session())

    def next(self):
        """A form's data, or the cause of the refusal."""
        task = self._run(lambda browser: browser.next_task())
        return task.cause if isinstance(task, TurnedAway) else task

    def check(self, task, answers):
        return self._run(lambda browser: browser.check(task, answers))

    def submit(self, task, answers=None):
        """With no answers, a repeat sends what the first try did."""
        if not answers and task["key"] not in self._written:
            self._written[task["key"]] = CAREFUL.answers(task)
        return self._run(lambda browser: browser.submit(task, answers or self._written[task["key"]]))

    def work(self):
        task = self.next()
        assert isinstance(task, dict), task
        status, reply = self.submit(task)
        assert status == 200, reply
        return task
