"""A sitting that is returned once finished may have been withdrawn, so its work is withheld meanwhile."""

from useevents.collection.store.sittings import Sitting, work_in
from useevents.collection.store.submissions import submission_by_id
from useevents.collection.store.withheld import set_withheld
from useevents.collection.study.folder import Study
from useevents.collection.workflow.items import refresh_item
from useevents.collection.workflow.reviews import decide
from useevents.collection.workflow.sittings import update_sitting
from useevents.errors import UserError


def hold_if_returned(study: Study, sitting: Sitting) -> Sitting:
    """Not if the researcher asked for the return, or nothing of it would be used."""
    is_returned = sitting.state == "left" and not sitting.timed_out and not sitting.return_requested
    if not (is_returned and sitting.is_finished and sitting.rejected < sitting.done) or sitting.withdrawal:
        return sitting
    withhold(study, sitting, withheld=True)
    return update_sitting(study, sitting, withdrawal="asked")


def answer_return(study: Study, sitting: Sitting, *, withdrawn: bool) -> None:
    """Either way, its items are then paid for. A withdrawal is for good."""
    if sitting.withdrawal != "asked":
        raise UserError(f"The work of {sitting.remote_id} is not being held, so there is nothing to answer.")
    update_sitting(study, sitting, withdrawal="confirmed" if withdrawn else "denied")
    if not withdrawn:
        withhold(study, sitting, withheld=False)
    elif waiting := [
        one for one in work_in(study, sitting.id) if submission_by_id(study, one).verdict == "pending"
    ]:
        decide(study, waiting, "set_aside", "The participant withdrew this sitting.", automatic=True)


def withhold(study: Study, sitting: Sitting, *, withheld: bool) -> None:
    for submission_id in work_in(study, sitting.id):
        set_withheld(study, submission_id, withheld=withheld)
        if item_id := submission_by_id(study, submission_id).item_id:
            refresh_item(study, item_id)
