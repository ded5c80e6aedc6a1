"""What someone whose Prolific sitting is over is told. It is worked out afresh each time that they look."""

from useevents.collection.providers.terms import counted_items
from useevents.collection.store import ledger
from useevents.collection.store.listings import listing_by_id
from useevents.collection.store.sittings import Sitting
from useevents.collection.study.folder import Study
from useevents.collection.workflow.budget import money
from useevents.collection.workflow.refusal import Refusal

CANCEL = "Please cancel your participation on Prolific, which does not count against you."


def farewell(study: Study, sitting: Sitting) -> Refusal:
    site = study.settings.prolific.participants_site
    cause, title = sitting.ending_cause or "sitting_over", sitting.ending_title or "This sitting has ended"
    link = (f"{site}/", "Go back to Prolific")
    if sitting.is_paid_by_item:
        cause, title = "sitting_over", "This sitting has ended"
        said = ["Prolific says that it was returned or ran out of time.", _bonus(study, sitting)]
    elif sitting.outcome == "rejected":
        title = "This sitting was rejected"
        reason = f"The reason given: “{sitting.rejection_reason}”" if sitting.rejection_reason else ""
        said = ["It is not paid.", reason, "If that seems a mistake, write to the researcher on Prolific."]
    elif sitting.outcome == "approved":
        title, reward = "This sitting was approved", money(study, ledger.entry_cents(study, sitting.key))
        is_paid = ledger.entry_state(study, sitting.key) == "paid"
        said = [
            f"Thank you! Your {reward} {'has been paid' if is_paid else 'is on its way'} through Prolific."
        ]
    elif sitting.outcome == "by_item":
        said = [_bonus(study, sitting)]
    elif not sitting.is_finished:
        unfinished = f"It was submitted on Prolific with {sitting.done} of its {sitting.items} items done."
        said = [unfinished if sitting.state == "awaiting" else "", CANCEL, _bonus(study, sitting)]
    elif sitting.state == "awaiting":
        said = ["Prolific has your submission.", _reward(study, sitting)]
    else:
        code = listing_by_id(study, sitting.listing_id).completion_code
        link = (f"{site}/submissions/complete?cc={code}", "Finish on Prolific")
        said = [_reward(study, sitting), f"Your completion code is {code}."]
        if sitting.timed_out:
            said.append("Its time ran out on Prolific. If the code is refused, your work still counts.")
    return Refusal(cause, title, " ".join(filter(None, said)), link=link)


def _reward(study: Study, sitting: Sitting) -> str:
    reward = money(study, ledger.entry_cents(study, sitting.key))
    if sitting.rejected == sitting.done:
        return (
            f"Every item that you submitted has been rejected, so as things stand the {reward} is not paid."
        )
    if sitting.rejected + sitting.pending < sitting.done:
        return f"Thank you! The whole reward of {reward} is paid once the researcher's review is complete."
    return f"Thank you! The whole reward of {reward} is paid after review, unless every item is rejected."


def _bonus(study: Study, sitting: Sitting) -> str:
    """For the items of a sitting that is not paid as a whole."""
    state = ledger.entry_state(study, sitting.items_key)
    if state in ("owed", *ledger.SENT):
        bonus = money(study, ledger.entry_cents(study, sitting.items_key))
        return f"A bonus of {bonus} for your items {'has been paid' if state == 'paid' else 'is on its way'}."
    if not sitting.done:
        return ""
    if sitting.rejected == sitting.done:
        return "What you submitted has been rejected, so there is no bonus for it."
    standing = sitting.done - sitting.rejected
    bonus = money(study, standing * sitting.item_cents)
    if sitting.pending:
        return f"After review you get a bonus of up to {bonus}: each of your items is paid unless rejected."
    return f"You will get a bonus of {bonus} for the {counted_items(standing)} accepted."
