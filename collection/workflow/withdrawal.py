"""Taking a worker's work out of a study, or their identity."""

from useevents.collection.store.ledger import may_be_owed
from useevents.collection.store.redos import work_built_on
from useevents.collection.store.sittings import sittings_of
from useevents.collection.store.submissions import items_worked_on_by, work_of
from useevents.collection.store.surveys import forget_survey_answers
from useevents.collection.store.workers import Worker, forget_name, save_standing
from useevents.collection.study.folder import Study
from useevents.collection.workflow.admission import is_shut_out
from useevents.collection.workflow.claims import release_claims_of
from useevents.collection.workflow.erasure import erase_name, leave_no_trace, require_no_copies
from useevents.collection.workflow.items import refresh_item
from useevents.collection.workflow.reviews import decide
from useevents.collection.workflow.sittings import update_sitting
from useevents.collection.workflow.workers import keep_barred
from useevents.errors import UserError


def withdraw(study: Study, worker: Worker) -> int:
    """Their work is still paid, but leaves later exports and is collected anew. Returns its count."""
    with study.transaction():
        save_standing(study, worker.id, "withdrawn")
        forget_survey_answers(study, worker.id)
        release_claims_of(study, worker.id)
        if waiting := work_of(study, worker.id, include_reviewed=False):
            decide(study, waiting, "set_aside", "The worker withdrew.", automatic=True)
        if retold := work_built_on(study, worker.id):
            decide(study, retold, "set_aside", "It kept the words of a worker who withdrew.", automatic=True)
        for sitting in sittings_of(study, worker.id):
            if sitting.withdrawal == "asked":
                update_sitting(study, sitting, withdrawal="confirmed")
        for item_id in items_worked_on_by(study, worker.id):
            refresh_item(study, item_id)
        return len(work_of(study, worker.id, include_reviewed=True))


def erase(study: Study, worker: Worker) -> None:
    """Forget who they are. Their work stays under a pseudonym that nothing then ties to them."""
    with study.transaction():
        release_claims_of(study, worker.id)
        if may_be_owed(study, worker.id):
            raise UserError(f"{worker.name} may still be owed money. Review their work and pay them first.")
        if worker.name != worker.pseudonym:
            require_no_copies(study, worker)
            erase_name(study, worker)
        if is_shut_out(worker.standing):
            keep_barred(study, worker, worker.folded_name)
        forget_survey_answers(study, worker.id)
        forget_name(study, worker)
    leave_no_trace(study, f"erase STUDY {worker.pseudonym}")
