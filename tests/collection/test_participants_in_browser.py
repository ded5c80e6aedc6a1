"""What Prolific's participants are told. One server, and a new participant each time."""

import pytest
from playwright.sync_api import expect

from tests.support.accessibility import require_accessible
from tests.support.fake_openai import FakeOpenAI
from tests.support.form_actions import fill_narration, press_submit, submit
from tests.support.prolific import rehearsal
from tests.support.studies import Server, configure, hand_in, wait_until
from useevents.collection.prolific.fake.platform import new_id
from useevents.collection.store.claims import held_claim
from useevents.collection.store.sittings import find_sitting
from useevents.collection.store.submissions import work_of
from useevents.collection.workflow.allowlist import set_standing
from useevents.collection.workflow.reviews import decide
from useevents.collection.workflow.workers import find_worker

TYPED = ("ribbon", "A long red ribbon.", "tie the ribbon on", "You tie the ribbon on in a neat bow.")


@pytest.fixture(scope="module")
def on(tmp_path_factory):
    """Sittings of two items at 1.00 each."""
    folder, prolific = tmp_path_factory.mktemp("participants") / "study", {"items_per_sitting": 2}
    with (
        pytest.MonkeyPatch.context() as patch,
        FakeOpenAI() as drafter,
        rehearsal(
            folder, patch, 60, drafter=drafter.settings(), prolific=prolific, grounding={"access": "closed"}
        ) as on,
        Server(on.study),
    ):
        on.agree()
        yield on


def arrive(on, page, participant=None):
    submission = wait_until(lambda: on.fake.start(participant or new_id()))
    wait_until(lambda: page.goto(submission.url).ok)
    return submission


def sit(on, page, items, participant=None):
    """Returns the submission, its worker and their work, on the page after that many items."""
    submission = arrive(on, page, participant)
    page.locator("button.primary").click()
    worker = find_worker(on.study, submission.participant)
    for _ in range(items):
        page.wait_for_selector("form.task")
        hand_in(on.study, held_claim(on.study, worker, "narration"))
        page.reload()
    return submission, worker, work_of(on.study, worker.id, include_reviewed=True)


def said(page):
    page.reload()
    return page.inner_text("main")


def test_a_blocked_participant_is_promised_only_what_is_not_rejected(on, page):
    _, worker, work = sit(on, page, 1)
    set_standing(on.study, [worker], "blocked")
    assert "a bonus of up to 1.00 USD" in said(page)
    decide(on.study, work, "rejected", "Copied.")
    assert "there is no bonus" in said(page)
    assert "USD" not in said(page)
    require_accessible(page)


def test_a_rejected_participant_is_never_told_that_they_have_earned_the_reward(on, page):
    submission, _, work = sit(on, page, 2)
    assert "2.00 USD is paid after review, unless every item is rejected" in said(page)
    decide(on.study, work, "rejected", "Copied.")
    assert "2.00 USD is not paid" in said(page)
    on.fake.finish(submission)
    wait_until(lambda: submission.status == "REJECTED")
    assert "It is not paid. The reason given: “Copied.”" in said(page)


def test_the_pay_shown_is_the_sittings_whatever_the_settings_say(on, page):
    arrive(on, page)
    configure(on.study, narration__reward_cents=700)
    try:
        wait_until(lambda: "has changed" in on.listing.hold)
        assert "2.00 USD for a sitting of 2 items" in said(page)
        assert "7.00" not in said(page)
        page.get_by_role("button", name="I agree").click()
        expect(page.get_by_role("banner")).to_contain_text("1.00 USD for this item")
    finally:
        configure(on.study, narration__reward_cents=100)


def test_an_earlier_sittings_page_never_shows_a_later_ones_item(on, page):
    first, worker, work = sit(on, page, 2)
    on.fake.finish(first)
    later = page.context.new_page()
    sit(on, later, 0, first.participant)
    expect(later.get_by_role("banner")).to_contain_text("Item 1 of 2")
    key = held_claim(on.study, worker, "narration").key
    wait_until(lambda: "Prolific has your submission" in said(page))
    decide(on.study, work, "approved")
    wait_until(lambda: "Your 2.00 USD has been paid" in said(page))
    assert page.goto(f"{page.url.partition('/next')[0]}/work/{key}").status == 404


def test_submitting_after_a_return_says_what_is_and_is_not_paid(on, page):
    submission, _, work = sit(on, page, 1)
    fill_narration(page, *TYPED)
    on.fake.give_back(submission)
    wait_until(lambda: find_sitting(on.study, submission.id).state == "left")
    press_submit(page)
    for words in ("This item can no longer be taken", "returned or ran out of time", "up to 1.00 USD"):
        expect(page.get_by_role("status")).to_contain_text(words)
    decide(on.study, work, "approved")
    wait_until(lambda: "A bonus of 1.00 USD for your items has been paid" in said(page))


def test_finishing_early_and_declining_both_end_the_sitting_without_a_code(on, page):
    stopped, _, _ = sit(on, page, 0)
    fill_narration(page, *TYPED)
    submit(page)
    page.get_by_text("Finish for now").click()
    page.get_by_role("button", name="Hand it back").click()
    expect(page.get_by_role("main")).to_contain_text("up to 1.00 USD")
    declined = arrive(on, page)
    page.get_by_role("button", name="I do not agree").click()
    expect(page.get_by_role("main")).to_contain_text("cancel your participation")
    assert [find_sitting(on.study, one.id).ending for one in (stopped, declined)] == ["return"] * 2
    assert find_worker(on.study, declined.participant).consented_at is None


def test_prolifics_preview_button_shows_the_preview(on, page):
    wait_until(lambda: on.fake.open_to(new_id()))
    workers = on.study.value("SELECT count(*) FROM workers")
    page.goto(on.fake.url)
    page.get_by_role("link", name="Preview").click()
    page.wait_for_url("**/consent")
    by_button = page.url
    page.goto(on.remote.body["external_study_url"])
    assert page.url == by_button
    expect(page.get_by_label("Preview")).to_contain_text("Nothing that you do here is stored")
    page.get_by_role("button", name="I agree").click()
    expect(page.get_by_role("banner")).to_contain_text("Item 1 of 2")
    assert on.study.value("SELECT count(*) FROM workers") == workers
