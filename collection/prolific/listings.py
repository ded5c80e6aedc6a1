"""A listing's places, and the money set aside for those that are open."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from useevents.collection.store import ledger
from useevents.collection.store.listings import Listing, listing_by_id, listings
from useevents.collection.store.sittings import sitting_counts
from useevents.collection.study.folder import SYNC_LOCK, Study
from useevents.collection.workflow.budget import spare_cents
from useevents.errors import UserError


def require_one_service(study: Study) -> None:
    """A rehearsal's made-up payments and people must never mix with real ones."""
    rehearsal = study.settings.prolific.rehearsal
    if any(listing.rehearsal != rehearsal for listing in listings(study)):
        used = "the real Prolific" if rehearsal else "a fake Prolific"
        raise UserError(
            f"This study has been published on {used}. Set prolific.api_url back, or make a new study."
        )


def places_taken(study: Study, listing: Listing) -> int:
    """Prolific offers the place of someone who left, or was rejected, to someone else."""
    counts = sitting_counts(study, listing.id)
    return counts.total() - counts["left"] - counts["rejected"]


def vacant_places(study: Study, listing: Listing) -> int:
    return 0 if listing.is_over else max(0, listing.places - places_taken(study, listing))


def fund_places(study: Study, listing: Listing) -> bool:
    """Set money aside for the vacant places, as far as the budget goes. Returns whether it covers them all.

    It may not: someone who leaves half-way is paid for their items, and Prolific opens their place again.
    """
    with study.transaction():
        key, vacant = ledger.places_key(listing.id), vacant_places(study, listing_by_id(study, listing.id))
        held = ledger.entry_cents(study, key) + ledger.entry_cents(study, ledger.fee_key(key))
        funded = max(0, min(vacant, (spare_cents(study) + held) // listing.place_cents))
        ledger.enter_with_fee(
            study, key, "reward", funded * listing.reward_cents, funded * listing.fee_cents, "reserved", None
        )
    return funded == vacant


@asynccontextmanager
async def sync_lock(study: Study) -> AsyncIterator[None]:
    """One process at a time talks to Prolific about a study. The system frees the lock if it dies."""
    from filelock import AsyncFileLock  # Slow to import, and reports do without it.

    async with AsyncFileLock(study.folder / SYNC_LOCK, run_in_executor=False):
        yield
