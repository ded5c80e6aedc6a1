"""Reviews, bonuses and reconciliation: everyone is paid for their work, once."""

import asyncio
import random
import sqlite3
from collections import Counter
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import prolific
from tests.support.prolific import REWARD, completion_code, rehearsal
from tests.support.studies import approve_all, configure, draft_unchanged, hand_in
from useevents.collection.pay.hourly import hourly_pay
from useevents.collection.pay.sheets import new_payout
from useevents.collection.pay.top_ups import grant_top_ups, plan_top_ups
from useevents.collection.prolific.bonuses import resolve_bonus
from useevents.collection.prolific.fake.platform import Payment, new_id
from useevents.collection.prolific.fake.server import Fault
from useevents.collection.prolific.publishing import set_wish
from useevents.collection.prolific.reviews import approve_sitting, reject_sitting, settle_return
from useevents.collection.store import ledger
from useevents.collection.store.claims import Claim
from useevents.collection.store.sitting_payments import unpaid_bonuses
from useevents.collection.workflow.claims import Visit
from useevents.collection.workflow.items import targets_reached
from useevents.collection.workflow.refusal import Refusal
from useevents.collection.workflow.reviews import decide, undo
from useevents.errors import UserError

on = prolific.on


def paid_cents(study):
    return study.value("SELECT total(cents) FROM ledger WHERE state = 'paid'")


def test_a_sitting_is_approved_once_all_its_items_are_reviewed(on):
    on.publish()
    submission, work = on.complete()
    decide(on.study, work[:2], "set_aside")
    on.sync()
    assert submission.status == "AWAITING REVIEW"
    decide(on.study, work[2:], "set_aside")
    on.sync(), on.sync()
    assert on.fake.paid() == {submission.participant: REWARD}
    assert paid_cents(on.study) == on.fake.spent_cents() == 400
    with pytest.raises(UserError, match="Set it aside instead"):
        decide(on.study, work[:1], "rejected", "Too late.")
    decide(on.study, work, "approved")


def test_prolific_hears_nothing_while_a_review_can_be_undone(on):
    configure(on.study, prolific__undo_minutes=60)
    on.publish()
    submission, work = on.complete()
    decide(on.study, work, "rejected", "The wrong button.")
    on.sync()
    undo(on.study)
    assert submission.status == "AWAITING REVIEW"


def test_only_a_sitting_with_every_item_rejected_is_rejected(on):
    on.publish(places=3)
    (bad, bad_work), (mixed, mixed_work) = on.complete(), on.complete()
    decide(on.study, bad_work + mixed_work[:2], "rejected", "Gibberish.")
    approve_all(on.study)
    on.sync()
    assert (bad.status, mixed.status) == ("REJECTED", "APPROVED")
    assert "Gibberish." in bad.rejection["message"]
    with pytest.raises(UserError, match="approve it on Prolific's site"):
        decide(on.study, bad_work, "approved")
    bad.status = "AWAITING REVIEW"
    on.sync()
    assert bad.status == "AWAITING REVIEW"
    decide(on.study, bad_work, "approved")
    on.sync()
    assert on.fake.paid()[bad.participant] == REWARD


def test_someone_who_leaves_is_paid_for_their_items_in_whole_currency(on):
    configure(on.study, narration__reward_cents=105)
    on.publish()
    submission, work = on.leave(2)
    on.sync()
    assert ("bonus_waits", submission.id) in on.findings()
    decide(on.study, work[:1], "rejected", "Copied.")
    approve_all(on.study)
    on.sync(), on.sync()
    assert on.fake.paid() == {submission.participant: 105}
    assert paid_cents(on.study) == on.fake.spent_cents()
    with pytest.raises(UserError, match="No invited worker"):
        new_payout(on.study)


@pytest.mark.parametrize("failure", [429, 500, "timeout"])
def test_a_bonus_whose_reply_was_lost_is_not_sent_again(on, failure):
    on.publish()
    submission, _ = on.leave(2)
    approve_all(on.study)
    if failure == "timeout":
        configure(on.study, prolific__timeout_seconds=1)
    on.fake.api.bonus_delay_seconds = 3600
    on.fake.faults.append(Fault("pay_bonus", failure))
    assert on.sync()
    on.sync()
    assert {kind for kind, _ in on.findings()} == {"unknown_outcome"}
    on.fake.payments[:] = [Payment(p.kind, p.participant, p.submission, p.cents) for p in on.fake.payments]
    on.sync()
    assert not on.findings()
    assert on.fake.paid() == {submission.participant: 200}
    assert paid_cents(on.study) == on.fake.spent_cents()


def test_a_bonus_that_never_arrived_waits_for_the_researchers_word(on):
    on.publish()
    submission, _ = on.leave(1)
    approve_all(on.study)
    on.fake.faults.append(Fault("pay_bonus", 500, after_effect=False))
    on.sync(), on.sync()
    assert not on.fake.payments
    [bonus] = unpaid_bonuses(on.study)
    asyncio.run(resolve_bonus(on.study, bonus.key, paid=False))
    on.sync()
    assert on.fake.paid() == {submission.participant: 100}
    with pytest.raises(UserError, match="in doubt"):
        asyncio.run(resolve_bonus(on.study, bonus.key, paid=False))


def test_a_refused_bonus_stays_owed(on):
    on.publish()
    submission, _ = on.leave(1)
    approve_all(on.study)
    on.fake.funds_cents = 0
    assert "too little money" in on.sync()[0]
    on.fake.funds_cents = 10_000
    on.sync()
    assert on.fake.paid() == {submission.participant: 100}


def test_a_bonus_that_prolific_misreads_is_not_paid(on):
    on.publish()
    on.leave(1)
    approve_all(on.study)
    set_up = on.fake.api.set_up_bonus
    on.fake.api.set_up_bonus = lambda call: set_up(call) | {"amount": 10_000, "total_amount": 13_334}
    assert "so it was not paid" in on.sync()[0]
    assert not on.fake.payments


def test_a_study_whose_file_was_rolled_back_pays_nothing_again(on):
    on.publish()
    on.complete(), on.leave(2)
    approve_all(on.study)
    with closing(sqlite3.connect(":memory:")) as backup:
        on.study.connection.backup(backup)
        on.sync()
        backup.backup(on.study.connection)
    on.sync(), on.sync()
    [(_, key)] = [finding for finding in on.findings() if finding[0] == "unknown_outcome"]
    asyncio.run(resolve_bonus(on.study, key, paid=True))
    on.sync()
    assert sorted(payment.cents for payment in on.fake.payments) == [200, 300]
    assert paid_cents(on.study) == on.fake.spent_cents()


@pytest.mark.parametrize("reply_is_lost", [False, True])
def test_an_equal_bonus_made_by_hand_is_not_taken_for_ours(on, reply_is_lost):
    on.publish()
    submission, _ = on.leave(1)
    on.fake.payments.append(Payment("bonus", submission.participant, submission.id, 100))
    approve_all(on.study)
    on.sync(), on.sync()
    [bonus] = unpaid_bonuses(on.study)
    assert ("unknown_outcome", bonus.key) in on.findings()
    if reply_is_lost:
        on.fake.faults.append(Fault("pay_bonus", 500, after_effect=False))
        asyncio.run(resolve_bonus(on.study, bonus.key, paid=False))
        on.sync(), on.sync()
    assert on.fake.paid() == {submission.participant: 100}
    asyncio.run(resolve_bonus(on.study, bonus.key, paid=False))
    on.sync(), on.sync()
    assert on.fake.paid() == {submission.participant: 200}
    assert not unpaid_bonuses(on.study)


def test_a_late_code_after_a_time_out_is_not_paid_both_ways(on):
    on.publish()
    (paid, _, _), (unpaid, _, _) = on.sit(2), on.sit(2)
    approve_all(on.study)
    on.fake.time_out(paid)
    on.sync()
    on.fake.time_out(unpaid)
    on.fake.faults += [Fault("set_up_bonus", 500, after_effect=False)] * 5
    on.sync()
    on.fake.finish(paid), on.fake.finish(unpaid)
    on.sync()
    approve_sitting(on.study, unpaid.id)
    on.sync()
    assert on.fake.paid() == {paid.participant: 200, unpaid.participant: REWARD}
    assert ("paid_by_item", paid.id) in on.findings()
    with pytest.raises(UserError, match="paid as a bonus"):
        approve_sitting(on.study, paid.id)


def test_a_submission_without_its_data_is_listed_and_not_approved(on):
    """Mephisto 442: the platform said done, and the data was missing."""
    on.publish()
    empty, (short, _, _) = on.fake.start(new_id()), on.sit(1)
    on.fake.finish(empty, on.listing.completion_code), on.fake.finish(short, on.listing.completion_code)
    approve_all(on.study)
    on.sync()
    assert on.findings() == {("missing_work", empty.id), ("missing_work", short.id)}
    assert not on.fake.payments
    assert on.fake.open_to(new_id())
    assert not on.fake.open_to(empty.participant)
    with pytest.raises(UserError, match="holds work"):
        reject_sitting(on.study, short.id, "No data.")
    reject_sitting(on.study, empty.id, "No data.")
    approve_sitting(on.study, short.id)
    on.sync()
    assert (empty.rejection["rejection_category"], short.status) == ("NO_DATA", "APPROVED")


def test_what_happened_on_prolifics_site_is_listed(on):
    configure(on.study, targets__normal=9)
    on.publish()
    (rejected, _), (lost, _), (waiting, _) = on.complete(), on.complete(), on.complete()
    rejected.status = "REJECTED"
    on.remote.submissions.remove(on.fake.submissions.pop(lost.id))
    on.fake.payments.append(Payment("bonus", waiting.participant, waiting.id, 5000))
    on.fake.let_days_pass(15)
    on.sync(serving=False)
    assert on.findings() == {
        ("unpaid_work", rejected.id),
        ("not_on_prolific", lost.id),
        ("nears_approval", waiting.id),
        ("charged_more", "narration"),
    }
    on.fake.let_days_pass(7)
    on.sync()
    assert paid_cents(on.study) == 400


@pytest.mark.parametrize("people", [40, 45])
def test_every_page_of_submissions_is_read(on, people):
    """Dallinger 9601: its sync stopped at 20 submissions."""
    configure(on.study, targets__normal=3 * people)
    on.fake.api.largest_page = 20
    on.publish()
    for _ in range(people):
        on.fake.finish(on.fake.start(new_id()))
    on.sync()
    assert Counter(kind for kind, _ in on.findings()) == {"missing_work": people}


def test_a_top_up_goes_through_prolific_once_with_its_fee(on):
    on.publish()
    submission, _ = on.complete()
    approve_all(on.study)
    on.study.execute("UPDATE submissions SET seconds = 500")
    on.study.execute("UPDATE sittings SET arrived_at = (SELECT min(started_at) - 300 FROM claims)")
    assert hourly_pay(on.study).overall.cents_per_hour == 600
    grant_top_ups(on.study, plan_top_ups(on.study, 1200))
    on.sync(), on.sync()
    assert on.fake.paid() == {submission.participant: 600}
    assert not plan_top_ups(on.study, 1200).top_ups
    assert paid_cents(on.study) == on.fake.spent_cents()


def test_both_stages_reach_the_target_through_dropouts_and_faults(on, monkeypatch):
    monkeypatch.setattr("useevents.collection.prolific.fake.server.FAILURES", (429, 500))
    configure(on.study, targets__normal=20, grounding__reward_cents=300, grounding__quiz=False)
    on.agree("narration", 20), on.agree("grounding", 20)
    on.fake.fault_share, draws, items = 0.15, random.Random(0), Counter()
    for _ in range(100):
        on.sync()
        if targets_reached(on.study):
            break
        while submission := on.fake.start(new_id()):
            step = visit = on.arrive(submission)
            while not isinstance(step, Refusal) and draws.random() > 0.15:
                if isinstance(step := on.take(visit), Claim):
                    hand_in(on.study, step)
                    items[submission.participant] += step.reward_cents
            if isinstance(step, Refusal) and step.link and completion_code(step.link[0]):
                on.fake.finish(submission)
                items[submission.participant] = submission.study.reward
            else:
                on.fake.time_out(submission)
                break
        approve_all(on.study)
        draft_unchanged(on.study)
    assert targets_reached(on.study)
    on.fake.fault_share = 0
    on.sync()
    for bonus in unpaid_bonuses(on.study):
        asyncio.run(resolve_bonus(on.study, bonus.key, paid=False))
    on.sync()
    assert on.fake.paid() == items
    assert {study.status for study in on.fake.studies.values()} == {"COMPLETED"}
    assert ledger.committed_cents(on.study) == on.fake.spent_cents() <= 1.1 * 20 * 400 * 4 / 3


STEP = st.one_of(
    st.tuples(st.sampled_from(["finish", "give_back", "time_out"]), st.integers(0, 3)),
    st.tuples(st.sampled_from(["before_effect", "after_effect"]), st.integers(1, 14)),
    st.tuples(st.sampled_from(["pay_bonus", "transition_submission", "change_study"]), st.integers(0, 1)),
    st.tuples(st.just("review"), st.just(0)),
)


@settings(max_examples=15)
@given(steps=st.lists(STEP, min_size=10, max_size=25), cap=st.integers(400, 4000))
def test_whatever_happens_each_item_is_paid_once_within_the_budget(tmp_path_factory, steps, cap):
    folder = tmp_path_factory.mktemp("money") / "study"
    with (
        pytest.MonkeyPatch.context() as patch,
        rehearsal(folder, patch, 60, cap, {"places_at_once": 2}) as on,
    ):
        on.publish()
        earned = Counter()
        for step, number in steps:
            if step == "review":
                approve_all(on.study)
            elif step.endswith("_effect"):
                on.sync_and_crash(number, step)
            elif not hasattr(on.fake, step):
                on.fake.faults.append(Fault(step, 500, after_effect=bool(number)))
                on.sync()
            elif submission := on.fake.start(new_id()):
                visit, done = on.arrive(submission), 0
                while isinstance(visit, Visit) and done < (3 if step == "finish" else number):
                    claim = on.take(visit)
                    assert isinstance(claim, Claim)
                    hand_in(on.study, claim)
                    done += 1
                earned[submission.participant] += 100 * done
                getattr(on.fake, step if done else "give_back")(submission)
        on.fake.faults.clear()
        approve_all(on.study)
        set_wish(on.study, [], "stopped")
        assert on.sync() == []
        for held in (subject for kind, subject in on.findings() if kind == "returned_finished"):
            settle_return(on.study, held, withdrawn=False)
        for bonus in unpaid_bonuses(on.study):
            asyncio.run(resolve_bonus(on.study, bonus.key, paid=False))
        assert on.sync() == []
        assert on.fake.paid() == +earned
        assert ledger.committed_cents(on.study) == paid_cents(on.study) == on.fake.spent_cents() <= cap
