"""Publishing, places, groups and arrivals."""

import asyncio

import pytest

from tests.support import prolific
from tests.support.prolific import PLACE, completion_code
from tests.support.studies import approve_all, configure, do, draft_unchanged, hand_in, ready_to_ground
from useevents.collection.prolific import publishing
from useevents.collection.prolific.client import Member
from useevents.collection.prolific.fake.platform import new_id
from useevents.collection.prolific.fake.server import Fault
from useevents.collection.prolific.listings import require_one_service
from useevents.collection.prolific.places import NO_MONEY, NO_PLACES
from useevents.collection.store import ledger
from useevents.collection.store.claims import claim_by_id
from useevents.collection.workflow.allowlist import set_standing
from useevents.collection.workflow.budget import spare_cents
from useevents.collection.workflow.quizzes import record_quiz_try
from useevents.collection.workflow.refusal import Refusal
from useevents.collection.workflow.reviews import decide
from useevents.collection.workflow.withdrawal import erase, withdraw
from useevents.collection.workflow.workers import ensure_worker, find_worker
from useevents.errors import UserError

on = prolific.on


def test_places_match_the_work_and_their_money_is_reserved(on):
    remote = on.publish(places=10)
    assert (remote.status, remote.places, remote.reward) == ("ACTIVE", 2, 300)
    assert ledger.committed_cents(on.study) == 2 * PLACE
    on.sit(1)
    on.sync()
    assert remote.places == 2
    configure(on.study, targets__normal=13)
    on.sync()
    assert remote.places == 4
    assert ledger.committed_cents(on.study) == 4 * PLACE


def test_a_stage_with_no_work_is_published_when_work_comes(on):
    configure(on.study, grounding__reward_cents=300)
    assert on.publish("grounding") is None
    ready_to_ground(on.study, 3)
    on.sync()
    assert (on.remote.status, on.remote.places) == ("ACTIVE", 1)


def test_the_default_ceiling_follows_each_stages_own_work(on):
    configure(on.study, targets__normal=120, grounding__reward_cents=100, evaluation__reward_cents=100)
    configure(on.study, evaluation__models=["a"], evaluation__tasks="tasks", evaluation__interactions=12)
    for stage in ("grounding", "evaluation"):
        on.agree(stage)
    assert on.study.pairs("SELECT stage, most_places FROM listings") == {"grounding": 50, "evaluation": 5}


def test_no_more_places_open_than_were_agreed_to(on):
    remote = on.publish(places=1)
    on.complete()
    on.sync()
    assert (remote.places, on.listing.hold) == (1, NO_PLACES)
    publishing.agree_to_more_places(on.study, "narration", 5)
    on.sync()
    assert remote.places == 2


def test_the_budget_keeps_room_to_ground_what_is_narrated(on):
    # A sitting's narrations cost 4.00 with fees, and grounding them 12.00.
    configure(on.study, targets__normal=30, grounding__reward_cents=300, budget__cap_cents=3 * 1600 - 1)
    narration = on.publish()
    assert narration.places == 2
    on.complete(), on.complete()
    approve_all(on.study)
    draft_unchanged(on.study)
    assert on.publish("grounding").places == 2
    on.sync()
    assert narration.places == 2
    configure(on.study, budget__cap_cents=3 * 1600)
    on.sync()
    assert narration.places == 3


def test_a_place_that_reopens_past_the_budget_is_paused_and_gets_no_work(on):
    configure(on.study, budget__cap_cents=PLACE)
    remote = on.publish()
    on.leave(2)
    latecomer = on.fake.start(new_id())
    assert on.arrive(latecomer).cause == "confirming"
    on.sync()
    assert on.arrive(latecomer).cause == "out_of_budget"
    on.fake.give_back(latecomer)
    on.sync()
    assert (remote.status, on.listing.hold) == ("PAUSED", NO_MONEY)
    assert spare_cents(on.study) >= 0
    configure(on.study, budget__cap_cents=2 * PLACE)
    on.sync()
    assert remote.status == "ACTIVE"


@pytest.mark.parametrize(
    "change",
    [
        {"targets__normal": 0, "targets__boring": 1},
        {"narration__reward_cents": 150},
        {"narration__access": "allowlist"},
        {"narration__access": "closed"},
    ],
)
def test_recruiting_pauses_while_the_offer_no_longer_holds(on, change):
    remote, before = on.publish(), on.study.settings
    configure(on.study, **change)
    if "targets__boring" in change:
        do(on.study, "an invited worker", "narration")
    on.sync()
    assert remote.status == "PAUSED"
    on.study.settings = before
    on.sync()
    assert remote.status == "ACTIVE"


def test_only_a_running_server_lets_people_in(on):
    on.agree()
    on.sync(serving=False)
    assert not on.fake.studies


def test_stopping_frees_unused_places_and_lets_people_finish(on):
    remote = on.publish()
    submission, visit, _ = on.sit(2)
    publishing.set_wish(on.study, [], "stopped")
    on.sync(serving=False)
    assert remote.state == "STOPPED"
    assert ledger.committed_cents(on.study) == PLACE
    hand_in(on.study, on.take(visit))
    on.fake.finish(submission)
    approve_all(on.study)
    on.sync()
    assert submission.status == "APPROVED"
    assert on.publish() is not remote


@pytest.mark.parametrize("state", ["PAUSED", "STOPPED"])
def test_a_pause_or_stop_made_on_prolifics_site_is_respected(on, state):
    remote = on.publish(places=10)
    remote.state = state
    configure(on.study, targets__normal=30)
    on.sync(), on.sync()
    assert (remote.state, remote.places) == (state, 2)
    assert "on Prolific's site" in on.listing.hold


@pytest.mark.parametrize("operation", ["create_group", "create_study", "change_study", "transition_study"])
@pytest.mark.parametrize("after_effect", [True, False])
def test_a_failed_call_publishes_nothing_twice(on, operation, after_effect):
    on.agree()
    on.fake.faults.append(Fault(operation, 500, after_effect))
    on.sync()
    assert on.sync() == []
    assert not on.fake.faults
    assert [(study.status, study.places) for study in on.fake.studies.values()] == [("ACTIVE", 2)]
    assert len(on.fake.groups) == 1


def test_a_workspace_without_money_is_reported_until_it_has_some(on):
    on.fake.funds_cents = 100
    on.agree()
    assert "too little money" in on.sync()[0]
    assert ("sync_failed", "narration") in on.findings()
    on.fake.funds_cents = 10_000
    assert on.sync() == []
    assert on.remote.status == "ACTIVE"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"narration__reward_cents": 0}, "Set narration.reward_cents"),
        ({"narration__reward_cents": 13}, "reward_cents to 23 or more"),
        ({"budget__cap_cents": PLACE - 1}, "Raise budget.cap_cents"),
        ({"budget__currency": "GBP"}, "pays in USD"),
    ],
)
def test_a_study_that_cannot_pay_properly_is_not_published(on, change, message):
    configure(on.study, **change)
    with pytest.raises(UserError, match=message):
        on.agree()


def test_a_rehearsed_study_cannot_go_live(on):
    on.publish()
    settings = on.study.settings
    on.study.settings = settings.model_copy(update={"prolific": type(settings.prolific)()})
    with pytest.raises(UserError, match="published on a fake Prolific"):
        require_one_service(on.study)


@pytest.mark.parametrize(
    "url", ["https://example.org", "http://127.0.0.1:80@example.org", "http://api.prolific.com"]
)
def test_the_token_can_be_sent_nowhere_else(on, url):
    with pytest.raises(UserError, match=r"prolific\.api_url"):
        configure(on.study, prolific__api_url=url)


def test_groups_follow_the_allowlist_the_blocklist_and_the_quiz(on):
    allowed, later_blocked, failing, stranger = (new_id() for _ in range(4))
    workers = [ensure_worker(on.study, name) for name in (allowed, later_blocked, failing, "not on Prolific")]
    set_standing(on.study, workers, "allowed")
    configure(on.study, narration__access="allowlist", narration__quiz=True)
    on.publish()

    def admitted():
        return [one for one in (allowed, later_blocked, failing, stranger) if on.fake.open_to(one)]

    assert admitted() == [allowed, later_blocked, failing]
    assert "not on prolific" not in set().union(*on.fake.members.values())
    set_standing(on.study, [workers[1]], "blocked")
    for number in (1, 2):
        record_quiz_try(on.study, workers[2], "narration", number, [])
    on.sync()
    assert admitted() == [allowed]


def test_a_list_that_names_a_next_page_is_followed(on):
    def two_pages(call):
        following = None if call.query else "http://127.0.0.1/ignored/?page=2"
        return {
            "results": [{"participant_id": call.query.get("page", "1")}],
            "_links": {"next": {"href": following}},
        }

    on.fake.api.list_members, on.fake._contract = two_pages, None
    members = on.ask(lambda client: client.every(Member, "participant-groups/any/participants/"))
    assert [member.participant_id for member in members] == ["1", "2"]


def test_a_cap_on_each_person_can_change_after_publishing(on):
    configure(on.study, narration__max_per_worker=4)
    on.publish()
    submission, _ = on.complete()
    on.sync()
    assert not on.fake.open_to(submission.participant)
    configure(on.study, narration__max_per_worker=6)
    on.sync()
    assert on.fake.open_to(submission.participant)


def test_wrong_ids_on_arrival_consume_nothing(on):
    """Mephisto 1089: a unit was bound to a foreign study."""
    remote = on.publish()
    ours = on.fake.start(new_id())
    foreign = type(remote)(new_id(), remote.body | {"name": "another study"}, "ACTIVE")
    on.fake.studies[foreign.id] = foreign
    theirs = on.fake.start(new_id(), "another study")
    for ids in [
        (theirs.participant, foreign.id, theirs.id),
        (theirs.participant, remote.id, theirs.id),
        (ours.participant, foreign.id, ours.id),
        (new_id(), remote.id, ours.id),
        (ours.participant, remote.id, new_id()),
        (ours.participant, remote.id, "../users/me"),
        ("{{%PROLIFIC_PID%}}", "", ""),
    ]:
        with pytest.raises(Refusal) as refused:
            asyncio.run(on.recruiter.arrive(*ids))
        assert refused.value.cause == "not_confirmed"
    assert [on.study.value(f"SELECT count(*) FROM {t}") for t in ("claims", "sittings", "workers")] == [
        0,
        0,
        0,
    ]
    assert on.arrive(ours) == on.arrive(ours)
    with pytest.raises(Refusal):
        asyncio.run(on.recruiter.arrive(new_id(), remote.id, ours.id))


def test_an_arrival_waits_while_prolific_is_down(on):
    on.publish()
    submission = on.fake.start(new_id())
    on.fake.fault_share, on.fake.faults = 0, [Fault("get_submission", 500)] * 5
    assert on.arrive(submission).temporary
    assert on.arrive(submission).sitting_id


@pytest.mark.parametrize(("done", "paid_in_full"), [(0, False), (1, False), (2, True)])
def test_a_sitting_cut_short_pays_in_full_only_from_half_way(on, done, paid_in_full):
    on.publish()
    submission, visit, _ = on.sit(done)
    configure(on.study, narration__access="closed")
    farewell = on.take(visit)
    assert (farewell.cause, bool(completion_code(farewell.link[0]))) == ("closed", paid_in_full)
    (on.fake.finish if paid_in_full else on.fake.time_out)(submission)
    approve_all(on.study)
    on.sync()
    assert on.fake.paid()[submission.participant] == (300 if paid_in_full else 100 * done)


def test_someone_who_fails_the_quiz_gets_no_code_and_costs_nothing(on):
    configure(on.study, narration__quiz=True)
    on.publish()
    submission, visit, _ = on.sit(0)
    for number in (1, 2):
        record_quiz_try(on.study, visit.worker, "narration", number, [])
    farewell = on.take(visit)
    assert (farewell.cause, completion_code(farewell.link[0])) == ("failed_quiz", None)
    on.fake.time_out(submission)
    on.sync()
    assert (on.remote.vacant, ledger.committed_cents(on.study)) == (2, 2 * PLACE)


def test_the_item_of_someone_who_left_returns_to_the_queue(on):
    on.publish()
    submission, visit, _ = on.sit(1)
    claim = on.take(visit)
    on.fake.give_back(submission)
    on.sync()
    assert claim_by_id(on.study, claim.id).state == "expired"
    assert on.take(visit).cause == "sitting_over"
    with pytest.raises(Refusal):
        hand_in(on.study, claim)


def test_a_second_sitting_does_not_inherit_the_firsts_item(on):
    on.publish()
    first, visit, _ = on.sit(0)
    on.take(visit)
    on.fake.give_back(first)
    _, again, _ = on.sit(0, first.participant)
    assert on.take(again).sitting_id == again.sitting_id != visit.sitting_id


def test_an_erased_participant_is_not_written_back_by_a_sync(on):
    on.publish()
    submission, work = on.complete()
    worker = find_worker(on.study, submission.participant)
    with pytest.raises(UserError, match="owed"):
        erase(on.study, worker)
    decide(on.study, work, "approved")
    on.sync()
    withdraw(on.study, worker)
    erase(on.study, worker)
    on.fake.let_days_pass(1)
    on.sync()
    assert submission.participant not in "".join(on.study.connection.iterdump())
