"""Hourly pay, top-ups and payout sheets."""

import csv
import json

import pytest

from tests.support.program import refusal, run
from tests.support.studies import approve_all, do, make_study, take
from useevents.collection.pay.hourly import hourly_pay
from useevents.collection.pay.sheets import new_payout, write_payout
from useevents.collection.pay.top_ups import grant_top_ups, plan_top_ups
from useevents.collection.store import ledger
from useevents.collection.store.payouts import payouts
from useevents.collection.workflow.reviews import decide, undo
from useevents.errors import UserError


@pytest.fixture
def study(tmp_path):
    rewards = {"narration": {"reward_cents": 110}, "grounding": {"reward_cents": 300}}
    with make_study(tmp_path / "study", 20, budget={"cap_cents": 10_000}, **rewards) as study:
        yield study


def narrate(study, name, minutes):
    submission_id = do(study, name, "narration")
    study.execute("UPDATE submissions SET seconds = ? WHERE id = ?", minutes * 60, submission_id)
    return submission_id


def amounts(path):
    with path.open(encoding="utf-8-sig") as file:
        return {row["name"]: row["amount"] for row in csv.DictReader(file)}


def test_hourly_pay_counts_rejected_time_but_not_work_in_hand(study):
    narrate(study, "quick", 3)
    narrate(study, "slow", 10)
    decide(study, [narrate(study, "slow", 10)], "rejected", "Copied.")
    take(study, "quick", "narration")
    rates = hourly_pay(study)
    assert [(worker.name, worker.cents_per_hour) for worker in rates.workers] == [
        ("slow", 330),
        ("quick", 2200),
    ]
    assert rates.stages["narration"].cents == 220


def test_a_top_up_reaches_the_rate_once_and_pays_for_no_rejected_work(study):
    narrate(study, "quick", 3)
    narrate(study, "slow", 10)
    approve_all(study)
    decide(study, [narrate(study, "slow", 30)], "rejected", "Copied.")
    narrate(study, "unreviewed", 30)
    plan = plan_top_ups(study, 1200)
    assert [(one.worker.name, one.cents) for one in plan.top_ups] == [("slow", 90)]
    assert plan_top_ups(study, 1200, most_cents=50).total_cents == 50
    grant_top_ups(study, plan)
    assert not plan_top_ups(study, 1200).top_ups
    with pytest.raises(UserError, match="meanwhile"):
        grant_top_ups(study, plan)
    with pytest.raises(UserError, match=r"Raise budget\.cap_cents"):
        grant_top_ups(study, plan_top_ups(study, 120_000))


def test_no_amount_is_on_two_sheets_whatever_is_undone(study, tmp_path):
    first = narrate(study, "=Ann", 1)
    narrate(study, "Bo", 1)
    decide(study, [first], "approved")
    write_payout(study, new_payout(study), tmp_path / "1.csv")
    undo(study)
    approve_all(study)
    write_payout(study, new_payout(study), tmp_path / "2.csv")
    assert (amounts(tmp_path / "1.csv"), amounts(tmp_path / "2.csv")) == ({"'=Ann": "1.10"}, {"Bo": "1.10"})
    with pytest.raises(UserError, match="owed anything new"):
        new_payout(study)
    with pytest.raises(UserError, match="already on a payout"):
        decide(study, [first], "rejected", "Too late.")
    assert len(payouts(study)) == 2


def test_paying_invited_workers_from_the_command_line(study, tmp_path):
    narrate(study, "Ann", 10)
    approve_all(study)
    assert (
        json.loads(run("pay", "hourly", study.folder, "--json").stdout)["worker"]["Ann"]["cents_per_hour"]
        == 660
    )
    assert "--yes" in refusal("pay", "bonus", study.folder, "--rate", "12", input="n\n")
    assert "like 12 or 12.50" in refusal("pay", "bonus", study.folder, "--rate", "1,200")
    run("pay", "bonus", study.folder, "--rate", "12,60", "--yes")
    (tmp_path / "file").touch()
    assert "--again 1" in refusal("pay", "sheet", study.folder, "-o", tmp_path / "file" / "sheet.csv")
    run("pay", "sheet", study.folder, "-o", tmp_path / "sheet.csv", "--again", 1)
    assert amounts(tmp_path / "sheet.csv") == {"Ann": "2.10"}
    assert "Name a new one" in refusal("pay", "sheet", study.folder, "-o", tmp_path / "sheet.csv")
    assert "pay confirm" in run("pay", study.folder).stdout
    run("pay", "confirm", study.folder, 1)
    assert +ledger.totals_by_state(study) == {("reward", "paid"): 110, ("bonus", "paid"): 100}
