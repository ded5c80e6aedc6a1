"""A study on the fake Prolific, driven in this process one step at a time."""

import asyncio
import re
from contextlib import contextmanager, suppress
from http.cookies import SimpleCookie
from urllib.parse import urlencode

import pytest
from aiohttp import request

from tests.conftest import SHARED
from tests.support import researcher
from tests.support.studies import HttpWorker, hand_in, make_study, wait_until
from useevents.collection.prolific import publishing
from useevents.collection.prolific.client import TOKEN_VARIABLE, Prolific
from useevents.collection.prolific.fake.platform import new_id
from useevents.collection.prolific.fake.server import FakeProlific
from useevents.collection.prolific.findings import findings
from useevents.collection.prolific.sync import sync
from useevents.collection.providers.prolific import ProlificRecruiter
from useevents.collection.stages.registry import stages_of
from useevents.collection.store.listings import listings
from useevents.collection.workflow.gates import take_work
from useevents.collection.workflow.refusal import Refusal

TOKEN = "a-token-that-must-not-leak"
OPENAPI = SHARED / "prolific" / "openapi.json"
# Three narrations at 1.00 each, and a third in fees.
REWARD, PLACE = 300, 400


@contextmanager
def rehearsal(folder, monkeypatch, normal=6, cap_cents=100_000, prolific=(), **tables):
    """Every call is held to Prolific's OpenAPI description, where that is present."""
    monkeypatch.setenv(TOKEN_VARIABLE, TOKEN)
    monkeypatch.setattr("useevents.collection.prolific.client.FIRST_REST_SECONDS", 0)
    with FakeProlific(openapi=OPENAPI if OPENAPI.exists() else None) as fake:
        fake.token = TOKEN
        settings = {
            "api_url": fake.url,
            "workspace_id": new_id(),
            "items_per_sitting": 3,
            "undo_minutes": 0,
            "sync_seconds": 0.1,
            **dict(prolific),
        }
        tables = {"narration": {"reward_cents": 100, "quiz": False}, **tables}
        with make_study(
            folder, normal, prolific=settings, budget={"cap_cents": cap_cents}, **tables
        ) as study:
            study.set_meta("url", "http://127.0.0.1:8765")
            yield Rehearsal(study, fake)
        assert not fake.violations


class Rehearsal:
    def __init__(self, study, fake):
        self.study, self.fake = study, fake
        self.recruiter = ProlificRecruiter(study)

    def ask(self, work):
        async def connected():
            async with Prolific(self.study.settings.prolific) as client:
                return await work(client)

        return asyncio.run(connected())

    def sync(self, serving=True):
        return self.ask(lambda client: sync(self.study, client, serving=serving))

    def sync_and_crash(self, calls, hook="after_effect"):
        """A sync that is abandoned at its `calls`th call, before it hears the reply."""

        async def until_crash(client):
            task, loop, seen = asyncio.current_task(), asyncio.get_running_loop(), []

            def count(call):
                seen.append(call)
                if len(seen) == calls:
                    loop.call_soon_threadsafe(task.cancel)

            setattr(self.fake, hook, count)
            try:
                await sync(self.study, client, serving=True)
            finally:
                setattr(self.fake, hook, lambda call: None)

        with suppress(asyncio.CancelledError):
            self.ask(until_crash)

    def agree(self, stage="narration", places=None):
        terms = self.ask(lambda client: publishing.quote(self.study, client, stage, 1, places))
        publishing.publish(self.study, terms)

    def publish(self, stage="narration", places=None):
        self.agree(stage, places)
        assert self.sync() == []
        return self.remote

    @property
    def listing(self):
        return listings(self.study)[-1]

    @property
    def remote(self):
        return self.fake.studies.get(self.listing.remote_id)

    def findings(self):
        return {(finding.kind, finding.subject) for finding in findings(self.study)}

    def count(self, operation):
        return sum(call.operation == operation for call in self.fake.calls)

    def arrive(self, submission):
        """The visit, or the refusal."""
        try:
            ids = submission.participant, submission.study.id, submission.id
            return self.recruiter.admit(asyncio.run(self.recruiter.arrive(*ids)).rpartition("#")[2])
        except Refusal as refusal:
            return refusal

    def take(self, visit):
        """A claim, or the refusal that ends the sitting."""
        try:
            self.recruiter.before_work(visit)
            return take_work(stages_of(self.study)[visit.stages[0]], visit)
        except Refusal as refusal:
            return self.recruiter.turn_away(visit, refusal)

    def sit(self, items, participant=None, stage="narration"):
        """Take a place and do some items. Returns the submission, the visit and the work's ids."""
        submission = self.fake.start(participant or new_id(), stage)
        visit = self.arrive(submission)
        return submission, visit, [hand_in(self.study, self.take(visit)) for _ in range(items)]

    def complete(self, participant=None, stage="narration"):
        submission, visit, work = self.sit(self.listing.items, participant, stage)
        self.fake.finish(submission, completion_code(self.take(visit).link[0]))
        return submission, work

    def leave(self, items):
        submission, _, work = self.sit(items)
        self.fake.give_back(submission)
        return submission, work

    def browser(self, participant, stage="narration"):
        """With a real server: the participant's submission, and a worker at its link."""
        submission = wait_until(lambda: self.fake.start(participant, stage))
        return submission, HttpWorker(wait_until(lambda: sitting_link(submission.url)))


def completion_code(text):
    found = re.search(r"cc=(\w+)", text)
    return found and found[1]


def fetch(url):
    """The final address, the refusal's cause if any, and the page."""

    async def get():
        async with request("GET", url) as response:
            return str(response.url), response.headers.get("X-Refusal"), await response.text()

    return asyncio.run(get())


def sitting_link(arrival_url):
    url, _, ids = arrival_url.partition("#")
    reply = researcher.request(url, "POST", "/prolific/open", body=urlencode({"link": ids}))
    assert reply.headers["X-Refusal"] in (None, "confirming"), reply.headers["X-Refusal"]
    cookie = reply.headers["Set-Cookie"]
    return cookie and f"{url}#{SimpleCookie(cookie)['useevents-link'].value}"


@pytest.fixture
def on(tmp_path, monkeypatch):
    """Wants six narrations, which is two sittings."""
    with rehearsal(tmp_path / "study", monkeypatch) as on:
        yield on
