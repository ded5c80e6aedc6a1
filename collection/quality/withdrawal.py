"""Taking a worker's work out of a study, or their identity."""

from useevents.collection.claims import release_claims_of
from useevents.collection.items import refresh_item
from useevents.collection.reviews import decide, work_of
from useevents.collection.study import Study
from useevents.collection.workers import Worker
from useevents.errors import UserError


def withdraw(study: Study, worker: Worker) -> int:
    """Their work is still paid, but leaves later exports and is collected anew. Returns its count."""
    with study.transaction():
        study.execute("UPDATE workers SET standing = 'withdrawn' WHERE id = ?", worker.id)
        release_claims_of(study, worker.id)
        if waiting := work_of(study, worker.id, include_reviewed=False):
            decide(study, waiting, "set_aside", "The worker withdrew.", automatic=True)
        sql = "SELECT item_id FROM submissions WHERE worker_id = ? AND item_id IS NOT NULL"
        for item_id in study.column(sql, worker.id):
            refresh_item(study, item_id)
        return len(work_of(study, worker.id, include_reviewed=True))


def erase(study: Study, worker: Worker) -> None:
    """Forget who they are. Their work stays under a pseudonym that nothing then ties to them."""
    with study.transaction():
        release_claims_of(study, worker.id)
        unsettled = (
            "SELECT 1 FROM ledger WHERE worker_id = ? AND cents AND state IN ('reserved', 'owed', 'sending')"
        )
        if study.row(unsettled, worker.id):
            raise UserError(f"{worker.name} may still be owed money. Review their work and pay them first.")
        study.execute(
            "UPDATE workers SET name = pseudonym, folded_name = pseudonym, link_nonce = NULL WHERE id = ?",
            worker.id,
        )
    # Otherwise the name would linger in free pages and in the write-ahead log.
    study.execute("VACUUM")
    study.rows("PRAGMA wal_checkpoint(TRUNCATE)")
