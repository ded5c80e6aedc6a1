"""The rules and books of the fake Prolific: places, submissions and money. Everything is in memory."""

import math
import secrets
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

FEE_SHARE = 1 / 3
DAY = 86400
FREES_PLACE = ("RETURNED", "TIMED-OUT", "REJECTED")
LIVE = ("RESERVED", "ACTIVE")


class Refused(Exception):
    def __init__(self, detail: str, status: int = 400) -> None:
        super().__init__(detail)
        self.status = status


def new_id() -> str:
    return secrets.token_hex(12)


def fee_on(cents: int) -> int:
    return math.ceil(cents * FEE_SHARE)


@dataclass
class FakeStudy:
    id: str
    body: dict[str, Any]
    state: str = "UNPUBLISHED"
    submissions: list["FakeSubmission"] = field(default_factory=list)

    @property
    def places(self) -> int:
        return int(self.body["total_available_places"])

    @property
    def reward(self) -> int:
        return int(self.body["reward"])

    def url_for(self, ids: dict[str, str]) -> str:
        url: str = self.body["external_study_url"]
        for name, value in ids.items():
            url = url.replace(f"{{{{%{name}%}}}}", value)
        return url

    @property
    def preview_url(self) -> str:
        """Where the researcher's Preview button leads: its ids belong to no submission."""
        return self.url_for(
            {"PROLIFIC_PID": new_id(), "STUDY_ID": self.id, "SESSION_ID": secrets.token_hex(6)}
        )

    @property
    def vacant(self) -> int:
        return self.places - sum(one.status not in FREES_PLACE for one in self.submissions)

    @property
    def status(self) -> str:
        statuses = {one.status for one in self.submissions}
        is_full = self.vacant <= 0 and statuses.isdisjoint(LIVE)
        if self.state == "STOPPED" or (self.state == "ACTIVE" and is_full):
            return "AWAITING REVIEW" if "AWAITING REVIEW" in statuses else "COMPLETED"
        return self.state


@dataclass
class FakeSubmission:
    id: str
    study: FakeStudy = field(repr=False, compare=False)
    participant: str
    status: str = "ACTIVE"
    started_at: float = field(default_factory=time.time)
    completed_at: float | None = None
    return_requested: float | None = None
    code: str | None = None
    rejection: dict[str, Any] | None = None

    @property
    def url(self) -> str:
        """Where Prolific sends the participant."""
        return self.study.url_for(
            {"PROLIFIC_PID": self.participant, "STUDY_ID": self.study.id, "SESSION_ID": self.id}
        )


@dataclass(frozen=True)
class Payment:
    """`kind` is reward or bonus. A bonus shows on its submission only from `shows_at`."""

    kind: str
    participant: str
    submission: str
    cents: int
    shows_at: float = 0


class Platform:
    """What participants do. Safe to call from any thread."""

    def __init__(self, funds_cents: int) -> None:
        self.lock = threading.RLock()
        self.funds_cents = funds_cents
        self.currency = "USD"
        self.studies: dict[str, FakeStudy] = {}
        self.submissions: dict[str, FakeSubmission] = {}
        self.groups: dict[str, dict[str, Any]] = {}
        self.members: dict[str, set[str]] = {}
        self.payments: list[Payment] = []

    def open_to(self, participant: str) -> list[FakeStudy]:
        """The studies in which this person could take a place now."""
        with self.lock:
            return [study for study in self.studies.values() if self._admits(study, participant)]

    def start(self, participant: str, stage: str = "") -> FakeSubmission | None:
        """Take a place, if there is one, in a study whose name or id ends with `stage`."""
        with self.lock:
            for study in self.open_to(participant):
                if study.body["name"].endswith(stage) or study.id == stage:
                    submission = FakeSubmission(new_id(), study, participant)
                    study.submissions.append(submission)
                    self.submissions[submission.id] = submission
                    return submission
            return None

    def finish(self, submission: FakeSubmission, code: str = "NOCODE") -> None:
        """As on Prolific, any code will do, and so will a submission that has timed out."""
        with self.lock:
            if submission.status in (*LIVE, "TIMED-OUT"):
                submission.status, submission.code = "AWAITING REVIEW", code
                submission.completed_at = time.time()

    def give_back(self, submission: FakeSubmission) -> None:
        with self.lock:
            if submission.status in (*LIVE, "AWAITING REVIEW", "TIMED-OUT"):
                submission.status = "RETURNED"

    def time_out(self, submission: FakeSubmission) -> None:
        with self.lock:
            if submission.status in LIVE:
                submission.status = "TIMED-OUT"

    def approve(self, submission: FakeSubmission) -> None:
        with self.lock:
            if submission.status != "APPROVED":
                submission.status = "APPROVED"
                self.payments.append(
                    Payment("reward", submission.participant, submission.id, submission.study.reward)
                )

    def let_days_pass(self, days: float) -> None:
        """Age every submission, and approve those that have waited for 21 days."""
        with self.lock:
            for submission in self.submissions.values():
                submission.started_at -= days * DAY
                if submission.completed_at is not None:
                    submission.completed_at -= days * DAY
                    if (
                        submission.status == "AWAITING REVIEW"
                        and time.time() - submission.completed_at > 21 * DAY
                    ):
                        self.approve(submission)

    def paid(self) -> Counter[str]:
        """Cents received by each participant."""
        received: Counter[str] = Counter()
        for payment in list(self.payments):
            received[payment.participant] += payment.cents
        return received

    def spent_cents(self) -> int:
        """With fees."""
        return sum(payment.cents + fee_on(payment.cents) for payment in list(self.payments))

    def available_cents(self) -> int:
        held = 0
        for study in self.studies.values():
            places = sum(one.status in (*LIVE, "AWAITING REVIEW") for one in study.submissions)
            if study.state in ("ACTIVE", "PAUSED"):
                places += max(0, study.vacant)
            held += places * (study.reward + fee_on(study.reward))
        return self.funds_cents - self.spent_cents() - held

    def _admits(self, study: FakeStudy, participant: str) -> bool:
        if study.state != "ACTIVE" or study.vacant <= 0:
            return False
        theirs = [one for one in study.submissions if one.participant == participant]
        most = study.body.get("submissions_config", {}).get("max_submissions_per_participant", 1)
        if any(one.status in LIVE for one in theirs) or 0 <= most <= len(theirs):
            return False
        must_belong = {"participant_group_allowlist": True, "participant_group_blocklist": False}
        return all(
            any(participant in self.members[group] for group in rule["selected_values"])
            == must_belong[rule["filter_id"]]
            for rule in study.body.get("filters") or []
            if rule["filter_id"] in must_belong
        )
