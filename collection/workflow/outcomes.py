"""What the reviews of its items mean for the pay of a whole sitting."""

from useevents.collection.store.decisions import decision_in_force, decisions_on
from useevents.collection.store.sittings import Outcome, Sitting, work_in
from useevents.collection.study.folder import Study
from useevents.collection.workflow.sittings import set_outcome
from useevents.events import MAX_TEXT


def outcome_of_reviews(sitting: Sitting) -> Outcome | None:
    """If they stood as they are, with waiting work taken as accepted. None if it is not finished."""
    if sitting.is_paid_by_item:
        return "by_item"
    if sitting.state == "left" and sitting.rejected == sitting.done:
        # Someone who timed out cannot be rejected, only left unpaid.
        return "by_item"
    if sitting.rejected == sitting.done:
        return "rejected"
    return "approved" if sitting.is_finished else None


def settle_sitting(study: Study, sitting: Sitting) -> None:
    """Fix the pay as the reviews have it."""
    outcome = outcome_of_reviews(sitting)
    if outcome == "rejected":
        # A rejection that was taken back on the provider's site is not made again.
        if not sitting.rejection_reason:
            set_outcome(study, sitting, outcome, _reasons(study, sitting))
    elif outcome:
        set_outcome(study, sitting, outcome)


def last_reviewed_at(study: Study, sitting: Sitting) -> float:
    """Undoing counts as reviewing."""
    decisions = (one for work in work_in(study, sitting.id) for one in decisions_on(study, work))
    return max((decision.undone_at or decision.at for decision in decisions), default=0)


def _reasons(study: Study, sitting: Sitting) -> str:
    decisions = filter(None, (decision_in_force(study, work) for work in work_in(study, sitting.id)))
    return " / ".join(dict.fromkeys(decision.reason for decision in decisions))[:MAX_TEXT]
