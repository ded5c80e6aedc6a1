"""What reaching the targets will cost."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from random import Random

from useevents.collection.pay.hourly import DAY
from useevents.collection.pay.work_left import Pipeline, WorkLeft, as_seen, by_chance
from useevents.collection.store.bonuses import latest_top_up_rate
from useevents.collection.store.drafts import draft_count
from useevents.collection.store.ledger import committed_cents, totals, unworked_cents
from useevents.collection.store.listings import listings
from useevents.collection.store.tallies import WorkTally, latest_pace, work_tallies
from useevents.collection.study.folder import Study
from useevents.collection.workflow.bonuses import HOUR

EVENT_STAGES = ("narration", "grounding")
PACE_SECONDS = 7 * DAY
DRAWS, TAIL = 400, 20


@dataclass(frozen=True)
class Forecast:
    """At today's rewards and fees, with the losses and pace seen so far. The range holds nine times in ten.

    `top_up_cents` is apart from the rest: what it would add to top the work up at the latest rate granted.
    """

    based_on_events: int
    events_left: int
    items_left: dict[str, int]
    work_hours_left: float
    days_left: float
    spent_cents: int
    cents_left: int
    fewest_cents_left: int
    most_cents_left: int
    top_up_rate: int
    top_up_cents: int
    cap_cents: int | None

    @property
    def total_cents(self) -> int:
        return self.spent_cents + self.cents_left

    @property
    def over_budget_cents(self) -> int:
        return max(0, self.total_cents - (self.cap_cents or 0))


def forecast(study: Study) -> Forecast | None:
    """None until workers have taken at least one event all the way through."""
    pipeline = Pipeline(study)
    if not pipeline.seen.events:
        return None
    prices = {
        stage: study.settings.stages[stage].reward_cents * (1 + _fee_share(study, stage))
        for stage in EVENT_STAGES
    }
    per_draft = totals(study)["llm"] / (draft_count(study) or 1)

    def cost(work: WorkLeft) -> int:
        return round(sum(work.paid[stage] * prices[stage] for stage in prices) + work.drafts * per_draft)

    expected, chance = pipeline.work_left(as_seen), by_chance(Random(0), pipeline.events_left)
    costs = sorted(cost(pipeline.work_left(chance)) for _ in range(DRAWS))
    tallies = [one for one in work_tallies(study) if one.stage in EVENT_STAGES]
    seconds_each = {stage: _seconds_each([t for t in tallies if t.stage == stage]) for stage in EVENT_STAGES}
    pace, rate = latest_pace(study, PACE_SECONDS), latest_top_up_rate(study)
    top_ups = sum(expected.paid[stage] * each for stage, each in _top_up_each(study, tallies, rate).items())
    return Forecast(
        based_on_events=pipeline.seen.events,
        events_left=pipeline.events_left,
        items_left={stage: round(count) for stage, count in expected.items.items()},
        work_hours_left=sum(count * seconds_each[stage] for stage, count in expected.items.items()) / HOUR,
        days_left=sum(expected.items.values()) / (pace.submissions * DAY / max(pace.seconds, 1)),
        spent_cents=committed_cents(study) - unworked_cents(study),
        cents_left=cost(expected),
        fewest_cents_left=min(costs[TAIL], cost(expected)),
        most_cents_left=max(costs[-TAIL - 1], cost(expected)),
        top_up_rate=rate,
        top_up_cents=max(0, round(top_ups)),
        cap_cents=study.settings.budget.cap_cents,
    )


def _fee_share(study: Study, stage: str) -> float:
    """That of the stage's latest listing, if it has had one."""
    shares = [one.fee_cents / one.reward_cents for one in listings(study) if one.stage == stage]
    return shares[-1] if shares else 0


def _seconds_each(tallies: list[WorkTally]) -> float:
    return sum(one.seconds for one in tallies) / (sum(one.submissions for one in tallies) or 1)


def _top_up_each(study: Study, tallies: list[WorkTally], rate: int) -> dict[str, float]:
    """By stage, what the people so far would have lacked for an item at today's rewards, with fees."""
    lacking: defaultdict[int, dict[str, float]] = defaultdict(lambda: dict.fromkeys(EVENT_STAGES, 0))
    items = Counter[str]()
    for worker_id, stage, verdict, count, seconds in tallies:
        if verdict != "rejected":
            items[stage] += count
            lacking[worker_id][stage] += (
                rate * seconds / HOUR - count * study.settings.stages[stage].reward_cents
            )
    short = [by_stage for by_stage in lacking.values() if sum(by_stage.values()) > 0]
    return {
        stage: sum(one[stage] for one in short) / count * (1 + _fee_share(study, stage))
        for stage, count in items.items()
    }
