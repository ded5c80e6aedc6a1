"""The fake Prolific's answers to the researcher's calls."""

import re
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from useevents.collection.prolific.fake.platform import (
    FakeStudy,
    FakeSubmission,
    Payment,
    Platform,
    Refused,
    fee_on,
    new_id,
)

# Each operation's method and path, and the status with which it succeeds.
OPERATIONS = {
    "account": ("GET", "users/me/", 200),
    "balance": ("GET", "workspaces/{workspace_id}/balance/", 200),
    "calculate_cost": ("POST", "study-cost-calculator/", 200),
    "list_studies": ("GET", "studies/", 200),
    "create_study": ("POST", "studies/", 201),
    "get_study": ("GET", "studies/{id}/", 200),
    "change_study": ("PATCH", "studies/{id}/", 200),
    "transition_study": ("POST", "studies/{id}/transition/", 200),
    "study_cost": ("GET", "studies/{id}/cost/", 200),
    "list_submissions": ("GET", "submissions/", 200),
    "set_up_bonus": ("POST", "submissions/bonus-payments/", 201),
    "pay_bonus": ("POST", "bulk-bonus-payments/{id}/pay/", 202),
    "get_submission": ("GET", "submissions/{id}/", 200),
    "transition_submission": ("POST", "submissions/{id}/transition/", 200),
    "request_return": ("POST", "submissions/{id}/request-return/", 200),
    "list_groups": ("GET", "participant-groups/", 200),
    "create_group": ("POST", "participant-groups/", 201),
    "list_members": ("GET", "participant-groups/{id}/participants/", 200),
    "add_members": ("POST", "participant-groups/{id}/participants/", 200),
    "remove_members": ("DELETE", "participant-groups/{id}/participants/", 200),
}
_TRANSITIONS = {
    ("UNPUBLISHED", "PUBLISH"): "ACTIVE",
    ("ACTIVE", "PAUSE"): "PAUSED",
    ("PAUSED", "START"): "ACTIVE",
    ("ACTIVE", "STOP"): "STOPPED",
    ("PAUSED", "STOP"): "STOPPED",
}
DEFAULT_PAGE_SIZE = 20


@dataclass(frozen=True)
class Call:
    """`operation` is a key of OPERATIONS, and `id` the one in its path."""

    operation: str
    id: str
    query: dict[str, str]
    body: Any


def _when(at: float | None) -> str | None:
    return None if at is None else datetime.fromtimestamp(at, UTC).isoformat()


class Api:
    """One method for each of OPERATIONS."""

    def __init__(self, platform: Platform) -> None:
        self.largest_page = 100
        self.bonus_delay_seconds = 0.0
        self.most_rejections: int | None = None
        """In one study. Prolific has such a limit, and documents neither its size nor its error."""
        self.approves_timed_out = True
        self._platform = platform
        self._bulks: dict[str, list[tuple[FakeSubmission, int]]] = {}

    def account(self, call: Call) -> object:
        return {"id": "0" * 24, "email": "rehearsal@example.org"}

    def balance(self, call: Call) -> object:
        return {
            "currency_code": self._platform.currency,
            "available_balance": self._platform.available_cents(),
        }

    def calculate_cost(self, call: Call) -> object:
        return {
            "total_cost": (call.body["reward"] + fee_on(call.body["reward"]))
            * call.body["total_available_places"]
        }

    def list_studies(self, call: Call) -> object:
        return {"results": [self._shown(study) for study in self._platform.studies.values()]}

    def create_study(self, call: Call) -> object:
        if call.body["total_available_places"] < 1:
            raise Refused("A study needs at least one place.")
        study = FakeStudy(new_id(), call.body)
        self._platform.studies[study.id] = study
        return self._shown(study)

    def get_study(self, call: Call) -> object:
        return self._shown(self._study(call.id))

    def change_study(self, call: Call) -> object:
        study = self._study(call.id)
        if study.state != "UNPUBLISHED":
            more = call.body.get("total_available_places", study.places) - study.places
            if more < 0 or call.body.keys() - {
                "total_available_places",
                "internal_name",
                "submissions_config",
            }:
                raise Refused("A published study can only gain places.")
            self._require_funds(more * (study.reward + fee_on(study.reward)))
            if more and study.state == "STOPPED":
                study.state = "ACTIVE"
        study.body |= call.body
        return self._shown(study)

    def transition_study(self, call: Call) -> object:
        study, action = self._study(call.id), call.body["action"]
        if (study.status, action) not in _TRANSITIONS:
            raise Refused(f"Cannot {action} a study that is {study.status}.")
        if action == "PUBLISH":
            self._require_funds(study.places * (study.reward + fee_on(study.reward)))
        study.state = _TRANSITIONS[study.status, action]
        return self._shown(study)

    def study_cost(self, call: Call) -> object:
        ids = {submission.id for submission in self._study(call.id).submissions}
        cost = {}
        for title, kind in (("rewards", "reward"), ("bonuses", "bonus")):
            paid = [p.cents for p in self._platform.payments if p.kind == kind and p.submission in ids]
            cost[title] = {"rewards": {"amount": sum(paid)}, "fees": {"amount": sum(map(fee_on, paid))}}
        return cost

    def list_submissions(self, call: Call) -> object:
        size = min(int(call.query.get("page_size", DEFAULT_PAGE_SIZE)), self.largest_page)
        first = (int(call.query.get("page", 1)) - 1) * size
        page = self._study(call.query["study"]).submissions[first : first + size]
        if first and not page:
            raise Refused("Invalid page.", 404)
        extra = {"has_siblings": False}
        return {"results": [self._facts(s) | extra | {"participant_id": s.participant} for s in page]}

    def get_submission(self, call: Call) -> object:
        submission, now = self._submission(call.id), time.time()
        bonuses = [
            payment.cents
            for payment in self._platform.payments
            if (payment.kind, payment.submission) == ("bonus", submission.id) and payment.shows_at <= now
        ]
        owners = {"participant": submission.participant, "study_id": submission.study.id}
        return self._facts(submission) | owners | {"bonus_payments": bonuses}

    def transition_submission(self, call: Call) -> object:
        submission, action = self._submission(call.id), call.body["action"]
        wanted = {"APPROVE": "APPROVED", "REJECT": "REJECTED"}.get(action)
        is_late = (action, submission.status) == ("APPROVE", "TIMED-OUT") and self.approves_timed_out
        if wanted is None or not (is_late or submission.status in ("AWAITING REVIEW", wanted)):
            raise Refused(f"Cannot {action} a submission that is {submission.status}.")
        if action == "APPROVE":
            self._platform.approve(submission)
        elif len(call.body.get("message", "")) < 100 or "rejection_category" not in call.body:
            raise Refused("A rejection needs a category and a message of 100 characters or more.")
        elif self.most_rejections is not None and self.most_rejections <= sum(
            one.status == "REJECTED" for one in submission.study.submissions if one is not submission
        ):
            raise Refused("This study has reached its limit of rejections.")
        else:
            submission.status, submission.rejection = "REJECTED", call.body
        return self.get_submission(call)

    def request_return(self, call: Call) -> object:
        submission = self._submission(call.id)
        submission.return_requested = time.time()
        return self._facts(submission)

    def set_up_bonus(self, call: Call) -> object:
        study, bonuses = self._study(call.body["study_id"]), []
        for line in call.body["csv_bonuses"].splitlines():
            who, _, amount = line.partition(",")
            theirs = [one for one in study.submissions if who in (one.id, one.participant)]
            if not theirs or not re.fullmatch(r"\d+(\.\d\d?)?", amount):
                raise Refused(f"Cannot pay '{line}'.")
            bonuses.append((theirs[-1], int(Decimal(amount) * 100)))
        self._bulks[bulk_id := new_id()] = bonuses
        total, fees = sum(cents for _, cents in bonuses), sum(fee_on(cents) for _, cents in bonuses)
        return {"id": bulk_id, "study": study.id, "amount": total, "fees": fees, "total_amount": total + fees}

    def pay_bonus(self, call: Call) -> object:
        """Pays every time that it is called, as Prolific does."""
        if call.id not in self._bulks:
            raise Refused("There is no such bonus.", 404)
        self._require_funds(sum(cents + fee_on(cents) for _, cents in self._bulks[call.id]))
        shows_at = time.time() + self.bonus_delay_seconds
        for submission, cents in self._bulks[call.id]:
            self._platform.payments.append(
                Payment("bonus", submission.participant, submission.id, cents, shows_at)
            )
        return "The bonuses will be paid shortly."

    def list_groups(self, call: Call) -> object:
        groups = self._platform.groups.values()
        return {"results": [group for group in groups if group["workspace_id"] == call.query["workspace_id"]]}

    def create_group(self, call: Call) -> object:
        group = {"id": new_id(), "name": call.body["name"], "workspace_id": call.body["workspace_id"]}
        self._platform.groups[group["id"]], self._platform.members[group["id"]] = group, set()
        return group

    def list_members(self, call: Call) -> object:
        return {"results": [{"participant_id": member} for member in sorted(self._members(call.id))]}

    def add_members(self, call: Call) -> object:
        self._members(call.id).update(call.body["participant_ids"])
        return self.list_members(call)

    def remove_members(self, call: Call) -> object:
        self._members(call.id).difference_update(call.body["participant_ids"])
        return self.list_members(call)

    def _study(self, study_id: str) -> FakeStudy:
        if study_id not in self._platform.studies:
            raise Refused("There is no such study.", 404)
        return self._platform.studies[study_id]

    def _submission(self, submission_id: str) -> FakeSubmission:
        if submission_id not in self._platform.submissions:
            raise Refused("There is no such submission.", 404)
        return self._platform.submissions[submission_id]

    def _members(self, group_id: str) -> set[str]:
        if group_id not in self._platform.members:
            raise Refused("There is no such group.", 404)
        return self._platform.members[group_id]

    def _require_funds(self, cents: int) -> None:
        if cents > max(0, self._platform.available_cents()):
            raise Refused("The workspace has too little money.")

    def _shown(self, study: FakeStudy) -> dict[str, Any]:
        return {**study.body, "id": study.id, "status": study.status}

    def _facts(self, submission: FakeSubmission) -> dict[str, Any]:
        times = {
            name: _when(getattr(submission, name))
            for name in ("started_at", "completed_at", "return_requested")
        }
        return {"id": submission.id, "status": submission.status, **times}
