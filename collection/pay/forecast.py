"""What reaching the targets will cost."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass

from useevents.collection.pay.hourly import DAY
from useevents.collection.store.drafts import draft_count
from useevents.collection.store.events import grounded_event_count
from useevents.collection.store.items import item_counts
from useevents.collection.store.ledger import committed_cents, totals, unworked_cents
from useevents.collection.store.tallies import invalid_item_count, latest_pace, work_tallies
from useevents.collection.study.folder import Study
from useevents.collection.workflow.bonuses import HOUR
from useevents.events import KINDS

EVENT_STAGES = ("narration", "grounding")
PACE_SECONDS = 7 * DAY


@dataclass(frozen=True)
class Forecast:
    """At today's rewards, with the losses, fees, bonuses and pace seen so far."""

    based_on_events: int
    events_left: int
    items_left: dict[str, int]
    work_hours_left: float
    days_left: float
    spent_cents: int
    cents_left: int
    cap_cents: int | None

    @property
    def total_cents(self) -> int:
        return self.spent_cents + self.cents_left

    @property
    def over_budget_cents(self) -> int:
        return max(0, self.total_cents - (self.cap_cents or 0))


def forecast(study: Study) -> Forecast | None:
    """None until workers have taken at least one event all the way through."""
    made = grounded_event_count(study)
    if not made:
        return None
    work: Counter[tuple[str, str]] = Counter()
    seconds: defaultdict[str, float] = defaultdict(float)
    for _, stage, verdict, count, spent in work_tallies(study):
        work[stage, verdict] += count
        work[stage, "all"] += count
        seconds[stage] += spent
    events_left, items_left = _work_left(study, made, work)
    stages, ledger = study.settings.stages, totals(study)
    rewards = sum(count * stages[stage].reward_cents for stage, count in items_left.items())
    markup = (
        (ledger["reward"] + ledger["bonus"] + ledger["fee"]) / ledger["reward"] if ledger["reward"] else 1
    )
    per_draft = ledger["llm"] / (draft_count(study) or 1)
    seconds_left = sum(count * seconds[s] / (work[s, "all"] or 1) for s, count in items_left.items())
    pace = latest_pace(study, PACE_SECONDS)
    return Forecast(
        based_on_events=made,
        events_left=events_left,
        items_left=items_left,
        work_hours_left=seconds_left / HOUR,
        days_left=sum(items_left.values()) / (pace.submissions * DAY / max(pace.seconds, 1)),
        spent_cents=committed_cents(study) - unworked_cents(study),
        cents_left=math.ceil(rewards * markup + per_draft * items_left["narration"]),
        cap_cents=study.settings.budget.cap_cents,
    )


def _work_left(study: Study, made: int, work: Counter[tuple[str, str]]) -> tuple[int, dict[str, int]]:
    """Events still wanted, and the submissions that they will take."""
    invalid = invalid_item_count(study)
    reviewed = {stage: work[stage, "all"] - work[stage, "pending"] for stage in EVENT_STAGES}
    kept = (work["narration", "approved"] or 1) / (reviewed["narration"] or 1)
    groundings_each = reviewed["grounding"] / (made + invalid)
    counts = item_counts(study)
    events, narrations, groundings = 0, 0.0, 0.0
    for kind in KINDS:
        wanted = max(0, study.settings.targets.of(kind) - counts[kind, "usable"])
        to_ground = wanted * (made + invalid) / made
        narrated = sum(counts[kind, state] for state in ("drafting", "grounding", "grounding_review"))
        events += wanted
        groundings += max(0, to_ground * groundings_each - counts[kind, "grounding_review"])
        narrations += max(0, (to_ground - narrated) / kept - counts[kind, "narration_review"])
    return events, {"narration": round(narrations), "grounding": round(groundings)}
