"""A paid study against the fake Prolific, with scripted workers, with the quality controls off and on.

    python benchmarks/quality.py [--events 1000] [--seed 0]

The scripted researcher follows `workers suggest`, reads flagged work at a price and approves the rest unread.
The fake drafter is always wrong. With the controls on, the server is killed at each call that commits money.
`ratio` is the cost of a correct event with the controls off over that with them on.
"""

import argparse
import asyncio
import json
import os
import signal
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1]))

from aiohttp import ClientSession, TCPConnector

from benchmarks.scripted_crowd import POPULATION, Participant, crowd, truth
from tests.support.fake_openai import FakeOpenAI
from tests.support.studies import NO_CHECKS, Server, make_study
from useevents.collection.prolific import publishing
from useevents.collection.prolific.client import TOKEN_VARIABLE, Prolific
from useevents.collection.prolific.fake.api import Call
from useevents.collection.prolific.fake.platform import new_id
from useevents.collection.prolific.fake.server import FakeProlific
from useevents.collection.prolific.sync import unfinished_listings
from useevents.collection.reports.review_sheet import compare, review_sheet
from useevents.collection.reports.suggestions import suggestions
from useevents.collection.store.ledger import committed_cents
from useevents.collection.store.listings import current_listing
from useevents.collection.store.review_queues import review_queue
from useevents.collection.study.folder import Study
from useevents.collection.study.settings import Targets
from useevents.collection.transfer.outgoing import Outgoing
from useevents.collection.workflow.allowlist import set_standing
from useevents.collection.workflow.items import targets_reached
from useevents.collection.workflow.reviews import decide
from useevents.events import Grounding, Invalid, Narration, split_event
from useevents.progress import note

ITEM_CENTS = {"narration": 110, "grounding": 300}
BUDGET_CENTS_PER_EVENT = 1000
READING_CENTS = 25
WITHIN_ITEMS = 15
PAYING_CALLS = ("change_study", "transition_study", "transition_submission", "set_up_bonus", "pay_bonus")
KILLED_CALLS = (2, 5, 10, 20)
MOST_SECONDS = 280
# Scripts answer at once, so speed says nothing about them.
CONTROLS = {"fastest_narration_seconds": 0, "fastest_grounding_seconds": 0}


def is_right(narration: Narration, answer: Grounding | Invalid | None) -> bool:
    right = truth(narration)
    if answer is None:
        return isinstance(right, Grounding)
    if isinstance(right, Invalid) or isinstance(answer, Invalid):
        return type(right) is type(answer)
    return not any(field.changed for field in compare(narration, right, answer))


class ScriptedResearcher:
    def __init__(self, study: Study, controls: bool) -> None:
        self._study, self._controls = study, controls
        self.read = 0
        self.marked_after: dict[str, int] = {}
        """How many groundings each worker had done when blocking them was suggested."""

    def review(self) -> None:
        study = self._study
        with study.transaction():
            for suggestion in suggestions(study) if self._controls else ():
                set_standing(study, [suggestion.worker], suggestion.standing)
                if suggestion.standing == "blocked":
                    sql = "SELECT id FROM submissions WHERE worker_id = ? AND stage = 'grounding'"
                    groundings = study.column(sql, suggestion.worker.id)
                    self.marked_after[suggestion.worker.name] = len(groundings)
                    if groundings:
                        decide(study, groundings, "set_aside", suggestion.evidence)
            for sheet in [review_sheet(study, submission) for submission in review_queue(study)]:
                self.read += bool(sheet.flags)
                passes = not sheet.flags or is_right(sheet.narration, sheet.correction)
                decide(study, [sheet.id], "approved" if passes else "set_aside")

    async def publish(self) -> None:
        for stage in ITEM_CENTS:
            if current_listing(self._study, stage) is None and not targets_reached(self._study):
                async with Prolific(self._study.settings.prolific) as prolific:
                    publishing.publish(self._study, await publishing.quote(self._study, prolific, stage, 5))
                publishing.agree_to_more_places(self._study, stage, 10_000)


def kill_at_paying_calls(fake: FakeProlific, server: Server) -> Counter[str]:
    """The call takes effect, and the server dies before it hears so."""
    calls, kills = Counter[str](), Counter[str]()

    def after_effect(call: Call) -> None:
        calls[call.operation] += 1
        if call.operation in PAYING_CALLS and calls[call.operation] in KILLED_CALLS:
            kills[call.operation] += 1
            server.process.send_signal(signal.SIGKILL)

    fake.after_effect = after_effect
    return kills


async def run_study(
    server: Server, fake: FakeProlific, people: list[Participant], researcher: ScriptedResearcher
) -> None:
    study, done = server.study, asyncio.Event()
    async with (
        asyncio.timeout(MOST_SECONDS),
        ClientSession(connector=TCPConnector(limit=0)) as session,
        asyncio.TaskGroup() as group,
    ):
        working = [
            group.create_task(person.keep_working(fake, session, ITEM_CENTS, done)) for person in people
        ]
        while not all(task.done() for task in working) or unfinished_listings(study):
            if server.process.poll() is not None:
                server.stop()
                server.start()
            researcher.review()
            if not done.is_set():
                await researcher.publish()
            if targets_reached(study) and not any(current_listing(study, stage) for stage in ITEM_CENTS):
                done.set()
            await asyncio.sleep(0.3)


def trial(events: int, seed: int, *, controls: bool) -> dict[str, Any]:
    people, cap = crowd(seed), events * BUDGET_CENTS_PER_EVENT
    with tempfile.TemporaryDirectory() as folder, FakeOpenAI() as endpoint, FakeProlific() as fake:
        study = make_study(
            Path(folder, "study"),
            **Targets.in_default_mix(events).model_dump(),
            **{stage: {"reward_cents": cents, "quiz": controls} for stage, cents in ITEM_CENTS.items()},
            drafter=endpoint.settings(),
            quality=CONTROLS if controls else NO_CHECKS,
            budget={"cap_cents": cap},
            prolific={"api_url": fake.url, "workspace_id": new_id(), "undo_minutes": 0, "sync_seconds": 0.5},
        )
        researcher = ScriptedResearcher(study, controls)
        with Server(study) as server:
            kills = kill_at_paying_calls(fake, server) if controls else Counter()
            asyncio.run(run_study(server, fake, people, researcher))
        usable = [split_event(event) for event in Outgoing(study).events()]
        correct = sum(is_right(*pair) for pair in usable)
        marked, saved = (
            researcher.marked_after,
            set(study.column("SELECT key FROM claims WHERE state = 'submitted'")),
        )
        unheard = {
            person.id: sum(cents for key, cents in person.in_doubt.items() if key in saved)
            for person in people
        }
        errors = {
            person.id: fake.paid()[person.id] - person.earned_cents - unheard[person.id] for person in people
        }
        found = [
            p
            for p in people
            if p.sort == "accept-everything" and marked.get(p.id, WITHIN_ITEMS + 1) <= WITHIN_ITEMS
        ]
        figures = {
            "events": len(usable),
            "correct": correct,
            "spent_cents": fake.spent_cents(),
            "read_by_researcher": researcher.read,
            "cents_per_correct_event": round(
                (fake.spent_cents() + researcher.read * READING_CENTS) / correct
            ),
            "target_reached": targets_reached(study),
            "within_budget": fake.spent_cents() <= cap,
            "ledger_agrees": committed_cents(study) == fake.spent_cents(),
            "paid_exactly_once": not any(errors.values()),
            "cents_over_or_under": list(filter(None, errors.values())),
            "cents_for_saved_but_unacknowledged_items": sum(unheard.values()),
            "kills": kills,
            "marked": Counter(person.sort for person in people if person.id in marked),
            "accept_everything_found_in_time": len(found) / POPULATION["accept-everything"],
        }
    note(f"Controls {'on' if controls else 'off'}: {figures}")
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    os.environ[TOKEN_VARIABLE] = "a-token-for-the-fake"
    on, off = (trial(options.events, options.seed, controls=controls) for controls in (True, False))
    promises = ("target_reached", "within_budget", "ledger_agrees", "paid_exactly_once")
    holds = (
        all(run[promise] for run in (on, off) for promise in promises)
        and on["kills"].keys() == set(PAYING_CALLS)
        and on["accept_everything_found_in_time"] >= 0.9
        and on["marked"]["careful"] <= 0.05 * POPULATION["careful"]
    )
    ratio = round(off["cents_per_correct_event"] / on["cents_per_correct_event"], 2)
    print(json.dumps({"on": on, "off": off, "holds": holds, "ratio": ratio}))
    sys.exit(not holds)


if __name__ == "__main__":
    main()
