"""How many places a listing should have, given the work and the budget."""

from useevents.collection.prolific.listings import fund_places, places_taken, vacant_places
from useevents.collection.store.listings import Listing, current_listing
from useevents.collection.workflow.budget import spare_cents
from useevents.collection.workflow.sittings import live_sittings, promised_items
from useevents.collection.workflow.stage import Stage

NO_WORK = "There is not a sitting's worth of work for anyone else just now."
NO_MONEY = "The budget has no room for more places. Raise budget.cap_cents in study.toml."
NO_PLACES = "Every place that you agreed to is taken. Add more with 'useevents prolific top-up'."
EDITED = "Its reward was changed on Prolific's site. Stop this stage and publish it again."
STOPPED_THERE = "It was stopped on Prolific's site. 'useevents prolific stop' frees its money."
PAUSED_THERE = "It was paused on Prolific's site. 'useevents prolific resume' starts it again."


def places_with_work(stage: Stage, listing: Listing) -> int:
    """Sittings that could start now and find items to the end."""
    return max(0, stage.work_left() - promised_items(stage.study, stage.name)) // listing.items


def plan_places(stage: Stage, listing: Listing) -> tuple[int, str]:
    """How many places to add, and why nobody new should start, if that is so."""
    study = stage.study
    funded = fund_places(study, listing)
    if reason := _changed_terms(stage, listing):
        return 0, reason
    wanted = places_with_work(stage, listing)
    if not wanted:
        is_used_up = stage.work_left() and listing.most_places <= places_taken(study, listing)
        return 0, NO_PLACES if is_used_up else NO_WORK
    if not funded:
        return 0, NO_MONEY
    vacant = vacant_places(study, listing)
    working = sum(sitting.listing_id == listing.id for sitting in live_sittings(study))
    wanted = min(wanted, study.settings.prolific.places_at_once - working) - vacant
    agreed = listing.most_places - max(listing.places, places_taken(study, listing))
    more = max(0, min(wanted, agreed))
    while more and _cost_of(stage, listing, more) > spare_cents(study):
        more -= 1
    if more or vacant or wanted <= 0:
        return more, ""
    return 0, NO_MONEY if agreed > 0 else NO_PLACES


def _cost_of(stage: Stage, listing: Listing, more: int) -> int:
    """The new places, and the grounding of all that will then have been narrated, with fees."""
    study, cost = stage.study, more * listing.place_cents
    if not stage.later_cents():
        return cost
    items = promised_items(study, stage.name) + (vacant_places(study, listing) + more) * listing.items
    if grounding := current_listing(study, "grounding"):
        # These have their money already.
        items -= promised_items(study, "grounding") + vacant_places(study, grounding) * grounding.items
    later = max(0, stage.later_cents() + (items - 1) * study.settings.grounding.reward_cents)
    return cost + later + listing.fee_on(later)


def _changed_terms(stage: Stage, listing: Listing) -> str:
    settings = stage.study.settings.stages[stage.name]
    if settings.access == "closed":
        return f"{stage.name}.access is closed."
    changes = {
        f"{stage.name}.reward_cents": settings.reward_cents != listing.item_cents,
        f"{stage.name}.access": (settings.access == "allowlist") != listing.allowlist,
        f"{stage.name}.max_per_worker": settings.max_per_worker < listing.items,
        "The study's address": stage.study.url != listing.url,
    }
    changed = next((name for name, differs in changes.items() if differs), None)
    fix = "which a published study cannot follow. Change it back, or stop this stage and publish it again."
    return f"{changed} has changed, {fix}" if changed else ""
