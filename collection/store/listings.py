"""Listings: each stage's study on Prolific, with the terms of its sittings."""

import math
from dataclasses import dataclass
from typing import Literal

from useevents.collection.store.database import Database

Wish = Literal["active", "paused", "stopped"]
RECRUITING = ("ACTIVE", "PAUSED", "PUBLISHING", "SCHEDULED")
SYNCS_ASKED, SYNCS_SERVED = "prolific_syncs_asked", "prolific_syncs_served"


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
    agreed_as: int | None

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


def listings(db: Database) -> list[Listing]:
    return db.records(Listing, "SELECT * FROM listings ORDER BY id")


def listing_by_id(db: Database, listing_id: int) -> Listing:
    return db.records(Listing, "SELECT * FROM listings WHERE id = ?", listing_id)[0]


def current_listing(db: Database, stage: str) -> Listing | None:
    return db.record(Listing, "SELECT * FROM listings WHERE stage = ? AND wish != 'stopped'", stage)


def add_listing(db: Database, **columns: object) -> Listing:
    return listing_by_id(db, db.insert("listings", **columns))


def update_listing(db: Database, listing: Listing, **columns: object) -> Listing:
    db.update("listings", listing.id, **columns)
    return listing_by_id(db, listing.id)


def ask_for_sync(db: Database) -> None:
    """Have the server compare with Prolific now, not at its next turn."""
    db.execute("INSERT INTO meta VALUES (?, 1) ON CONFLICT DO UPDATE SET value = value + 1", SYNCS_ASKED)


def participant_group(db: Database, name: str) -> str | None:
    remote_id: str | None = db.value("SELECT remote_id FROM participant_groups WHERE name = ?", name)
    return remote_id


def add_participant_group(db: Database, name: str, remote_id: str) -> None:
    db.insert("participant_groups", name=name, remote_id=remote_id)
