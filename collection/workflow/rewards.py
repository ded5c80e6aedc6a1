"""Making the ledger follow each claim and its review."""

from useevents.collection.store.claims import claim_by_id
from useevents.collection.store.late_claims import late_until
from useevents.collection.store.ledger import SENT, EntryState, enter, entry_state, reward_key
from useevents.collection.store.sittings import Sitting, sitting_by_id
from useevents.collection.store.submissions import ReviewState, Submission, submission_of_claim
from useevents.collection.store.workers import worker_by_id
from useevents.collection.study.folder import Study
from useevents.collection.workflow.budget import can_afford


def update_reward(study: Study, claim_id: int) -> None:
    """Call it whenever a claim or its verdict changes. A sitting is paid for as a whole, elsewhere."""
    claim, key = claim_by_id(study, claim_id), reward_key(claim_id)
    if claim.sitting_id is not None or not claim.reward_cents or entry_state(study, key) in SENT:
        return
    submission = submission_of_claim(study, claim_id)
    verdict = submission.verdict if submission else "pending"
    unpaid = verdict == "rejected" or (claim.state == "expired" and not late_until(study, claim_id))
    state: EntryState = "void" if unpaid else "reserved" if verdict == "pending" else "owed"
    enter(study, key, "reward", claim.reward_cents, state, claim.worker_id)


def why_fixed(study: Study, submission: Submission, verdict: ReviewState) -> str | None:
    """Why the money keeps this submission from taking that verdict, if it does."""
    rejects = verdict == "rejected"
    if submission.claim_id is None or rejects == (submission.verdict == "rejected"):
        return None
    claim = claim_by_id(study, submission.claim_id)
    if not rejects and claim.reward_cents and worker_by_id(study, claim.worker_id).is_erased:
        return "Its worker has been erased, so nobody could pay for it."
    if claim.sitting_id is not None:
        return _why_settled(sitting_by_id(study, claim.sitting_id), claim.provider, rejects=rejects)
    is_sent = entry_state(study, reward_key(claim.id)) in SENT
    if rejects and is_sent:
        return "Work that is already on a payout cannot be rejected. Set it aside instead."
    if not rejects and not is_sent and not can_afford(study, claim.reward_cents):
        return "Paying for this work would pass the budget. Raise budget.cap_cents in study.toml."
    return None


def _why_settled(sitting: Sitting, provider: str, *, rejects: bool) -> str | None:
    name = f"{provider.title()} submission {sitting.remote_id}"
    rejected = sitting.rejected + (1 if rejects else -1)
    if rejects and rejected > sitting.rejected_at_outcome and sitting.outcome in ("approved", "by_item"):
        return f"{name} has gone for payment, so its work cannot be rejected. Set it aside instead."
    if not rejects and rejected < sitting.rejected_at_outcome and sitting.outcome in ("rejected", "by_item"):
        return (
            f"{name} has been settled without pay for this work. To change that, approve it on "
            f"{provider.title()}'s site and run 'useevents {provider} sync'."
        )
    return None
