"""The same crowd on a served study and the fake Prolific. The server is killed at calls that commit money."""

import asyncio
import os
import signal
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from aiohttp import ClientSession, TCPConnector

from benchmarks.controls.crowd import ITEM_CENTS, crowd
from benchmarks.controls.researchers import FollowingControls, Researcher
from benchmarks.controls.sittings import Participant
from benchmarks.controls.trial import paid_study
from tests.support.fake_openai import FakeOpenAI
from tests.support.studies import Server
from useevents.collection.prolific import publishing
from useevents.collection.prolific.client import TOKEN_VARIABLE, Prolific
from useevents.collection.prolific.fake.api import Call
from useevents.collection.prolific.fake.platform import new_id
from useevents.collection.prolific.fake.server import FakeProlific
from useevents.collection.prolific.sync import unfinished_listings
from useevents.collection.store.ledger import committed_cents
from useevents.collection.store.listings import current_listing
from useevents.collection.study.folder import Study
from useevents.collection.workflow.items import targets_reached

PAYING_CALLS = ("change_study", "transition_study", "transition_submission", "set_up_bonus", "pay_bonus")
KILLED_CALLS = (2, 5, 10, 20)
MOST_SECONDS = 280


def paying_trial(events: int, researcher_errors: float) -> dict[str, Any]:
    os.environ[TOKEN_VARIABLE] = "a-token-for-the-fake"
    people = list(map(Participant, crowd(0)))
    with tempfile.TemporaryDirectory() as folder, FakeOpenAI() as endpoint, FakeProlific() as fake:
        prolific = {"api_url": fake.url, "workspace_id": new_id(), "undo_minutes": 0, "sync_seconds": 0.5}
        study = paid_study(
            Path(folder, "study"), events, controls=True, drafter=endpoint.settings(), prolific=prolific
        )
        with Server(study) as server:
            kills = _kill_at_paying_calls(fake, server)
            asyncio.run(_run_study(server, fake, people, FollowingControls(study, researcher_errors, 0)))
        saved = set(study.column("SELECT key FROM claims WHERE state = 'submitted'"))
        errors = [
            fake.paid()[one.id] - one.earned_cents - sum(c for key, c in one.in_doubt.items() if key in saved)
            for one in people
        ]
        promises = {
            "target_reached": targets_reached(study),
            "within_budget": fake.spent_cents() <= study.settings.budget.cap_cents,
            "ledger_agrees": committed_cents(study) == fake.spent_cents(),
            "paid_exactly_once": not any(errors),
            "killed_at_every_kind_of_call": kills.keys() == set(PAYING_CALLS),
        }
    return {"kills": kills, "cents_over_or_under": list(filter(None, errors)), "promises": promises}


async def _publish(study: Study) -> None:
    for stage in ITEM_CENTS:
        if current_listing(study, stage) is None and not targets_reached(study):
            async with Prolific(study.settings.prolific) as prolific:
                publishing.publish(study, await publishing.quote(study, prolific, stage, 5))
            publishing.agree_to_more_places(study, stage, 10_000)


def _kill_at_paying_calls(fake: FakeProlific, server: Server) -> Counter[str]:
    """The call takes effect, and the server dies before it hears so."""
    calls, kills = Counter[str](), Counter[str]()

    def after_effect(call: Call) -> None:
        calls[call.operation] += 1
        if call.operation in PAYING_CALLS and calls[call.operation] in KILLED_CALLS:
            kills[call.operation] += 1
            server.process.send_signal(signal.SIGKILL)

    fake.after_effect = after_effect
    return kills


async def _run_study(
    server: Server, fake: FakeProlific, people: list[Participant], researcher: Researcher
) -> None:
    study, done = server.study, asyncio.Event()
    async with (
        asyncio.timeout(MOST_SECONDS),
        ClientSession(connector=TCPConnector(limit=0)) as session,
        asyncio.TaskGroup() as group,
    ):
        working = [group.create_task(person.keep_working(fake, session, done)) for person in people]
        while not all(task.done() for task in working) or unfinished_listings(study):
            if server.process.poll() is not None:
                server.stop()
                server.start()
            researcher.review()
            if not done.is_set():
                await _publish(study)
            if targets_reached(study) and not any(current_listing(study, stage) for stage in ITEM_CENTS):
                done.set()
            await asyncio.sleep(0.3)
