"""Everything that needs the researcher, for the top of `status` and of the dashboard."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator

from useevents.collection.pay.forecast import forecast
from useevents.collection.prolific.findings import TO_REVIEW, Finding, findings
from useevents.collection.prolific.places import NO_MONEY, NO_PLACES, NO_WORK, PAUSED_THERE
from useevents.collection.reports.need import Need
from useevents.collection.reports.stalls import stalls
from useevents.collection.stages.evaluation.models import PROBLEM
from useevents.collection.stages.registry import stages_of
from useevents.collection.store.claims import open_claim_ids
from useevents.collection.store.listings import current_listing, listings
from useevents.collection.store.review_queues import waiting_count
from useevents.collection.study.folder import Study
from useevents.collection.workflow.budget import can_afford, money, spare_cents

NEARLY_FULL = 0.9
FINDINGS_SHOWN = 3
MISSED_SYNCS = 10
_HOLD_FIXES = {
    NO_MONEY: "configure STUDY budget.cap_cents=N",
    NO_PLACES: "prolific top-up STUDY {stage} N",
    PAUSED_THERE: "prolific resume STUDY {stage}",
}
_QUEUE = ("/dashboard/review", "Open the queue")


def needs(study: Study) -> list[Need]:
    """What stalls the study comes first."""
    left = {name: stage.work_left() for name, stage in reversed(stages_of(study).items())}
    found = [
        *_models(study),
        *stalls(study, left),
        *_budget(study, left),
        *_listings(study),
        *_findings(study),
    ]
    if (waiting := waiting_count(study)) and not any(left.values()) and not open_claim_ids(study):
        message = f"Workers have nothing to do until you review what waits: {waiting:,}."
        found.append(Need("review", message, "useevents review list STUDY", _QUEUE))
    return sorted(found, key=lambda need: not need.stalls)


def _models(study: Study) -> Iterator[Need]:
    if problem := study.meta("drafter_problem"):
        yield Need("drafter", f"Drafts are waiting. {problem}", "useevents drafter resume STUDY", stalls=True)
    if problem := study.meta(PROBLEM):
        yield Need("evaluation", f"Judgements are waiting. {problem}")


def _budget(study: Study, left: dict[str, int]) -> Iterator[Need]:
    cap, spare, stages = study.settings.budget.cap_cents, spare_cents(study), stages_of(study)
    if cap is None or all(stage.is_complete() for stage in stages.values()):
        return
    # A stage on Prolific has its money in its places, and its listing says when that runs out.
    unaffordable = [
        name
        for name, count in left.items()
        if count
        and not current_listing(study, name)
        and not can_afford(study, study.settings.stages[name].reward_cents + stages[name].later_cents())
    ]
    expected = forecast(study)
    enough = expected.spent_cents + expected.most_cents_left if expected else 0
    command = (
        f"useevents configure STUDY budget.cap_cents={math.ceil(enough / 100) * 100 if enough > cap else 'N'}"
    )
    has = f"The budget has {money(study, max(spare, 0))} left of {money(study, cap)}"
    if unaffordable:
        yield Need(
            "budget_full", f"{has}, too little for more {' or '.join(unaffordable)}.", command, stalls=True
        )
    elif expected and expected.events_left and expected.over_budget_cents:
        message = f"{has}. The targets are forecast to pass it by {money(study, expected.over_budget_cents)}."
        yield Need("budget_short", message, command)
    elif cap and cap - spare >= NEARLY_FULL * cap:
        yield Need("budget_nearly_full", f"{has}. New work stops when it is full.", command)


def _listings(study: Study) -> Iterator[Need]:
    quiet_seconds = max(60, MISSED_SYNCS * study.settings.prolific.sync_seconds)
    for listing in (one for one in listings(study) if one.wish != "stopped"):
        named = f"The {listing.stage} stage on Prolific"
        if study.settings.stages[listing.stage].access == "closed":
            continue  # If it has work, that is among the stalls.
        if listing.wish == "paused":
            command = f"useevents prolific resume STUDY {listing.stage}"
            yield Need("paused", f"{named} is paused.", command, stalls=True)
        elif listing.hold not in ("", NO_WORK):
            fix = _HOLD_FIXES.get(listing.hold, "prolific stop STUDY {stage}").format(stage=listing.stage)
            yield Need("held", f"{named} is not recruiting. {listing.hold}", f"useevents {fix}", stalls=True)
        elif listing.synced_at and time.time() > listing.synced_at + quiet_seconds:
            message = f"{named} has not been synced lately, so nobody is being paid or given a place."
            yield Need("not_synced", message, "useevents serve STUDY", stalls=True)


def _findings(study: Study) -> Iterator[Need]:
    by_kind: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in findings(study):
        if not finding.is_past:
            by_kind[finding.kind].append(finding)
    for kind, alike in by_kind.items():
        for one in alike[:FINDINGS_SHOWN]:
            yield Need(
                kind,
                f"Prolific, {one.subject}: {one.message}",
                one.command,
                _QUEUE if kind in TO_REVIEW else None,
            )
        if more := len(alike[FINDINGS_SHOWN:]):
            yield Need(kind, f"Prolific has {more:,} more like that.", "useevents prolific status STUDY")
