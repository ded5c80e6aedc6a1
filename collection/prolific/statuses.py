"""What Prolific's word for a submission means for its sitting."""

from useevents.collection.prolific.listings import fund_places
from useevents.collection.store.listings import listing_by_id
from useevents.collection.store.sittings import Sitting, SittingState, sitting_by_id
from useevents.collection.study.folder import Study
from useevents.collection.workflow.returns import hold_if_returned
from useevents.collection.workflow.sittings import set_state

MISSING = "MISSING"
"""Our own status, for a submission that Prolific no longer lists."""
_STATES: dict[str, SittingState] = {
    "RESERVED": "live",
    "ACTIVE": "live",
    "RETURNED": "left",
    "TIMED-OUT": "left",
    "SCREENED OUT": "left",
    "AWAITING REVIEW": "awaiting",
    "APPROVED": "approved",
    "PARTIALLY APPROVED": "approved",
    "REJECTED": "rejected",
    MISSING: "missing",
}
AUTOMATIC_APPROVAL_SECONDS = 21 * 86400


def state_of(status: str) -> SittingState:
    return _STATES.get(status, "unknown")


def approves_itself_at(sitting: Sitting) -> float:
    return (sitting.completed_at or sitting.status_at) + AUTOMATIC_APPROVAL_SECONDS


def record_status(study: Study, sitting: Sitting, status: str, **columns: object) -> Sitting:
    is_news = status != sitting.status
    if is_news:
        columns["timed_out"] = status == "TIMED-OUT"
    sitting = set_state(study, sitting, state_of(status), status, **columns)
    return hold_if_returned(study, sitting) if is_news else sitting


def take_status(study: Study, sitting_id: int, status: str) -> Sitting:
    """For news of one submission. If its place is open again, the money stays with the place."""
    with study.transaction():
        sitting = record_status(study, sitting_by_id(study, sitting_id), status)
        fund_places(study, listing_by_id(study, sitting.listing_id))
    return sitting
