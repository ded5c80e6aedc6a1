"""Making the ledger follow each claim and its review."""

from useevents.collection.store.claims import claim_by_id
from useevents.collection.store.ledger import SENT, EntryState, enter, entry_state, reward_key
from useevents.collection.store.sittings import Sitting, sitting_by_id
from useevents.collection.store.submissions import submission_of_claim
from useevents.collection.study.folder import Study
from useevents.collection.workflow.budget import can_afford
from useevents.errors import UserError


def update_reward(study: Study, claim_id: int) -> None:
    """Call it whenever a claim or its verdict changes. A sitting is paid for as a whole, elsewhere."""
    claim = claim_by_id(study, claim_id)
    if claim.sitting_id is not None:
        _require_same_outcome(sitting_by_id(study, claim.sitting_id), claim.provider)
        return
    if not claim.reward_cents:
        return
    submission = submission_of_claim(study, claim_id)
    verdict = submission.verdict if submission else "pending"
    key, unpaid = reward_key(claim_id), claim.state == "expired" or verdict == "rejected"
    before = entry_state(study, key)
    if before in SENT:
        if unpaid:
            raise UserError("Work that is already on a payout cannot be rejected. Set it aside instead.")
        return
    if before == "void" and not unpaid and not can_afford(study, claim.reward_cents):
        raise UserError("Paying for this work would pass the budget. Raise budget.cap_cents in study.toml.")
    state: EntryState = "void" if unpaid else "reserved" if verdict == "pending" else "owed"
    enter(study, key, "reward", claim.reward_cents, state, claim.worker_id)


def _require_same_outcome(sitting: Sitting, provider: str) -> None:
    """Once a sitting's pay is settled, refuse a review that says otherwise."""
    name = f"{provider.title()} submission {sitting.remote_id}"
    if sitting.rejected > sitting.rejected_at_outcome and sitting.outcome in ("approved", "by_item"):
        raise UserError(f"{name} has gone for payment, so its work cannot be rejected. Set it aside instead.")
    if sitting.rejected < sitting.rejected_at_outcome and sitting.outcome in ("rejected", "by_item"):
        raise UserError(
            f"{name} has been settled without pay for this work. To change that, approve it on "
            f"{provider.title()}'s site and run 'useevents {provider} sync'."
        )
