"""Shorter sittings for the last few items, and full ones again if plenty more come.

A study on Prolific cannot lower its reward, so another takes its place: at the same pay for an item, and
within the places that the researcher agreed to.
"""

import math
import secrets

from useevents.collection.prolific.client import Prolific
from useevents.collection.prolific.listings import places_taken
from useevents.collection.prolific.places import NO_WORK
from useevents.collection.prolific.publishing import LEAST_CENTS_AN_HOUR, onboarding_minutes
from useevents.collection.stages.registry import stages_of
from useevents.collection.store.listings import (
    Listing,
    add_listing,
    ask_for_sync,
    listing_by_id,
    update_listing,
)
from useevents.collection.study.folder import Study
from useevents.collection.workflow.sittings import live_sittings

# Full sittings come back only for this many, so that a trickle of work does not make study after study.
SITTINGS_TO_GROW = 2


async def resize_sittings(study: Study, prolific: Prolific, listing: Listing) -> bool:
    """Returns whether the listing has been stopped in favour of another."""
    if (items := _better_length(study, listing.id)) is None:
        return False
    cost = await prolific.place_cost(items * listing.item_cents)
    with study.transaction():
        if _better_length(study, listing.id) != items:
            return False
        listing = update_listing(study, listing, wish="stopped", hold="")
        agreed = listing_by_id(study, listing.agreed_as or listing.id)
        add_listing(
            study,
            **{
                name: getattr(agreed, name)
                for name in ("stage", "rehearsal", "url", "allowlist", "item_cents")
            },
            agreed_as=agreed.id,
            reference=f"{agreed.reference} {secrets.token_hex(4)}",
            completion_code=secrets.token_hex(4).upper(),
            items=items,
            fee_cents=cost - items * agreed.item_cents,
            minutes=_minutes(study, agreed, items),
            most_places=listing.most_places - places_taken(study, listing),
        )
        ask_for_sync(study)
    return True


def _minutes(study: Study, agreed: Listing, items: int) -> int:
    """Consent and the quiz take as long in a short sitting. Prolific refuses a time that pays too little."""
    onboarding = min(onboarding_minutes(study, agreed.stage), agreed.minutes)
    minutes = math.ceil(agreed.minutes - (agreed.minutes - onboarding) * (1 - items / agreed.items))
    least = LEAST_CENTS_AN_HOUR.get(study.settings.budget.currency)
    return max(1, min(minutes, items * agreed.item_cents * 60 // least)) if least else minutes


def _better_length(study: Study, listing_id: int) -> int | None:
    listing = listing_by_id(study, listing_id)
    if (
        listing.wish != "active"
        or listing.hold not in ("", NO_WORK)
        or listing.most_places <= places_taken(study, listing)
        or any(sitting.stage == listing.stage for sitting in live_sittings(study))
    ):
        return None
    stage = stages_of(study)[listing.stage]
    left, full = stage.work_left(), listing_by_id(study, listing.agreed_as or listing.id).items
    if 0 < left < listing.items and not stage.has_work_coming():
        return left
    return full if listing.items < full <= left // SITTINGS_TO_GROW else None
