"""Ordinary commands, in any order, pay the right amount."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.commands import command, refused
from tests.support.releases import unpack_release
from tests.support.studies import approve_all, configure, do, hand_in, make_study, take
from useevents.collection.pay.sheets import confirm_payout, new_payout, write_payout
from useevents.collection.pay.top_ups import grant_top_ups, plan_top_ups
from useevents.collection.store import ledger
from useevents.collection.store.decisions import decision_in_force
from useevents.collection.study.settings_file import edit_settings, read_settings
from useevents.collection.workflow.claims import release_overdue_claims
from useevents.collection.workflow.refusal import Refusal
from useevents.collection.workflow.reviews import decide, undo
from useevents.collection.workflow.withdrawal import erase, withdraw
from useevents.collection.workflow.workers import find_worker
from useevents.errors import UserError


@pytest.fixture
def study(tmp_path):
    with make_study(
        tmp_path / "study", 30, budget={"cap_cents": 10_000}, narration={"reward_cents": 110}
    ) as study:
        study.execute("PRAGMA synchronous = OFF")
        yield study


def narrate(study, name, minutes=1):
    submission_id = do(study, name, "narration")
    study.execute("UPDATE submissions SET seconds = ? WHERE id = ?", minutes * 60, submission_id)
    return submission_id


def verdicts(study):
    return study.column("SELECT verdict FROM submissions ORDER BY id")


def bonuses(study):
    return ledger.totals(study)["bonus"]


def top_up(study, cents_per_hour=1200):
    grant_top_ups(study, plan_top_ups(study, cents_per_hour))


def let_expire(study, name):
    claim = take(study, name, "narration")
    study.execute("UPDATE claims SET expires_at = started_at")
    release_overdue_claims(study)
    return claim


def is_too_late(study, claim):
    with pytest.raises(Refusal) as raised:
        hand_in(study, claim)
    return raised.value.cause == "too_late"


def test_taking_back_a_workers_work_leaves_rejections_unpaid(study):
    work = [narrate(study, "cy") for _ in range(4)]
    decide(study, work[:1], "approved")
    decide(study, work[1:], "rejected", "Copied.")
    said = command("review", "set-aside", study.folder, "--worker", "cy", "--reviewed").stderr
    assert "no. 2, 3, 4. It stays rejected" in said
    assert verdicts(study) == ["set_aside", "rejected", "rejected", "rejected"]
    assert new_payout(study).cents == 110
    assert "Pay rises by 1.10 USD" in command("review", "set-aside", study.folder, 2).stderr


def test_work_on_a_sheet_is_listed_and_the_rest_is_rejected(study):
    decide(study, [narrate(study, "cy")], "approved")
    new_payout(study)
    narrate(study, "cy")
    said = command(
        "review", "reject", study.folder, "--worker", "cy", "--reviewed", "--reason", "Spam"
    ).stderr
    assert "no. 1. Work that is already on a payout" in said
    assert (verdicts(study), ledger.committed_cents(study)) == (["approved", "rejected"], 110)


def test_an_undo_does_what_the_budget_allows_and_is_not_stuck_on_the_rest(study):
    work = [narrate(study, "cy") for _ in range(3)]
    decide(study, work[:1], "approved")
    decide(study, work[1:], "rejected", "Copied.")
    configure(study, budget__cap_cents=220)
    assert list(undo(study).left) == work[2:]
    assert verdicts(study) == ["approved", "pending", "rejected"]
    assert decision_in_force(study, work[2]).reason == "Copied."
    assert undo(study).changed == work[:1]


def test_an_unsent_top_up_follows_the_reviews_of_its_work(study):
    slow, slower, _ = (narrate(study, "ann", minutes) for minutes in (10, 20, 1))
    approve_all(study)
    top_up(study, 900), top_up(study, 1200)
    assert bonuses(study) == 620 - 330
    decide(study, [slower], "rejected", "Copied.")
    assert bonuses(study) == 220 - 220
    undo(study)
    decide(study, [slow], "rejected", "Copied.")
    assert bonuses(study) == 420 - 220
    assert new_payout(study).cents == 420
    undo(study)
    top_up(study)
    assert ledger.committed_cents(study) == 620


def test_an_unsent_bonus_can_be_cancelled_and_stays_so(study):
    work = [narrate(study, name, 10) for name in ("ann", "bo")]
    approve_all(study)
    top_up(study)
    assert "--yes" in refused("pay", "cancel", study.folder)
    command("pay", "cancel", study.folder, "--worker", "ann", "--yes")
    decide(study, work, "set_aside")
    assert new_payout(study).cents == 220 + 90
    assert "no such unsent bonus" in refused("pay", "cancel", study.folder, "--yes")


def test_the_withdrawn_are_topped_up_and_the_erased_are_owed_nothing(study, tmp_path):
    decide(study, [narrate(study, "gone", 10)], "approved")
    rejected = narrate(study, "gone")
    decide(study, [rejected], "rejected", "Copied.")
    confirm_payout(study, new_payout(study).id)
    erase(study, find_worker(study, "gone"))
    narrate(study, "left", 10)
    withdraw(study, find_worker(study, "left"))
    plan = plan_top_ups(study, 1200)
    assert ([(one.worker.name, one.cents) for one in plan.top_ups], plan.erased) == ([("left", 90)], 1)
    with pytest.raises(UserError, match="erased"):
        decide(study, [rejected], "approved")


def test_no_sheet_ties_a_name_to_a_pseudonym(study, tmp_path):
    decide(study, [narrate(study, "Ann Lee")], "approved")
    worker, payout = find_worker(study, "Ann Lee"), new_payout(study)
    write_payout(study, payout, tmp_path / "first.csv")
    confirm_payout(study, payout.id)
    erase(study, worker)
    write_payout(study, payout, tmp_path / "again.csv")
    first, again = ((tmp_path / name).read_text("utf-8-sig") for name in ("first.csv", "again.csv"))
    assert worker.pseudonym[2:] not in first + again
    assert again == first.replace("Ann Lee", "(erased)") != first


def test_the_currency_is_fixed_by_the_first_amount(study):
    command("configure", study.folder, "budget.currency=EUR")
    study.reload_settings()
    narrate(study, "ann")
    assert "recorded money in EUR" in refused("configure", study.folder, "budget.currency=GBP")
    study.settings_path.write_text(study.settings_path.read_text().replace('"EUR"', '"GBP"'))
    assert "recorded money in EUR" in refused("pay", "report", study.folder)
    with pytest.raises(UserError, match="recorded money in EUR"):
        study.reload_settings()
    command("configure", study.folder, "budget.currency=EUR")
    assert "1.10 EUR" in command("pay", "report", study.folder).stdout


def test_a_released_study_keeps_its_currency(tmp_path):
    folder = unpack_release(tmp_path) / "study"
    assert "cannot be relabelled" in refused("configure", folder, "budget.currency=CHF")


def test_changes_of_settings_at_one_moment_all_hold(study):
    changes = {"budget.cap_cents": 500, "targets.boring": 7, "targets.failed": 8, "seed": 9}
    with ThreadPoolExecutor(len(changes)) as pool:
        list(pool.map(lambda key: edit_settings(study.settings_path, {key: changes[key]}), changes))
    now = read_settings(study.settings_path)
    assert (now.budget.cap_cents, now.targets.boring, now.targets.failed, now.seed) == (500, 7, 8, 9)


def test_only_a_workers_latest_expired_item_is_taken_and_its_money_is_kept(study):
    claims = [let_expire(study, "ann") for _ in range(12)]
    assert ledger.committed_cents(study) == ledger.unworked_cents(study) == 110
    configure(study, budget__cap_cents=110)
    with pytest.raises(Refusal):
        take(study, "bo", "narration")
    assert all(is_too_late(study, claim) for claim in claims[:-1])
    hand_in(study, claims[-1])
    assert (ledger.committed_cents(study), ledger.unworked_cents(study)) == (110, 0)


def test_late_work_ends_with_its_stage_or_its_hours(study):
    closed = let_expire(study, "ann")
    configure(study, narration__access="closed")
    assert is_too_late(study, closed)
    release_overdue_claims(study)
    configure(study, narration__access="open", narration__late_hours=0)
    assert is_too_late(study, closed)
    assert is_too_late(study, let_expire(study, "bo"))
    assert ledger.committed_cents(study) == 0


def test_an_item_given_up_for_late_work_can_itself_come_late(study):
    late, since = let_expire(study, "ann"), take(study, "ann", "narration")
    hand_in(study, late), hand_in(study, since)
    assert ledger.committed_cents(study) == 220
