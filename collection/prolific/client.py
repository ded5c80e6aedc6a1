"""The calls that we make to Prolific's API. Only a call that is safe to repeat is ever tried again."""

import asyncio
import json
import math
import os
from datetime import UTC, datetime
from typing import Any, Self, TypeVar

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from useevents.collection.study.prolific_settings import ProlificSettings
from useevents.errors import UserError, describe_invalid
from useevents.events import one_line

TOKEN_VARIABLE = "PROLIFIC_API_TOKEN"
ATTEMPTS = 5
FIRST_REST_SECONDS = 0.1
LONGEST_REST_SECONDS = 60
PAGE_SIZE = 200
Reply = TypeVar("Reply", bound=BaseModel)


class ProlificError(UserError):
    """A call failed, and may or may not have had its effect. `status` is set if Prolific refused it."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class NoEffect(ProlificError):
    """A call certainly did nothing: Prolific refused it, or was never reached."""


class Identified(BaseModel):
    id: str


class Account(BaseModel):
    email: str


class Balance(BaseModel):
    currency_code: str
    available_balance: int


class Cost(BaseModel):
    total_cost: float


class NamedStudy(Identified):
    internal_name: str | None = None
    status: str = "UNKNOWN"


class RemoteStudy(Identified):
    status: str
    total_available_places: int
    reward: float


class RemoteSubmission(Identified):
    participant: str = Field("", validation_alias=AliasChoices("participant", "participant_id"))
    study_id: str = ""
    status: str
    started_at: datetime | None = None
    completed_at: datetime | None = None
    return_requested: datetime | None = None
    bonus_payments: list[float] = []

    @property
    def started(self) -> float | None:
        return _seconds(self.started_at)

    @property
    def completed(self) -> float | None:
        return _seconds(self.completed_at)


def _seconds(at: datetime | None) -> float | None:
    return None if at is None else at.replace(tzinfo=at.tzinfo or UTC).timestamp()


class Group(Identified):
    name: str = ""
    is_deleted: bool = False


class Member(BaseModel):
    participant_id: str


class BulkBonus(Identified):
    total_amount: float
    amount: float | None = None


class _Link(BaseModel):
    href: str | None = None


class _Links(BaseModel):
    next: _Link | None = None


class _Page(BaseModel):
    results: list[dict[str, Any]]
    links: _Links = Field(_Links(), validation_alias="_links")


class Prolific:
    def __init__(self, settings: ProlificSettings) -> None:
        self.settings = settings
        self._token = os.environ.get(TOKEN_VARIABLE, "").strip()
        if not self._token or not (self._token.isascii() and self._token.isprintable()):
            wanted = (
                "any word, since this is a rehearsal" if settings.rehearsal else "your Prolific API token"
            )
            raise UserError(f"Set the environment variable {TOKEN_VARIABLE} to {wanted}.")

    async def __aenter__(self) -> Self:
        import aiohttp  # Slow to import, and several commands only record what a server is to send.

        self._session = aiohttp.ClientSession(
            headers={"Authorization": f"Token {self._token}"},
            timeout=aiohttp.ClientTimeout(total=self.settings.timeout_seconds),
        )
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._session.close()

    async def get(self, reply: type[Reply], path: str, **query: str | int) -> Reply:
        return parse(reply, await self.call("GET", path, query=query))

    async def every(self, reply: type[Reply], path: str, **query: str) -> list[Reply]:
        """A list for which no paging is documented. It is followed if it names a next page all the same."""
        from yarl import URL

        found: list[Reply] = []
        asked: list[dict[str, str]] = []
        while query not in asked:
            asked.append(query)
            page = await self.get(_Page, path, **query)
            found += [parse(reply, result) for result in page.results]
            if page.links.next and page.links.next.href:
                query = dict(URL(page.links.next.href).query)
        return found

    async def submissions(self, study_id: str) -> dict[str, RemoteSubmission]:
        """A short page is not taken for the last, since the service may cap the page size."""
        found: dict[str, RemoteSubmission] = {}
        number = 0
        while True:
            number += 1
            try:
                page = await self.get(
                    _Page,
                    "submissions/",
                    study=study_id,
                    ordering="started_at",
                    page=number,
                    page_size=PAGE_SIZE,
                )
            except NoEffect as error:
                if error.status == 404 and number > 1:
                    return found
                raise
            before = len(found)
            found |= {(one := parse(RemoteSubmission, result)).id: one for result in page.results}
            if len(found) == before:
                return found

    async def place_cost(self, reward_cents: int) -> int:
        """The reward with fees and tax."""
        body = {"reward": reward_cents, "total_available_places": 1}
        return math.ceil(parse(Cost, await self.call("POST", "study-cost-calculator/", body)).total_cost)

    async def call(self, method: str, path: str, body: object = None, query: Any = None) -> Any:
        """For calls that do no harm when repeated."""
        for attempt in range(ATTEMPTS - 1):
            try:
                return await self.call_once(method, path, body, query)
            except ProlificError as error:
                if error.status:
                    raise
                asked = error.seconds if isinstance(error, _Busy) else 0
            await asyncio.sleep(min(max(asked, FIRST_REST_SECONDS * 2**attempt), LONGEST_REST_SECONDS))
        return await self.call_once(method, path, body, query)

    async def call_once(self, method: str, path: str, body: object = None, query: Any = None) -> Any:
        import aiohttp

        url = f"{self.settings.api_url}/api/v1/{path}"
        try:
            async with self._session.request(
                method, url, json=body, params=query, allow_redirects=False
            ) as response:
                text = await response.text(errors="replace")
        except aiohttp.ClientConnectorError:
            raise NoEffect(
                f"Cannot connect to {self.settings.api_url}. Check the network and prolific.api_url."
            ) from None
        except (aiohttp.ClientError, TimeoutError):
            raise ProlificError(f"Prolific did not answer {method} {path}. Try again shortly.") from None
        if response.status == 401:
            raise NoEffect(f"Prolific does not accept the token. Put a valid one in {TOKEN_VARIABLE}.", 401)
        if response.status >= 300:
            detail = one_line(_words_of_error(text).replace(self._token, "[token]"))[:400]
            message = f"Prolific answered {method} {path} with {response.status}: {detail}"
            if 400 <= response.status < 500 and response.status not in (408, 429):
                raise NoEffect(message, response.status)
            wait = response.headers.get("Retry-After", "")
            raise _Busy(message, int(wait) if wait.isdecimal() else 0)
        try:
            return json.loads(text)
        except ValueError:
            return None


class _Busy(ProlificError):
    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


def _words_of_error(body: str) -> str:
    try:
        return str(json.loads(body)["error"]["detail"])
    except (ValueError, LookupError, TypeError):
        return body


def parse(reply: type[Reply], value: object) -> Reply:
    try:
        return reply.model_validate(value)
    except ValidationError as error:
        raise ProlificError(
            f"Prolific's reply is not as documented ({describe_invalid(error)}). Upgrade useevents."
        ) from None
