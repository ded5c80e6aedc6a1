"""A request that came by a worker's link, and what every page of theirs needs."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import parse_qsl

from aiohttp import web

from useevents.collection.providers.recruiter import Recruiter
from useevents.collection.store.claims import Claim, claim_by_key
from useevents.collection.study.folder import Study
from useevents.collection.workflow import refusal
from useevents.collection.workflow.budget import money
from useevents.collection.workflow.claims import Visit
from useevents.frontends.header import Header

if TYPE_CHECKING:  # A preview does without Mephisto, which takes a second to import.
    from useevents.collection.mephisto_runs.runs import Runs

T = TypeVar("T")
RECEIVED = "received"
"""The query parameter that carries a submitted item's key to the page that shows its receipt."""


@dataclass(frozen=True)
class Caller:
    request: web.Request
    recruiter: Recruiter
    runs: "Runs"
    visit: Visit
    link: str
    token: str = field(repr=False)

    @property
    def study(self) -> Study:
        return self.recruiter.study

    async def write(self, change: Callable[["Caller"], T]) -> T:
        """In the next commit. `change` gets the caller as they are by then, if their link still holds."""
        return await self.runs.commits.write(
            lambda: change(replace(self, visit=self.recruiter.admit(self.token)))
        )

    def find_claim(self, key: str) -> Claim | None:
        claim = claim_by_key(self.study, self.visit.worker, key)
        return claim if claim and self.visit.owns(claim) else None

    def claim(self) -> Claim:
        """The one in the request's path."""
        if claim := self.find_claim(self.request.match_info["key"]):
            return claim
        raise refusal.unknown_work()

    def go(self, path: str) -> web.HTTPSeeOther:
        return web.HTTPSeeOther(self.address(path))

    def address(self, path: str) -> str:
        """Of one of their pages, which then shows any receipt that this request carries."""
        received = self._received()
        return self.link + path + (f"?{RECEIVED}={received.key}" if received else "")

    def after(self, submitted: Claim) -> str:
        return f"{self.link}/next?{RECEIVED}={submitted.key}"

    def header(self, claim: Claim | None = None) -> Header:
        """`claim` is the item on the page."""
        notes = [self.recruiter.progress(self.visit, at_work=claim is not None)]
        if claim and any(self.recruiter.rewards(self.visit).values()):
            notes.append(pay_note(self.study, claim.reward_cents))
        receipt = ""
        if received := self._received():
            pay = f" It earns {money(self.study, received.reward_cents)} if it is accepted."
            receipt = f"Thank you. Your {received.stage} was received.{pay if received.reward_cents else ''}"
        return Header(notes, f"{self.link}/account", receipt, claim.payload.get("note", "") if claim else "")

    def _received(self) -> Claim | None:
        key = self.request.query.get(RECEIVED)
        claim = self.find_claim(key) if key else None
        return claim if claim and claim.state == "submitted" else None


def pay_note(study: Study, cents: int) -> str:
    return f"{money(study, cents)} for this item"


async def form_fields(request: web.Request) -> dict[str, str]:
    return dict(parse_qsl((await request.read()).decode(errors="replace")))
