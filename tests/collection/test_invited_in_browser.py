"""What an invited worker is told, and what becomes of their text. One server, and a new worker each time."""

import json
import secrets
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.accessibility import require_accessible
from tests.support.fake_openai import FakeOpenAI
from tests.support.form_actions import fill_grounding, fill_narration, press_submit, read_task, submit
from tests.support.program import PROGRAM, run
from tests.support.studies import Server, configure, do, make_study, wait_until
from useevents.collection.pay.sheets import confirm_payout, new_payout
from useevents.collection.store.submissions import submission_by_id, work_of
from useevents.collection.study.texts import quiz_for
from useevents.collection.workflow.allowlist import set_standing
from useevents.collection.workflow.claims import release_claims_of
from useevents.collection.workflow.reviews import decide
from useevents.collection.workflow.workers import find_worker

TYPED = ("ribbon", "A long red ribbon.", "tie the ribbon on", "You tie the ribon on in a neat bow.")
MENDED = TYPED[3].replace("ribon", "ribbon")


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    tables = {"narration": {"reward_cents": 110, "quiz": False}, "grounding": {"access": "closed"}}
    tables |= {"budget": {"cap_cents": 100_000}}
    with (
        FakeOpenAI() as drafter,
        make_study(
            tmp_path_factory.mktemp("invited") / "study", 100, drafter=drafter.settings(), **tables
        ) as study,
        Server(study) as server,
    ):
        yield server


@pytest.fixture
def me(served, page, request):
    """A worker with their first item open."""
    page.goto(served.link(request.node.name))
    page.get_by_role("button", name="I agree").click()
    page.wait_for_selector("form.task")
    return find_worker(served.study, request.node.name)


def stored(served, worker):
    work = work_of(served.study, worker.id, include_reviewed=True)
    return [json.loads(submission_by_id(served.study, one).record)["narration"] for one in work]


def held(served, worker):
    return served.study.column("SELECT key FROM claims WHERE worker_id = ? AND state = 'open'", worker.id)


def reconfigure(served, page, **changes):
    """Returns once the server has taken the change up."""
    title = secrets.token_hex(8)
    configure(served.study, title=title, **changes)
    wait_until(lambda: title in page.request.get(served.worker("onlooker").link).text())


def test_the_link_leads_back_to_text_whose_time_ran_out(served, page, me):
    fill_narration(page, *TYPED)
    served.study.execute("UPDATE claims SET expires_at = 0 WHERE worker_id = ?", me.id)
    wait_until(lambda: not held(served, me))
    again = page.context.new_page()
    page.close()
    again.goto(served.link(me.name))
    again.get_by_role("button", name="Continue").click()
    again.get_by_label("Narrate what happens").wait_for()
    expect(again.get_by_label("Narrate what happens")).to_have_value(TYPED[3])
    expect(again.locator("#overdue")).to_contain_text("Late work is still taken")
    submit(again)
    assert stored(served, me) == [TYPED[3]]
    expect(again.get_by_label("Narrate what happens")).to_have_value("")


def test_text_that_comes_too_late_is_shown_once_with_the_reason(served, page, me):
    fill_narration(page, *TYPED)
    release_claims_of(served.study, me.id)
    page.goto(f"{served.worker(me.name).link}/next")
    expect(page.get_by_label("Narrate what happens")).to_have_value(TYPED[3])
    expect(page.locator("#overdue")).to_contain_text("can no longer be taken")
    page.goto(f"{served.worker(me.name).link}/next")
    assert held(served, me) == [read_task(page)["key"]]


def test_a_typo_mended_after_a_lost_reply_is_said_to_have_come_too_late(served, page, me):
    fill_narration(page, *TYPED)
    page.route("**/submit", lambda route: (route.fetch(), route.abort()))
    press_submit(page)
    expect(page.get_by_role("status")).to_contain_text("keep trying")
    page.get_by_label("Narrate what happens").fill(MENDED)
    page.unroute_all(behavior="wait")
    for act in (press_submit, type(page).reload):
        act(page)
        expect(page.get_by_role("status")).to_contain_text("An earlier version of this was handed in")
        expect(page.get_by_label("Narrate what happens")).to_have_value(MENDED)
    page.get_by_role("link", name="Continue").click()
    expect(page.get_by_label("Receipt")).to_be_visible()
    assert stored(served, me) == [TYPED[3]]


def test_a_second_tab_is_told_that_the_first_has_handed_the_item_in(served, page, me):
    second = page.context.new_page()
    second.goto(page.url)
    fill_narration(page, *TYPED)
    submit(page)
    expect(second.get_by_role("status")).to_contain_text("has been handed in")
    second.get_by_label("Narrate what happens").fill(MENDED)
    press_submit(second)
    expect(second.get_by_role("status")).to_contain_text("An earlier version")
    assert stored(served, me) == [TYPED[3]]


def test_receipts_counts_and_the_account_follow_the_ledger(served, page, me):
    study = served.study
    expect(page.get_by_role("banner")).to_contain_text("0 items submitted")
    fill_narration(page, *TYPED)
    submit(page)
    expect(page.get_by_label("Receipt")).to_contain_text("was received. It earns 1.10 USD")
    for note in ("1 item submitted", "1.10 USD for this item"):
        expect(page.get_by_role("banner")).to_contain_text(note)
    page.get_by_text("Finish for now").click()
    require_accessible(page)
    page.get_by_role("button", name="Hand it back").click()
    expect(page.get_by_role("main")).to_contain_text("sends any pay")
    assert not held(served, me)

    [rejected] = work_of(study, me.id, include_reviewed=True)
    paid, owed, set_aside, _ = (do(study, me.name, "narration") for _ in range(4))
    decide(study, [paid], "approved")
    confirm_payout(study, new_payout(study).id)
    decide(study, [owed], "approved")
    decide(study, [set_aside], "set_aside", "For the researcher's eyes.")
    decide(study, [rejected], "rejected", "<b>Copied</b>")
    set_standing(study, [me], "blocked")
    page.get_by_role("link", name="Your work and pay").click()
    expect(page.locator(".sums dd")).to_have_text(["1.10 USD", "3.30 USD", "1.10 USD"])
    expect(page.locator(".rejections")).to_contain_text(f"“{TYPED[2]}”<b>Copied</b>")
    assert "researcher's eyes" not in page.inner_text("main")
    require_accessible(page)


def test_a_skip_gives_another_item_and_its_reason_reaches_the_researcher(served, page, me):
    first = read_task(page)
    fill_narration(page, *TYPED)
    page.get_by_text("Skip", exact=True).click()
    page.get_by_label("Why?").fill("I know <none> of these.")
    page.get_by_role("button", name="Skip this item").click()
    expect(page.get_by_label("Narrate what happens")).to_have_value("")
    assert read_task(page)["offered"] != first["offered"]
    assert held(served, me) == [read_task(page)["key"]]
    assert "I know <none> of these." in run("workers", "skips", served.study.folder).stdout
    page.goto(served.dashboard)
    page.get_by_role("link", name="Skips").click()
    expect(page.get_by_role("row").last).to_contain_text("I know <none> of these.")


def test_a_change_of_reward_is_shown_before_the_next_item(served, page, me):
    fill_narration(page, *TYPED)
    reconfigure(served, page, narration__reward_cents=10)
    submit(page)
    expect(page.get_by_label("Receipt")).to_contain_text("1.10 USD")
    expect(page.get_by_role("main")).to_contain_text("now pays 0.10 USD. It was 1.10 USD")
    assert not held(served, me)
    require_accessible(page)
    reconfigure(served, page, narration__reward_cents=110)
    page.get_by_role("button", name="Go on at 0.10").click()
    page.get_by_role("button", name="Go on at 1.10").click()
    expect(page.get_by_role("banner")).to_contain_text("1.10 USD for this item")


def test_a_page_left_waiting_says_that_work_has_come_and_takes_none(served, page, me):
    fill_narration(page, *TYPED)
    reconfigure(served, page, targets__normal=1)
    page.clock.install()
    submit(page)
    expect(page.get_by_role("heading")).to_have_text("Nothing to do just now")
    require_accessible(page)
    reconfigure(served, page, targets__normal=100)
    page.clock.run_for(10_000)
    expect(page.get_by_role("heading")).to_have_text("Work has come")
    page.reload()
    assert not held(served, me)
    page.get_by_role("link", name="Take an item").click()
    page.wait_for_selector("form.task")


def test_an_old_browser_is_told_before_consent_and_anyone_may_decline(served, page):
    page.add_init_script("delete Element.prototype.replaceChildren")
    page.goto(served.link("old"))
    expect(page.get_by_role("alert")).to_contain_text("cannot work in this browser")
    expect(page.get_by_role("button", name="I agree")).to_have_count(0)
    page.get_by_role("button", name="I do not agree").click()
    expect(page.get_by_role("heading")).to_have_text("You did not agree")
    assert find_worker(served.study, "old").consented_at is None


def test_the_preview_walks_through_every_page_and_stores_nothing(tmp_path, page):
    with make_study(tmp_path / "study", normal=1, failed=1, narration={"quiz": False}) as study:
        preview_with(walk_through_preview, study, page)


def test_the_evaluation_is_previewed_before_the_study_is_served(tmp_path, page):
    def walk(page):
        page.get_by_role("link", name="Evaluation: acting").click()
        page.get_by_role("button", name="Do it").click()
        expect(page.locator("#action-problem")).to_have_text("Type what your character does.")
        page.get_by_label("What do you do?").fill("look around")
        page.get_by_role("button", name="Do it").click()
        page.get_by_role("radio", name="All good").check()
        submit(page)
        expect(page.get_by_role("heading")).to_contain_text("end of the preview")

    with make_study(tmp_path / "study", evaluation={"models": ["../A"], "tasks": "../tasks"}) as study:
        preview_with(walk, study, page)


def preview_with(walk, study, page):
    before = list(study.connection.iterdump())
    with subprocess.Popen([*PROGRAM, "preview", study.folder], stdout=subprocess.PIPE, text=True) as preview:
        try:
            page.goto(preview.stdout.readline())
            walk(page)
        finally:
            preview.terminate()
    assert list(study.connection.iterdump()) == before
    assert page.evaluate("localStorage.length + document.cookie.length") == 0


def walk_through_preview(page):
    require_accessible(page)
    page.get_by_role("button", name="I agree").click()
    for _ in range(2):
        page.wait_for_selector("form.task")
        fill_narration(page, *TYPED)
        submit(page)
    for question in quiz_for("grounding").questions:
        page.get_by_role("radio", name=question.choices[question.answer], exact=True).check()
    page.get_by_role("button", name="Check my answers").click()
    expect(page.get_by_role("status")).to_contain_text("You passed")
    require_accessible(page)
    page.get_by_role("link", name="Continue").click()
    for scheme, width in (("light", 1280), ("dark", 360)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 720})
        press_submit(page)
        expect(page.get_by_role("status")).to_contain_text("another look")
        require_accessible(page)
        fill_grounding(page)
        submit(page)
    expect(page.get_by_role("heading")).to_contain_text("end of the preview")
    page.get_by_role("link", name="Printable copy").click()
    expect(page.locator(".printed h1")).to_have_count(6)
    expect(page.get_by_text("rename an object that has turned")).to_be_visible()
    expect(page.get_by_text("What is wrong with it?").first).to_be_visible()


def test_the_dashboard_links_to_the_preview(served, page):
    page.goto(served.dashboard)
    page.goto(served.url + page.get_by_role("link", name="Preview").get_attribute("href"))
    expect(page.get_by_role("main")).to_contain_text("1.10 USD for each narration")
    expect(page.get_by_label("Preview")).to_contain_text("Nothing that you do here is stored")
