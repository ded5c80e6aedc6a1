"""What a worker is promised before they start."""

from collections.abc import Mapping

from useevents.collection.store.listings import Listing
from useevents.collection.study.folder import Study
from useevents.collection.workflow.budget import money

PAID_BY_RESEARCHER = (
    "The researcher reviews your work, and sends any pay for what is accepted in the way that they have "
    "arranged with you. This site sends no money itself."
)
PAID_BY_PROLIFIC = "Pay comes through Prolific, once the researcher has reviewed your items."
FINISHING_FOR_NOW = "What you have submitted stays, and your link brings you back whenever you like."
FINISHING_A_SITTING = (
    "The sitting ends, without a completion code, and you will be asked to cancel on Prolific. Each item "
    "that you have submitted is paid as a bonus, unless it is rejected."
)


def item_terms(study: Study, rewards: Mapping[str, int]) -> list[str]:
    if not any(rewards.values()):
        return ["This study sets no pay for its items."]
    return [
        *(f"{money(study, cents)} for each {stage}." for stage, cents in rewards.items() if cents),
        "Each item shows its pay, and you are told of any change before your next one.",
        PAID_BY_RESEARCHER,
    ]


def sitting_terms(study: Study, listing: Listing) -> list[str]:
    """From the listing, since a sitting is paid as it was advertised, whatever the settings say now."""
    return [
        f"{money(study, listing.reward_cents)} for a sitting of {counted_items(listing.items)} of "
        f"{listing.stage}, unless every one is rejected.",
        f"If you stop early, a bonus of {money(study, listing.item_cents)} for each item that you submitted "
        "and that is not rejected.",
        PAID_BY_PROLIFIC,
    ]


def counted_items(count: int) -> str:
    return f"{count:,} item{'' if count == 1 else 's'}"


def submitted_note(count: int) -> str:
    return f"{counted_items(count)} submitted"
