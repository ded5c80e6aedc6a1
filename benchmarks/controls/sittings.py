"""A scripted worker who comes by the fake Prolific, and keeps their own count of what they are owed."""

import asyncio

from aiohttp import ClientError, ClientSession

from benchmarks.controls.crowd import ITEM_CENTS, Person
from tests.support.prolific import completion_code
from useevents.collection.prolific.fake.platform import FakeSubmission
from useevents.collection.prolific.fake.server import FakeProlific
from useevents.collection.scripted.browser import ScriptedBrowser, TurnedAway

RETRY_SECONDS = 0.5


class Participant:
    def __init__(self, person: Person) -> None:
        self._person, self.id = person, person.id
        self.earned_cents = 0
        self.in_doubt: dict[str, int] = {}
        """Pay by key for items whose last reply was a refusal. An earlier try may have been saved unheard."""

    async def keep_working(self, fake: FakeProlific, session: ClientSession, done: asyncio.Event) -> None:
        while not done.is_set():
            await asyncio.sleep(self._person.rng.uniform(0, 2 * RETRY_SECONDS))
            stage = self._person.rng.choice(list(ITEM_CENTS))
            if submission := fake.start(self.id, stage):
                refused: list[str] = []
                items, code = await self._sit(submission, session, refused)
                self.in_doubt |= dict.fromkeys(refused, 0 if code else ITEM_CENTS[stage])
                self.earned_cents += submission.study.reward if code else items * ITEM_CENTS[stage]
                if code:
                    fake.finish(submission, code)
                else:
                    (fake.time_out if self._person.sort == "vanishing" else fake.give_back)(submission)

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
            elif task and self._person.vanishes():
                return items, None
            elif task:
                unsent = task, self._person.answers(task)
