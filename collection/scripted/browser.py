"""A scripted worker's way through the real routes: consent, quiz, forms."""

import asyncio
import json
import re
from dataclasses import dataclass
from typing import Any

from aiohttp import ClientSession
from yarl import URL

from useevents.collection.study.texts import quiz_for

_TASK = re.compile(r'<script type="application/json" id="task">(.*?)</script>', re.DOTALL)
RATE_LIMIT_REST_SECONDS = 0.2


@dataclass(frozen=True)
class TurnedAway:
    cause: str
    page: str


class ScriptedBrowser:
    def __init__(self, session: ClientSession, link: str) -> None:
        self._session = session
        self.link = URL(link, encoded=True)
        self._cookie: dict[str, str] = {}

    async def open(self) -> TurnedAway | None:
        """Post what follows the link's `#` for a cookie, as its page would. Once is enough."""
        if not self.link.raw_fragment:
            return None
        url, form = self.link.with_fragment(None), {"link": self.link.raw_fragment}
        async with self._session.post(url, data=form, allow_redirects=False) as response:
            if cause := response.headers.get("X-Refusal"):
                return TurnedAway(cause, await response.text())
            response.raise_for_status()
            self.link = url.join(URL(response.headers["Location"]))
            self._cookie = {"Cookie": response.headers.get("Set-Cookie", "").partition(";")[0]}
        return None

    async def next_task(self) -> dict[str, Any] | TurnedAway:
        """The data of the next form, after agreeing to take part and passing any quiz."""
        if turned_away := await self.open():
            return turned_away
        method, url, form = "GET", self.link / "next", None
        while True:
            async with self._session.request(method, url, data=form, headers=self._cookie) as response:
                page, landed = await response.text(), response.url
                if response.status == 429:
                    await asyncio.sleep(RATE_LIMIT_REST_SECONDS)
                    continue
                if cause := response.headers.get("X-Refusal"):
                    return TurnedAway(cause, page)
                response.raise_for_status()
            if found := _TASK.search(page):
                task: dict[str, Any] = json.loads(found[1])
                return task
            if landed.parent.name != "quiz":
                method, url, form = "POST", landed, None
            elif form is None:
                answers = {
                    f"q{n}": question.answer for n, question in enumerate(quiz_for(landed.name).questions)
                }
                method, url, form = "POST", landed, {"try": 1, **answers}
            else:
                method, url, form = "GET", self.link / "next", None

    async def submit(
        self, task: dict[str, Any], answers: object, pasted: int = 0
    ) -> tuple[int, dict[str, Any]]:
        """The status and body of the reply; 200 means that the work is saved."""
        return await self._post(task["submit_url"], {"answers": answers, "pasted": pasted})

    async def check(self, task: dict[str, Any], answers: object) -> tuple[int, dict[str, Any]]:
        """What the page asks at each pause in the typing."""
        return await self._post(task["check_url"], {"answers": answers, "pasted": 0})

    async def _post(self, path: str, body: object) -> tuple[int, dict[str, Any]]:
        url = self.link.with_path(path)
        while True:
            async with self._session.post(url, json=body, headers=self._cookie) as response:
                if response.status != 429:
                    return response.status, await response.json()
            await asyncio.sleep(RATE_LIMIT_REST_SECONDS)
