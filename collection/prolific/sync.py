"""One comparison with Prolific: read everything, then send what is due."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from pydantic import BaseModel

from useevents.collection.prolific.bonuses import settle_bonus
from useevents.collection.prolific.client import (
    NoEffect,
    Prolific,
    ProlificError,
    RemoteStudy,
    RemoteSubmission,
)
from useevents.collection.prolific.groups import sync_groups
from useevents.collection.prolific.listings import fund_places, require_one_service, sync_lock
from useevents.collection.prolific.resizing import resize_sittings
from useevents.collection.prolific.reviews import send_outcome, settle_reviewed
from useevents.collection.prolific.statuses import MISSING, record_status, state_of
from useevents.collection.prolific.steering import hold_back, open_places
from useevents.collection.store.listings import Listing, listing_by_id, listings, update_listing
from useevents.collection.store.sitting_payments import listings_with_unpaid_sittings, unpaid_bonuses
from useevents.collection.store.sittings import find_sitting, remote_facts, unsent_outcomes
from useevents.collection.study.folder import Study
from useevents.collection.workflow.sittings import add_sitting
from useevents.collection.workflow.workers import ensure_worker
from useevents.errors import UserError

MOST_UNANSWERED = 3


class _Amount(BaseModel):
    amount: float = 0


class _Charges(BaseModel):
    rewards: dict[str, _Amount] = {}
    bonuses: dict[str, _Amount] = {}


def unfinished_listings(study: Study) -> list[Listing]:
    unsettled = listings_with_unpaid_sittings(study) + [bonus.listing_id for bonus in unpaid_bonuses(study)]
    return [
        listing
        for listing in listings(study)
        if not listing.is_over or listing.id in unsettled or listing.problem or listing.synced_at is None
    ]


async def sync(study: Study, prolific: Prolific, *, serving: bool = False) -> list[str]:
    """Returns what went wrong. Places are opened only when `serving`, since people must find a server."""
    require_one_service(study)
    problems = []
    async with sync_lock(study):
        for listing in unfinished_listings(study) if serving else listings(study):
            found: list[str] = []
            with _noting(found):
                await _sync_listing(study, prolific, listing, found, serving=serving)
            update_listing(study, listing, problem=found[0] if found else "", synced_at=time.time())
            problems += found
    return problems


@contextmanager
def _noting(problems: list[str]) -> Iterator[None]:
    """One refused call must not keep everyone else from being paid."""
    try:
        yield
    except UserError as error:
        problems.append(str(error))


async def _sync_listing(
    study: Study, prolific: Prolific, listing: Listing, problems: list[str], *, serving: bool
) -> None:
    remote = await _read(study, prolific, listing) if listing.remote_id else None
    with _noting(problems):
        await hold_back(study, prolific, listing, remote)
        if serving and await resize_sittings(study, prolific, listing):
            await hold_back(study, prolific, listing, remote)
    if listing_by_id(study, listing.id).wish == "stopped":
        # Read again, so that nobody who started before the stop is left without money set aside.
        if listing.remote_id and not listing.is_over:
            await _read(study, prolific, listing)
        fund_places(study, listing)
    else:
        with _noting(problems):
            filters = await sync_groups(study, prolific, listing)
            if serving:
                await open_places(study, prolific, listing, filters)
    settle_reviewed(study, listing)
    await _pay(study, prolific, listing, problems)
    if listing.remote_id and not serving:
        charges = await prolific.get(_Charges, f"studies/{listing.remote_id}/cost/")
        total = sum(part.amount for part in [*charges.rewards.values(), *charges.bonuses.values()])
        update_listing(study, listing, charged_cents=round(total))


async def _pay(study: Study, prolific: Prolific, listing: Listing, problems: list[str]) -> None:
    bonuses = [bonus for bonus in unpaid_bonuses(study) if bonus.listing_id == listing.id]
    unanswered = 0
    for payment in [
        *(partial(send_outcome, study, prolific, sitting) for sitting in unsent_outcomes(study, listing.id)),
        *(partial(settle_bonus, study, prolific, bonus) for bonus in bonuses),
    ]:
        try:
            await payment()
        except UserError as error:
            problems.append(str(error))
            unanswered += isinstance(error, ProlificError) and not error.status
        # In an outage, going on would only put more bonuses in doubt.
        if unanswered == MOST_UNANSWERED:
            return


async def _read(study: Study, prolific: Prolific, listing: Listing) -> RemoteStudy:
    known = remote_facts(study, listing.id)
    submissions = await prolific.submissions(str(listing.remote_id))
    # The list can shift under its pages, so what it lacks is asked for by name.
    for remote_id in known.keys() - submissions.keys():
        try:
            submissions[remote_id] = await prolific.get(RemoteSubmission, f"submissions/{remote_id}/")
        except NoEffect as error:
            if error.status not in (400, 404):
                raise
            sitting = find_sitting(study, remote_id)
            unused = sitting is None or sitting.arrived_at is None
            submissions[remote_id] = RemoteSubmission(id=remote_id, status="RETURNED" if unused else MISSING)
    remote = await prolific.get(RemoteStudy, f"studies/{listing.remote_id}/")
    with study.transaction():
        _record_submissions(study, listing, submissions)
        listing = update_listing(study, listing, status=remote.status, places=remote.total_available_places)
        if remote.status == "ACTIVE":
            update_listing(study, listing, may_resume=False)
        fund_places(study, listing)
    return remote


def _record_submissions(study: Study, listing: Listing, submissions: dict[str, RemoteSubmission]) -> None:
    recorded = remote_facts(study, listing.id)
    for remote in submissions.values():
        requested = remote.return_requested is not None
        if recorded.get(remote.id) == (remote.status, remote.completed, requested):
            continue
        sitting = find_sitting(study, remote.id) or add_sitting(study, listing, remote.id, "RESERVED")
        state = state_of(remote.status)
        columns: dict[str, object] = {"completed_at": remote.completed, "return_requested": requested}
        # Of people who never came to us, only those who ask to be paid are recorded.
        if sitting.worker_id is None and remote.participant and state in ("awaiting", "approved"):
            columns["worker_id"] = ensure_worker(study, remote.participant).id
        record_status(study, sitting, remote.status, **columns)
