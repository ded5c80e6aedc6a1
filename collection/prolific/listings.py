"""Listings: each stage's study on Prolific, and the money set aside for its open places."""

import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Literal

from filelock import AsyncFileLock

from useevents.collection.pay import ledger
from useevents.collection.study import Study
from useevents.errors import UserError

Wish = Literal["active", "paused", "stopped"]
RECRUITING = ("ACTIVE", "PAUSED", "PUBLISHING", "SCHEDULED")
SYNCS_ASKED, SYNCS_SERVED = "prolific_syncs_asked", "prolific_syncs_served"
# As SQL. Prolific offers the place of any other submission to someone else.
HOLDS_PLACE = "status NOT IN ('RETURNED', 'TIMED-OUT', 'REJECTED', 'SCREENED OUT')"


@dataclass(frozen=True)
class Listing:
    """`wish` is the researcher's and `status` Prolific's. `fee_cents` and `minutes` are for a sitting."""

    id: int
    stage: str
    reference: str
    rehearsal: bool
    url: str
    allowlist: bool
    items: int
    item_cents: int
    fee_cents: int
    minutes: int
    completion_code: str
    most_places: int
    wish: Wish
    places: int
    remote_id: str | None
    status: str
    may_resume: bool
    hold: str
    problem: str
    charged_cents: int
    synced_at: float | None

    @property
    def reward_cents(self) -> int:
        return self.items * self.item_cents

    @property
    def place_cents(self) -> int:
        return self.reward_cents + self.fee_cents

    @property
    def is_over(self) -> bool:
        return self.wish == "stopped" and self.status not in RECRUITING

    def fee_on(self, cents: int) -> int:
        return math.ceil(cents * self.fee_cents / self.reward_cents)


def listings(study: Study) -> list[Listing]:
    return [Listing(*row) for row in study.rows("SELECT * FROM listings ORDER BY id")]


def listing_by_id(study: Study, listing_id: int) -> Listing:
    return Listing(*study.rows("SELECT * FROM listings WHERE id = ?", listing_id)[0])


def current_listing(study: Study, stage: str) -> Listing | None:
    row = study.row("SELECT * FROM listings WHERE stage = ? AND wish != 'stopped'", stage)
    return None if row is None else Listing(*row)


def update_listing(study: Study, listing: Listing, **columns: object) -> Listing:
    assignments = ", ".join(f"{name} = ?" for name in columns)
    study.execute(f"UPDATE listings SET {assignments} WHERE id = ?", *columns.values(), listing.id)
    return listing_by_id(study, listing.id)


def require_one_service(study: Study) -> None:
    """A rehearsal's made-up payments and people must never mix with real ones."""
    rehearsal = study.settings.prolific.rehearsal
    if study.row("SELECT 1 FROM listings WHERE rehearsal != ?", rehearsal):
        used = "the real Prolific" if rehearsal else "a fake Prolific"
        raise UserError(
            f"This study has been published on {used}. Set prolific.api_url back, or make a new study."
        )


def places_taken(study: Study, listing: Listing) -> int:
    return int(
        study.value(f"SELECT count(*) FROM sittings WHERE listing_id = ? AND {HOLDS_PLACE}", listing.id)
    )


def vacant_places(study: Study, listing: Listing) -> int:
    return 0 if listing.is_over else max(0, listing.places - places_taken(study, listing))


def fund_places(study: Study, listing: Listing) -> bool:
    """Set money aside for the vacant places, as far as the budget goes. Returns whether it covers them all.

    It may not: someone who leaves half-way is paid for their items, and Prolific opens their place again.
    """
    with study.transaction():
        key, vacant = f"places:{listing.id}", vacant_places(study, listing_by_id(study, listing.id))
        held = study.value("SELECT total(cents) FROM ledger WHERE key IN (?, ?)", key, ledger.fee_key(key))
        funded = max(0, min(vacant, (ledger.spare_cents(study) + int(held)) // listing.place_cents))
        ledger.enter_with_fee(
            study, key, "reward", funded * listing.reward_cents, funded * listing.fee_cents, "reserved", None
        )
    return funded == vacant


@asynccontextmanager
async def sync_lock(study: Study) -> AsyncIterator[None]:
    """One process at a time talks to Prolific about a study. The system frees the lock if it dies."""
    async with AsyncFileLock(study.folder / "prolific.lock", run_in_executor=False):
        yield


def ask_for_sync(study: Study) -> None:
    """Have the server compare with Prolific now, not at its next turn."""
    study.execute("INSERT INTO meta VALUES (?, 1) ON CONFLICT DO UPDATE SET value = value + 1", SYNCS_ASKED)
