"""Leading a worker to their next item, or saying why there is none."""

from aiohttp import web

from useevents.collection.store.claims import Claim, held_claim
from useevents.collection.store.hand_backs import was_handed_back
from useevents.collection.web.callers import Caller
from useevents.collection.web.site import STAGES, cookies_of, see_other
from useevents.collection.workflow import refusal
from useevents.collection.workflow.claims import release_claims
from useevents.collection.workflow.consent import has_consented
from useevents.collection.workflow.gates import require_offer
from useevents.collection.workflow.questions import is_survey_due
from useevents.collection.workflow.refusal import Refusal

UNFINISHED = "unfinished-"
"""With a claim's key, the cookie by which a browser says that it holds text for it (saved_work.js)."""


async def next_item(caller: Caller) -> web.Response:
    claim = await caller.write(_take_new_work)
    await caller.runs.make_agent(claim, caller.visit)
    return see_other(caller.address(f"/work/{claim.key}"))


def _take_new_work(caller: Caller) -> Claim:
    """Or raise where they must go instead, or why there is none."""
    visit, stages = caller.visit, caller.request.app[STAGES]
    _require_welcome(caller)
    if claim := _unfinished(caller) or _held(caller):
        raise caller.go(f"/work/{claim.key}")
    if is_survey_due(caller.study, visit.worker.id):
        raise caller.go("/survey")
    refusals = []
    for stage in visit.stages:
        try:
            claim = caller.runs.assign(stages[stage], visit)
        except Refusal as reason:
            if reason.cause == "new_reward":
                raise caller.go(f"/pay/{stage}") from None
            refusals.append(reason)
        else:
            if claim is None:
                raise caller.go(f"/quiz/{stage}")
            return claim
    raise caller.recruiter.turn_away(visit, refusal.most_telling(refusals))


async def look_for_work(caller: Caller) -> web.Response:
    """What a page that is left open asks. It takes nothing, since nobody may be there."""
    visit, refusals = caller.visit, []
    _require_welcome(caller)
    for stage in visit.stages:
        try:
            if not held_claim(caller.study, visit.worker, stage):
                require_offer(caller.request.app[STAGES][stage], visit)
        except Refusal as reason:
            if reason.cause != "new_reward":
                refusals.append(reason)
    if len(refusals) < len(visit.stages):
        raise refusal.work_has_come(f"{caller.link}/next")
    raise caller.recruiter.turn_away(visit, refusal.most_telling(refusals))


def _require_welcome(caller: Caller) -> None:
    if not has_consented(caller.study, caller.visit.worker.id):
        raise caller.go("")
    caller.recruiter.before_work(caller.visit)


def _unfinished(caller: Caller) -> Claim | None:
    """An item whose time ran out while this browser held text for it."""
    for name in cookies_of(caller.request):
        claim = caller.find_claim(name.removeprefix(UNFINISHED)) if name.startswith(UNFINISHED) else None
        if claim and claim.state == "expired" and not was_handed_back(caller.study, claim.id):
            return claim
    return None


def _held(caller: Caller) -> Claim | None:
    for stage in caller.visit.stages:
        if claim := held_claim(caller.study, caller.visit.worker, stage):
            if caller.visit.owns(claim):
                return claim
            # It was taken by another link of theirs, which would be paid for it.
            with caller.study.transaction():
                release_claims(caller.study, [claim.id])
    return None
