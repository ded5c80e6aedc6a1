"""What people really earn an hour, and what reaching the targets will cost."""

import math
import statistics
from collections import Counter
from dataclasses import dataclass

from useevents.collection.items import item_counts
from useevents.collection.pay.ledger import committed_cents, totals, unworked_cents
from useevents.collection.prolific.sittings import LEFT
from useevents.collection.study import Study
from useevents.events import KINDS

HOUR, DAY = 3600, 86400
EVENT_STAGES = ("narration", "grounding")
PACE_SECONDS = 7 * DAY
LONGEST_ONBOARDING_SECONDS = 15 * 60

_INVITED_WORK = """
SELECT s.worker_id, s.stage, count(*), total(s.seconds * (?1 OR s.verdict != 'rejected')),
    sum(c.reward_cents * (s.verdict != 'rejected'))
FROM submissions s JOIN claims c ON c.id = s.claim_id WHERE c.sitting_id IS NULL
GROUP BY +s.worker_id, s.stage
"""
# A sitting's time starts on arrival, so it includes the consent page and the quiz.
_SITTINGS = f"""
SELECT t.worker_id, l.stage, count(*),
    total(s.seconds * (?1 OR s.verdict != 'rejected')) + min(?2, max(0, min(c.started_at) - t.arrived_at)),
    l.item_cents * CASE
        WHEN t.outcome = 'approved' THEN l.items
        WHEN t.outcome = 'rejected' OR min(s.verdict = 'rejected') THEN 0
        WHEN t.status NOT IN {LEFT} AND (t.ending = 'finish' OR count(*) >= l.items) THEN l.items
        ELSE sum(s.verdict != 'rejected') END
FROM sittings t JOIN listings l ON l.id = t.listing_id JOIN claims c ON c.sitting_id = t.id
JOIN submissions s ON s.claim_id = c.id WHERE ?1 OR t.outcome IS NOT 'rejected' GROUP BY t.id
"""


@dataclass(frozen=True)
class Earnings:
    """Pay for measured time. Work that waits for review counts as earned, and rejected work as unpaid."""

    items: int
    seconds: float
    cents: int

    @property
    def cents_per_hour(self) -> int | None:
        return math.floor(self.cents * HOUR / self.seconds) if self.seconds > 0 else None


@dataclass(frozen=True)
class WorkerEarnings(Earnings):
    worker_id: int
    name: str


@dataclass(frozen=True)
class HourlyPay:
    """`stages` counts rewards only. `overall` and `workers` (lowest paid first) count bonuses too."""

    overall: Earnings
    stages: dict[str, Earnings]
    workers: list[WorkerEarnings]

    @property
    def median_cents_per_hour(self) -> int | None:
        rates = [rate for worker in self.workers if (rate := worker.cents_per_hour) is not None]
        return round(statistics.median(rates)) if rates else None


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


def hourly_pay(study: Study, *, count_rejected_time: bool = True) -> HourlyPay:
    rows = study.rows(_INVITED_WORK, count_rejected_time)
    rows += study.rows(_SITTINGS, count_rejected_time, LONGEST_ONBOARDING_SECONDS)
    by_stage: dict[str, list[Earnings]] = {}
    by_worker: dict[int, list[Earnings]] = {}
    for worker_id, stage, items, seconds, cents in rows:
        by_stage.setdefault(stage, []).append(Earnings(items, seconds, cents))
        by_worker.setdefault(worker_id, []).append(Earnings(items, seconds, cents))
    for worker_id, cents in study.rows(
        "SELECT worker_id, sum(cents) FROM ledger WHERE kind = 'bonus' AND state != 'void' "
        "GROUP BY +worker_id"
    ):
        by_worker.setdefault(worker_id, []).append(Earnings(0, 0, cents))
    names = study.pairs("SELECT id, name FROM workers")
    workers = [
        WorkerEarnings(**vars(_added(parts)), worker_id=worker_id, name=names[worker_id])
        for worker_id, parts in by_worker.items()
    ]
    return HourlyPay(
        _added(list(workers)),
        {stage: _added(parts) for stage, parts in by_stage.items()},
        sorted(workers, key=lambda worker: (worker.cents_per_hour or 0, worker.worker_id)),
    )


def _added(parts: list[Earnings]) -> Earnings:
    return Earnings(sum(p.items for p in parts), sum(p.seconds for p in parts), sum(p.cents for p in parts))


def forecast(study: Study) -> Forecast | None:
    """None until workers have taken at least one event all the way through."""
    made = study.value(
        "SELECT count(*) FROM items i JOIN submissions s ON s.item_id = i.id "
        "WHERE i.state = 'usable' AND s.stage = 'grounding' AND s.verdict = 'approved' "
        "AND s.id = (SELECT grounding_id FROM events WHERE item_id = i.id)"
    )
    if not made:
        return None
    work: Counter[tuple[str, str]] = Counter()
    seconds: Counter[str] = Counter()
    for stage, verdict, count, spent in study.rows(
        "SELECT stage, verdict, count(*), total(seconds) FROM submissions WHERE worker_id IS NOT NULL "
        "GROUP BY worker_id, stage, verdict"
    ):
        work[stage, verdict] += count
        work[stage, "all"] += count
        seconds[stage] += spent
    events_left, items_left = _work_left(study, made, work)
    stages, ledger = study.settings.stages, totals(study)
    rewards = sum(count * stages[stage].reward_cents for stage, count in items_left.items())
    markup = (
        (ledger["reward"] + ledger["bonus"] + ledger["fee"]) / ledger["reward"] if ledger["reward"] else 1
    )
    per_draft = ledger["llm"] / (study.value("SELECT count(*) FROM drafts") or 1)
    seconds_left = sum(count * seconds[s] / (work[s, "all"] or 1) for s, count in items_left.items())
    return Forecast(
        based_on_events=made,
        events_left=events_left,
        items_left=items_left,
        work_hours_left=seconds_left / HOUR,
        days_left=sum(items_left.values()) / _items_a_day(study),
        spent_cents=committed_cents(study) - unworked_cents(study),
        cents_left=math.ceil(rewards * markup + per_draft * items_left["narration"]),
        cap_cents=study.settings.budget.cap_cents,
    )


def _work_left(study: Study, made: int, work: Counter[tuple[str, str]]) -> tuple[int, dict[str, int]]:
    """Events still wanted, and the submissions that they will take."""
    invalid = study.value(
        "SELECT count(*) FROM items i WHERE state = 'dropped' AND EXISTS (SELECT 1 FROM submissions "
        "WHERE item_id = i.id AND stage = 'grounding' AND +verdict = 'approved')"
    )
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


def _items_a_day(study: Study) -> float:
    """The pace over the latest week in which work on events came in."""
    event_work = f"+worker_id IS NOT NULL AND +stage IN {EVENT_STAGES}"
    [(count, first, last)] = study.rows(
        "SELECT count(*), min(submitted_at - seconds), max(submitted_at) FROM submissions "
        f"WHERE {event_work} AND submitted_at > "
        f"(SELECT submitted_at FROM submissions WHERE {event_work} ORDER BY id DESC LIMIT 1) - ?",
        PACE_SECONDS,
    )
    return float(count * DAY / max(last - first, 1))
