"""Seeded scripted participants for quality.py. To the product they are only Prolific ids."""

import asyncio
import random
from typing import Any

from aiohttp import ClientError, ClientSession

from tests.support.large_study import ENDINGS
from tests.support.prolific import completion_code
from useevents.collection.prolific.fake.platform import FakeSubmission
from useevents.collection.prolific.fake.server import FakeProlific
from useevents.collection.scripted.browser import ScriptedBrowser, TurnedAway
from useevents.collection.scripted.work import CarefulWork, careless_answers, right_grounding
from useevents.converters.cleanup import clean_file
from useevents.events import Grounding, Invalid, Narration, split_event
from useevents.frontends import grounding_answers, narration_form
from useevents.frontends.narration_variants import EXAMPLES
from useevents.training.tasks.sources import STARTER_EVENTS

POPULATION = {"careful": 40, "accept-everything": 10, "careless": 4, "copying": 3, "vanishing": 3}
# How often each sort hands in a draft unread, and an empty narration.
UNREAD_DRAFTS = {"careful": 0.1, "accept-everything": 1, "careless": 0.6, "copying": 0.1, "vanishing": 0.1}
EMPTY_NARRATIONS = {"careful": 0.02, "careless": 0.5}
VANISHING_SHARE = 0.25
RETRY_SECONDS = 0.5

_STARTERS = {written.narration: good for written, good in map(split_event, clean_file(STARTER_EVENTS)[0])}
_CAREFUL = CarefulWork()


def truth(narration: Narration) -> Grounding | Invalid:
    """What someone who reads a narration would answer."""
    return _STARTERS.get(narration.narration) or right_grounding(narration)


class Participant:
    def __init__(self, sort: str, rng: random.Random) -> None:
        self.sort, self._rng = sort, rng
        self.id = f"{rng.getrandbits(96):024x}"
        self.earned_cents = 0
        self.in_doubt: dict[str, int] = {}
        """Pay by key for items whose last reply was a refusal. An earlier try may have been saved unheard."""

    async def keep_working(
        self, fake: FakeProlific, session: ClientSession, item_cents: dict[str, int], done: asyncio.Event
    ) -> None:
        while not done.is_set():
            await asyncio.sleep(self._rng.uniform(0, 2 * RETRY_SECONDS))
            stage = self._rng.choice(list(item_cents))
            if submission := fake.start(self.id, stage):
                refused: list[str] = []
                items, code = await self._sit(submission, session, refused)
                self.in_doubt |= dict.fromkeys(refused, 0 if code else item_cents[stage])
                self.earned_cents += submission.study.reward if code else items * item_cents[stage]
                if code:
                    fake.finish(submission, code)
                else:
                    (fake.time_out if self.sort == "vanishing" else fake.give_back)(submission)

    async def _sit(
        self, submission: FakeSubmission, session: ClientSession, refused: list[str]
    ) -> tuple[int, str | None]:
        """How many items were acknowledged, and the completion code if one was given."""
        browser, items, unsent = None, 0, None
        while True:
            try:
                if browser is None:
                    arriving = ScriptedBrowser(session, submission.url)
                    task = await arriving.open()
                    browser = None if task else arriving
                elif unsent:
                    status, reply = await browser.submit(*unsent)
                    assert status in (200, 403, 409), reply
                    if status != 200:
                        refused.append(unsent[0]["key"])
                    items, unsent, task = items + (status == 200), None, None
                else:
                    task = await browser.next_task()
            except ClientError:
                await asyncio.sleep(RETRY_SECONDS)
                continue
            if isinstance(task, TurnedAway):
                if 'http-equiv="refresh"' not in task.page:
                    return items, completion_code(task.page)
                await asyncio.sleep(RETRY_SECONDS)
            elif task and self.sort == "vanishing" and self._rng.random() < VANISHING_SHARE:
                return items, None
            elif task:
                unsent = task, self._answers(task)

    def _answers(self, task: dict[str, Any]) -> dict[str, Any]:
        rng = self._rng
        if task["form"] == "grounding":
            narration = Narration.model_validate(task["narration"])
            unread = rng.random() < UNREAD_DRAFTS[self.sort]
            return (
                careless_answers(task)
                if unread
                else grounding_answers.answers_for(truth(narration), narration)
            )
        if self.sort == "copying":
            return narration_form.answers_for(rng.choice(EXAMPLES)) | {
                "primary": task["offered"][0]["name"],
                "secondary_name": "borrowed thing",
            }
        if rng.random() < EMPTY_NARRATIONS.get(self.sort, 0):
            return careless_answers(task)
        answers = _CAREFUL.answers(task)
        # There are only twenty scripts, so honest writers add words of their own.
        answers["narration"] += "".join(f" {' '.join(map(rng.choice, ENDINGS))}." for _ in range(2))
        return answers


def crowd(seed: int) -> list[Participant]:
    sorts = [sort for sort, count in POPULATION.items() for _ in range(count)]
    return [Participant(sort, random.Random(f"{seed} {number}")) for number, sort in enumerate(sorts)]
