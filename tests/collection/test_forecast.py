"""The forecast, against hand counts and against simulated studies that are run to their end."""

from contextlib import suppress
from random import Random

import pytest

from tests.support.studies import (
    approve_all,
    configure,
    do,
    draft_unchanged,
    hand_in,
    make_study,
    ready_to_ground,
    take,
)
from useevents.collection.pay.forecast import forecast
from useevents.collection.pay.top_ups import grant_top_ups, plan_top_ups
from useevents.collection.store import ledger
from useevents.collection.workflow.items import targets_reached
from useevents.collection.workflow.refusal import Refusal
from useevents.collection.workflow.reviews import decide
from useevents.events import Grounding, Invalid


def priced_study(folder, events, **tables):
    rewards = {"narration": {"reward_cents": 31}, "grounding": {"reward_cents": 50}}
    study = make_study(folder, events, budget={"cap_cents": 10**7}, **rewards, **tables)
    study.execute("PRAGMA synchronous = OFF")
    return study


@pytest.fixture
def study(tmp_path):
    with priced_study(tmp_path / "study", 20) as study:
        yield study


def pilot(study, events):
    narrations = ready_to_ground(study, events)
    decide(study, [do(study, "grounder", "grounding") for _ in range(events)], "approved")
    return narrations


def test_narrations_taken_back_after_grounding_are_one_loss_not_two(study):
    decide(study, pilot(study, 20)[:10], "set_aside")
    configure(study, targets__normal=110)
    expected = forecast(study)
    assert expected.items_left == {"narration": 200, "grounding": 200}
    assert (expected.spent_cents, expected.cents_left) == (1620, 16_200)
    assert expected.fewest_cents_left < 16_200 < expected.most_cents_left


def test_rejected_work_takes_time_and_no_money(study):
    decide(study, [do(study, "spammer", "narration") for _ in range(8)], "rejected", "Spam.")
    pilot(study, 10)
    configure(study, targets__normal=110)
    expected = forecast(study)
    assert (expected.items_left, expected.cents_left) == ({"narration": 180, "grounding": 100}, 8100)


def test_the_forecast_allows_for_the_pilots_losses_and_pace(study):
    assert forecast(study) is None
    ready_to_ground(study, 2)
    decide(study, [do(study, "narrator", "narration") for _ in range(2)], "set_aside")
    do(study, "grounder", "grounding")
    do(study, "grounder", "grounding", Invalid(reason="It makes no sense."))
    approve_all(study)
    study.execute("UPDATE submissions SET seconds = 0, submitted_at = 86400 * (id = 1)")
    take(study, "narrator", "narration")
    configure(study, targets__normal=11, budget__cap_cents=2000)
    expected = forecast(study)
    # One event took four narrations and two groundings, in a day.
    assert expected.items_left == {"narration": 40, "grounding": 20}
    assert (expected.spent_cents, expected.cents_left, expected.days_left) == (224, 2240, 10)
    assert expected.over_budget_cents == 464


def test_a_pilots_top_ups_and_checks_are_not_carried_into_a_better_paid_run(study):
    configure(study, quality__planted_share=0.05)
    ready_to_ground(study, 6)
    # Someone who mends no planted error meets one at least every fourth item.
    with suppress(Refusal):
        while True:
            claim = take(study, "newcomer", "grounding")
            hand_in(study, claim, Grounding.model_validate(claim.payload["draft"]))
    assert study.value("SELECT count(*) FROM planted") > 0
    approve_all(study)
    study.execute("UPDATE submissions SET seconds = 300")
    grant_top_ups(study, plan_top_ups(study, 1200))
    configure(study, targets__normal=101)
    assert forecast(study).top_up_cents == 95 * 69 + 100 * 50
    configure(study, narration__reward_cents=110, grounding__reward_cents=300)
    expected = forecast(study)
    assert (expected.cents_left, expected.top_up_cents) == (95 * 110 + 100 * 300, 0)


def run_to_target(study, rng, losses):
    """Scripted workers, whose work is refused, found invalid or taken back at the given rates."""

    def review(submission, loss):
        lost = rng.choice(["set_aside", "rejected"]) if rng.random() < loss else None
        decide(study, [submission], lost or "approved", "By chance.")
        return not lost

    early, regrounded, late = losses
    while not targets_reached(study):
        with study.transaction():
            if not review(narration := do(study, f"n{rng.randrange(9)}", "narration"), early):
                continue
            draft_unchanged(study)
            tries = 0
            while not review(do(study, f"g{tries}", "grounding"), regrounded):
                tries += 1
            review(narration, late)


def simulate(folder, seed, pilot_events, more_events):
    """The forecast after a pilot, and what the rest then cost."""
    rng = Random(seed)
    losses = [rng.uniform(0, most) for most in (0.4, 0.3, 0.2)]
    with priced_study(folder, pilot_events) as study:
        configure(study, grounding__max_per_worker=10**6)
        run_to_target(study, rng, losses)
        configure(study, targets__normal=pilot_events + more_events)
        expected = forecast(study)
        run_to_target(study, rng, losses)
        return expected, ledger.committed_cents(study) - expected.spent_cents


def test_simulated_studies_cost_what_was_forecast(tmp_path):
    runs = [simulate(tmp_path / str(seed), seed, 20, 30) for seed in range(6)]
    assert sum(one.fewest_cents_left <= cost <= one.most_cents_left for one, cost in runs) >= 5
    assert all(one.most_cents_left < 2 * one.fewest_cents_left for one, _ in runs)
    assert sum(one.cents_left for one, _ in runs) == pytest.approx(sum(cost for _, cost in runs), rel=0.1)
