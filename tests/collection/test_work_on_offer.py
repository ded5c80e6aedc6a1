"""Skipped items, and places on Prolific that are worth what they advertise."""

import random

import pytest

from tests.support import prolific
from tests.support.prolific import completion_code
from tests.support.studies import approve_all, configure, do, draft_unchanged, hand_in, ready_to_ground, take
from useevents.collection.prolific.fake.platform import new_id
from useevents.collection.prolific.places import NO_PLACES
from useevents.collection.store import ledger
from useevents.collection.workflow.hand_backs import MOST_SKIPS_IN_A_ROW, skip
from useevents.collection.workflow.items import targets_reached
from useevents.collection.workflow.refusal import Refusal
from useevents.collection.workflow.reviews import decide

on = prolific.on


def on_offer(on):
    """The reward of each place that a stranger could take."""
    assert on.sync() == on.sync() == []
    return [study.reward for study in on.fake.open_to(new_id()) for _ in range(study.vacant)]


def test_a_skipped_item_goes_to_others_and_never_back_to_the_skipper(study):
    ready_to_ground(study, 2)
    skipped = take(study, "ada", "grounding")
    skip(study, skipped, "")
    do(study, "ada", "grounding")
    with pytest.raises(Refusal, match="no_work_yet"):
        take(study, "ada", "grounding")
    assert take(study, "ben", "grounding").item_id == skipped.item_id


def test_skips_in_a_row_are_limited_and_a_second_press_is_not_one(study):
    for _ in range(MOST_SKIPS_IN_A_ROW):
        claim = take(study, "ada", "narration")
        skip(study, claim, ""), skip(study, claim, "")
    claim = take(study, "ada", "narration")
    with pytest.raises(Refusal, match="too_many_skips"):
        skip(study, claim, "")
    hand_in(study, claim)
    skip(study, take(study, "ada", "narration"), "")


def test_skipping_what_is_left_does_not_earn_the_whole_reward(on):
    configure(on.study, grounding__reward_cents=100, grounding__quiz=False)
    ready_to_ground(on.study, 3)
    on.publish("grounding")
    _, visit, _ = on.sit(2, stage="grounding")
    skip(on.study, on.take(visit), "")
    farewell = on.take(visit)
    assert completion_code(farewell.link[0]) is None
    assert "up to 2.00 USD" in farewell.message


def test_the_only_narrator_is_not_offered_grounding_until_others_have_written(on):
    configure(on.study, grounding__reward_cents=100)
    ready_to_ground(on.study, 3, narrator := new_id())
    on.publish("grounding")
    assert on.fake.open_to(new_id())
    assert not on.fake.open_to(narrator)
    ready_to_ground(on.study, 2, "someone else")
    on.sync()
    assert on.fake.open_to(narrator)


def test_the_last_few_items_get_a_shorter_sitting_at_the_same_pay_for_each(on):
    configure(on.study, targets__normal=5)
    on.publish(places=4)
    submission, visit, _ = on.sit(2)
    assert on_offer(on) == []
    hand_in(on.study, on.take(visit))
    on.fake.finish(submission)
    assert on_offer(on) == [200]
    assert (on.listing.items, on.listing.most_places) == (2, 3)
    last, _ = on.complete()
    approve_all(on.study)
    on.sync()
    assert on.fake.paid()[last.participant] == 200
    assert ledger.committed_cents(on.study) == on.fake.spent_cents()
    configure(on.study, targets__normal=30)
    assert on_offer(on) == [300, 300]


@pytest.mark.parametrize(("consent_words", "minutes"), [(870, (8, 6)), (1870, (13, 7))])
def test_a_shorter_sitting_counts_all_of_the_consent_if_its_pay_allows(on, consent_words, minutes):
    (on.study.folder / "consent.txt").write_text("word " * consent_words)
    on.publish(places=4)
    full = on.listing.minutes
    configure(on.study, targets__normal=1)
    assert on_offer(on) == [100]
    assert (full, on.listing.minutes) == minutes


def test_no_shorter_sitting_opens_past_the_places_agreed_to(on):
    configure(on.study, targets__normal=5)
    on.publish(places=1)
    on.complete()
    assert (on_offer(on), on.listing.hold) == ([], NO_PLACES)


def test_a_few_groundings_wait_while_narrations_are_on_their_way(on):
    configure(on.study, grounding__reward_cents=100)
    ready_to_ground(on.study, 2)
    do(on.study, "narrator", "narration")
    on.agree("grounding")
    assert on_offer(on) == []
    approve_all(on.study)
    draft_unchanged(on.study)
    assert on_offer(on) == [300]


def test_a_study_with_dropouts_and_refusals_reaches_its_target_with_every_place_worth_its_reward(on):
    configure(on.study, targets__normal=7, grounding__reward_cents=100, grounding__quiz=False)
    rng, stages = random.Random(1), ("narration", "grounding")
    for stage in stages:
        on.agree(stage, places=30)
    for _ in range(30):
        assert on.sync() == []
        for stage in stages:
            if submission := on.fake.start(new_id(), stage):
                visit, items = on.arrive(submission), submission.study.reward // 100
                leaves = rng.random() < 0.3
                for _ in range(items - leaves):
                    verdict = "set_aside" if rng.random() < 0.2 else "approved"
                    decide(on.study, [hand_in(on.study, on.take(visit))], verdict)
                (on.fake.give_back if leaves else on.fake.finish)(submission)
        draft_unchanged(on.study)
        if targets_reached(on.study):
            break
    assert targets_reached(on.study)
    assert on_offer(on) == []
    assert ledger.committed_cents(on.study) == on.fake.spent_cents()
