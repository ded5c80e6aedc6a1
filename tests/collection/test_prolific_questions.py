"""Sittings that neither side's usual steps settle: refused rejections, returns, time-outs and the erased."""

import pytest

from tests.support import prolific
from tests.support.commands import command
from tests.support.prolific import REWARD, completion_code
from tests.support.studies import approve_all, configure, hand_in
from useevents.collection.pay.top_ups import grant_top_ups, plan_top_ups
from useevents.collection.prolific import publishing
from useevents.collection.prolific.fake.platform import new_id
from useevents.collection.reports.review_sheet import review_sheet
from useevents.collection.store import ledger
from useevents.collection.store.bonuses import unsent_bonuses
from useevents.collection.study.folder import Study
from useevents.collection.workflow.bonuses import cancel_bonuses, grant_bonus
from useevents.collection.workflow.budget import spare_cents
from useevents.collection.workflow.reviews import decide
from useevents.collection.workflow.withdrawal import erase, withdraw
from useevents.collection.workflow.workers import find_worker

on = prolific.on


def states(on):
    return on.study.column("SELECT state FROM items ORDER BY id")


def books_agree(on):
    return on.study.value("SELECT total(cents) FROM ledger WHERE state = 'paid'") == on.fake.spent_cents()


@pytest.mark.parametrize(
    ("choice", "status", "paid"),
    [("approve", "APPROVED", REWARD), ("return", "RETURNED", 0), ("reject", "REJECTED", 0)],
)
def test_a_refused_rejection_is_sent_once_and_then_waits_for_a_choice(on, choice, status, paid):
    on.publish()
    submission, work = on.complete()
    decide(on.study, work, "rejected", "Gibberish.")
    on.fake.api.most_rejections, tries = 0, []
    on.fake.before_effect = lambda call: tries.append(call.operation)
    assert on.sync() == on.sync() == on.sync() == []
    assert tries.count("transition_submission") == 1
    assert on.findings() == {("rejection_refused", submission.id)}
    listed = command("prolific", "status", on.study.folder).stdout
    assert (
        f"400: This study has reached its limit of rejections.\n  useevents prolific decide {on.study.folder}"
        in listed
    )
    assert review_sheet(on.study, work[0]).is_in_sitting
    assert not on.fake.open_to(submission.participant)
    on.fake.api.most_rejections = None
    command("prolific", "decide", on.study.folder, submission.id, choice)
    if submission.return_requested:
        on.fake.give_back(submission)
    on.sync()
    assert (submission.status, on.fake.paid().total(), on.findings()) == (status, paid, set())
    assert books_agree(on)


@pytest.mark.parametrize(("answer", "state"), [("keep", "drafting"), ("withdraw", "dropped")])
def test_the_work_of_a_finished_sitting_that_is_returned_is_held_until_the_answer(on, answer, state):
    on.publish()
    submission, work = on.complete()
    decide(on.study, work[:2], "approved")
    on.fake.give_back(submission)
    on.sync()
    assert "may withdraw it" in review_sheet(on.study, work[2]).unused
    approve_all(on.study)
    on.sync()
    assert (states(on), on.fake.payments) == (["dropped"] * 3, [])
    assert on.findings() == {("returned_finished", submission.id)}
    command("prolific", "decide", on.study.folder, submission.id, answer)
    assert (states(on), on.fake.paid().total(), on.findings()) == ([state] * 3, REWARD, set())


@pytest.mark.parametrize("then", ["enters the code", "does not", "cannot be approved"])
def test_someone_who_timed_out_and_finishes_gets_the_code_and_the_whole_reward(on, then):
    on.publish()
    submission, visit, _ = on.sit(1)
    in_hand = on.take(visit)
    on.fake.time_out(submission)
    on.sync()
    hand_in(on.study, in_hand)
    approve_all(on.study)
    on.sync()
    hand_in(on.study, on.take(visit))
    assert completion_code(on.take(visit).link[0]) == on.listing.completion_code
    if then == "enters the code":
        on.fake.finish(submission)
    on.fake.api.approves_timed_out = then == "does not"
    approve_all(on.study)
    assert on.sync() == on.sync() == []
    assert submission.status == ("TIMED-OUT" if then == "cannot be approved" else "APPROVED")
    assert (on.fake.paid(), on.findings()) == ({submission.participant: REWARD}, set())
    assert books_agree(on)


def test_overtime_needs_room_in_the_budget_and_comes_to_an_end(on):
    on.publish()
    submission, visit, _ = on.sit(1)
    on.fake.time_out(submission)
    on.sync()
    committed = ledger.committed_cents(on.study)
    configure(on.study, budget__cap_cents=committed)
    assert "ran out of time" in on.take(visit).message
    configure(on.study, budget__cap_cents=committed + 400 - 134)
    hand_in(on.study, on.take(visit))
    assert spare_cents(on.study) == 0
    approve_all(on.study)
    on.study.execute("UPDATE sittings SET overtime_until = 1")
    on.sync()
    assert on.fake.paid() == {submission.participant: 200}


def test_a_top_up_waits_until_its_sitting_can_no_longer_be_rejected(on):
    configure(on.study, prolific__undo_minutes=60)
    on.publish()
    _, work = on.complete()
    on.study.execute("UPDATE submissions SET seconds = 600")
    assert not plan_top_ups(on.study, 1200).top_ups
    approve_all(on.study)
    grant_top_ups(on.study, plan_top_ups(on.study, 1200))
    on.sync()
    assert unsent_bonuses(on.study)
    decide(on.study, work, "rejected", "Copied.")
    configure(on.study, prolific__undo_minutes=0)
    on.sync()
    assert (on.fake.payments, unsent_bonuses(on.study)) == ([], [])


def test_a_bonus_that_is_cancelled_while_prolific_answers_is_not_paid(on):
    def cancel(call):
        if call.operation == "set_up_bonus":
            with Study(on.study.folder) as elsewhere:
                cancel_bonuses(elsewhere, [key])

    on.publish()
    submission, _ = on.leave(1)
    key = grant_bonus(on.study, find_worker(on.study, submission.participant).id, 50)
    on.fake.after_effect = cancel
    on.sync()
    assert (on.count("set_up_bonus"), on.fake.payments) == (1, [])


@pytest.mark.parametrize("order", ["sync first", "erase first", "shut out last"])
def test_an_erased_participant_who_was_shut_out_stays_out(on, order):
    on.publish()
    person = on.complete()[0].participant
    approve_all(on.study)
    on.sync()
    worker = find_worker(on.study, person)
    if order != "shut out last":
        withdraw(on.study, worker)
    if order == "sync first":
        on.sync()
    erase(on.study, find_worker(on.study, person))
    if order == "shut out last":
        withdraw(on.study, find_worker(on.study, worker.pseudonym))
    on.sync(), on.sync()
    assert on.fake.open_to(new_id())
    assert not on.fake.open_to(person)
    for members in on.fake.members.values():
        members.clear()
    assert on.arrive(on.fake.start(person)).cause == "blocked"
    assert on.study.column("SELECT name FROM workers") == [worker.pseudonym]


def test_the_advertised_time_counts_consent_and_the_quiz(on):
    def minutes():
        return on.ask(lambda client: publishing.quote(on.study, client, "narration", 2)).minutes

    without_quiz = minutes()
    configure(on.study, narration__quiz=True)
    with_quiz = minutes()
    (on.study.folder / "consent.txt").write_text("word " * 2000)
    assert 3 * 2 < without_quiz < with_quiz < 16 < minutes()
