"""The dashboard of the real server, in Chromium."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.support.fake_openai import FakeOpenAI
from tests.support.large_study import fill_study
from tests.support.researcher import Researcher
from tests.support.studies import Server, do, make_study
from useevents.collection.dashboard.review import SHEETS_AT_ONCE
from useevents.collection.dashboard.site import NAVIGATION
from useevents.collection.store.review_queues import review_queue
from useevents.collection.workflow.reviews import decide
from useevents.collection.workflow.workers import find_worker

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with FakeOpenAI() as endpoint:
        folder = tmp_path_factory.mktemp("dashboard") / "study"
        with make_study(folder, 500, drafter=endpoint.settings()) as study, Server(study) as server:
            server.empty_pages = {path: Researcher(study).get(path[10:]) for path in NAVIGATION}
            fill_study(study, 20, 12)
            yield server


@pytest.fixture
def study(server):
    return server.study


@pytest.fixture
def visit(server, page):
    """Opens a page as the researcher. The test fails if one breaks the content security policy."""
    logged = []
    page.on("console", lambda message: logged.append(message.text))
    page.goto(server.dashboard)
    page.wait_for_selector(".masthead")
    home = page.url
    yield lambda path: page.goto(home + path)
    assert not [line for line in logged if "Content Security Policy" in line]


def wait_for_sheet(page, submission):
    page.wait_for_selector(f'#queue[aria-busy=false] .sheet[data-id="{submission}"]')


def press(page, key, then_shown):
    page.keyboard.press(key)
    wait_for_sheet(page, then_shown)


def decision_on(study, submission):
    return study.rows(
        "SELECT s.verdict, d.reason FROM submissions s LEFT JOIN reviews r ON r.submission_id = s.id "
        "LEFT JOIN decisions d ON d.id = r.decision_id AND d.undone_at IS NULL WHERE s.id = ? "
        "ORDER BY d.id DESC",
        submission,
    )[0][:]


def narrations(study, name, count):
    with study.transaction():
        return [do(study, name, "narration") for _ in range(count)]


def test_every_page_opens_on_an_empty_study(server):
    assert {reply.status for reply in server.empty_pages.values()} == {200}
    assert "Nothing waits for review" in server.empty_pages["/dashboard/review"].text


def test_every_page_fits_a_phone(page, visit):
    page.set_viewport_size({"width": 375, "height": 700})
    for path in [*NAVIGATION, "/dashboard/events/1"]:
        assert visit(path.removeprefix("/dashboard")).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, path


def test_a_grounding_shows_its_changes_and_its_picture(study, page, visit):
    submission = study.value(
        """SELECT submission_id FROM field_changes WHERE fields LIKE '%"gained": true%'"""
    )
    visit(f"/review?submission={submission}")
    expect(page.locator("tr.changed", has_text="gained").locator("ins").first).to_be_visible()
    expect(page.locator(".picture .badge.good").first).to_be_visible()


def test_the_queue_is_worked_by_keyboard_alone(study, page, visit):
    first, second, third, fourth = narrations(study, "keys", 4)
    visit("/review?worker=keys")
    wait_for_sheet(page, first)
    press(page, "j", second)
    press(page, "a", third)
    page.keyboard.press("r")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("needs a reason")
    page.keyboard.type("a spam answer")
    press(page, "Enter", fourth)
    page.keyboard.press("s")
    press(page, "Escape", fourth)
    page.keyboard.press("s")
    press(page, "Enter", first)
    assert [decision_on(study, one) for one in (first, second, third, fourth)] == [
        ("pending", None),
        ("approved", ""),
        ("rejected", "a spam answer"),
        ("set_aside", ""),
    ]

    page.keyboard.press("a")
    page.wait_for_selector("#queue[aria-busy=false] .empty")
    press(page, "u", first)
    press(page, "u", fourth)
    assert review_queue(study, worker_id=find_worker(study, "keys").id) == [first, fourth]


def test_the_queue_runs_on_past_its_first_sheets_and_over_work_that_others_reviewed(study, page, visit):
    work = narrations(study, "long", 2 * SHEETS_AT_ONCE + 3)
    visit("/review?worker=long")
    wait_for_sheet(page, work[0])
    decide(study, work[SHEETS_AT_ONCE:-1], "set_aside")
    for following in [*work[1:SHEETS_AT_ONCE], work[-1]]:
        press(page, "a", following)
    assert [decision_on(study, one)[0] for one in work[SHEETS_AT_ONCE - 1 :][:2]] == ["approved", "set_aside"]


def test_a_held_key_gives_one_verdict_and_a_lost_connection_gives_none(study, page, visit):
    first, second, _ = narrations(study, "held", 3)
    visit("/review?worker=held")
    wait_for_sheet(page, first)
    for _ in range(3):
        page.keyboard.down("a")
        wait_for_sheet(page, second)
    page.keyboard.up("a")
    page.context.set_offline(True)
    press(page, "a", second)
    expect(page.get_by_role("status")).to_contain_text("cannot be reached")
    assert [decision_on(study, one)[0] for one in (first, second)] == ["approved", "pending"]


def test_all_of_a_workers_work_is_set_aside_at_once_and_reopened(study, page, visit):
    work = narrations(study, "weak", 3)
    visit("/review?worker=weak")
    wait_for_sheet(page, work[0])
    page.keyboard.press("w")
    expect(page.get_by_role("dialog")).to_contain_text("weak has 3 submissions waiting")
    page.keyboard.type("sToo short\n")
    page.wait_for_selector("#queue[aria-busy=false] .empty")
    assert {decision_on(study, one) for one in work} == {("set_aside", "Too short")}

    page.get_by_label("Verdict").first.select_option("Set aside")
    wait_for_sheet(page, work[2])
    expect(page.locator(".sheet")).to_contain_text("Too short")
    press(page, "a", work[1])
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Undo for all 3").click()
    page.wait_for_selector(".sheet[data-verdict=pending]")
    assert [decision_on(study, one)[0] for one in work] == ["pending", "pending", "approved"]


def test_typing_in_the_dialog_never_changes_the_chosen_verdict(study, page, visit):
    work = narrations(study, "careless", 3)
    decide(study, work[:1], "approved")
    visit("/review?worker=careless")
    wait_for_sheet(page, work[1])
    page.keyboard.press("w")
    page.get_by_role("dialog").wait_for()
    page.keyboard.type("awful\n")
    expect(page.get_by_role("alert")).to_contain_text("takes no reason")
    press(page, "Escape", work[1])
    page.keyboard.press("w")
    page.get_by_role("radio", name="Reject").check()
    page.get_by_label("already reviewed").check()
    expect(page.get_by_role("dialog").get_by_role("button", name="Reject 3")).to_be_visible()
    page.keyboard.type("careless as ever\n")
    page.wait_for_selector("#queue[aria-busy=false] .empty")
    assert {decision_on(study, one) for one in work} == {("rejected", "careless as ever")}


def test_a_second_press_gives_no_verdict(study, page, visit):
    work = narrations(study, "twice", 4)
    visit("/review?worker=twice")
    wait_for_sheet(page, work[0])
    # The second press comes as the next sheet does, however slow the server is.
    page.evaluate("""() => new MutationObserver((_, watcher) => {
        watcher.disconnect();
        const press = new KeyboardEvent("keydown", {key: "a", bubbles: true});
        setTimeout(() => document.body.dispatchEvent(press), 50);
    }).observe(document.getElementById("sheet"), {childList: true})""")
    press(page, "a", work[1])
    approve = page.get_by_role("button", name="Approve A")
    approve.click()
    wait_for_sheet(page, work[2])
    approve.dispatch_event("click", {"detail": 2})
    page.keyboard.type("rr\n")
    expect(page.get_by_role("alert")).to_contain_text("pressed twice")
    assert [decision_on(study, one)[0] for one in work] == ["approved", "approved", "pending", "pending"]


def test_on_a_phone_a_double_tap_confirms_nothing_and_each_sheet_opens_at_its_top(study, page, visit):
    first, second = narrations(study, "thumb", 2)
    page.set_viewport_size({"width": 375, "height": 300})
    visit("/review?worker=thumb")
    wait_for_sheet(page, first)
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    page.get_by_role("button", name="Set aside").dispatch_event("click")
    page.locator("#confirm").dispatch_event("click", {"detail": 2})
    page.keyboard.type("Too short")
    press(page, "Enter", second)
    assert decision_on(study, first) == ("set_aside", "Too short")
    expect(page.locator(".sheet h2")).to_be_in_viewport()


def test_a_stale_tab_is_shown_the_verdict_that_it_would_have_overturned(study, page, visit):
    first, second = narrations(study, "stale", 2)
    visit("/review?worker=stale")
    wait_for_sheet(page, first)
    decide(study, [first], "rejected", "Copied.")
    page.keyboard.press("a")
    expect(page.get_by_role("status")).to_contain_text("has since been rejected")
    page.wait_for_selector("#queue[aria-busy=false] .sheet[data-verdict=rejected]")
    assert decision_on(study, first) == ("rejected", "Copied.")
    press(page, "a", second)
    assert decision_on(study, first)[0] == "approved"


def test_a_stale_dialog_overturns_no_rejection(study, page, visit):
    work = narrations(study, "overtaken", 2)
    decide(study, work[:1], "set_aside")
    visit("/review?worker=overtaken")
    wait_for_sheet(page, work[1])
    page.keyboard.press("w")
    page.get_by_role("radio", name="Approve").check()
    page.get_by_label("already reviewed").check()
    decide(study, work[1:], "rejected", "Copied.")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("has since been reviewed")
    assert [decision_on(study, one)[0] for one in work] == ["set_aside", "rejected"]


def test_the_keys_work_under_other_alphabets(study, page, visit):
    work = narrations(study, "layouts", 4)
    visit("/review?worker=layouts")
    for key, submission in zip("фαש", work, strict=False):
        wait_for_sheet(page, submission)
        page.dispatch_event("body", "keydown", {"key": key, "code": "KeyA"})
    wait_for_sheet(page, work[3])
    page.dispatch_event("body", "keydown", {"key": "'", "code": "KeyW"})
    page.get_by_role("dialog").wait_for()
    page.dispatch_event("dialog input", "keydown", {"key": "к", "code": "KeyR"})
    expect(page.get_by_role("radio", name="Reject")).to_be_checked()


def test_workers_are_allowed_and_lists_imported_from_the_table(study, page, visit):
    narrations(study, "ticked", 1)
    visit("/workers?name=ticked")
    page.get_by_role("checkbox", name="ticked", exact=True).check()
    page.locator("#table").get_by_role("button", name="Allow", exact=True).click()
    expect(page.locator("#table tbody")).to_contain_text("allowed")

    listed = {"name": "list.csv", "mimeType": "text/csv", "buffer": b"worker\nticked\nstranger\n"}
    page.get_by_label("List of workers").set_input_files(listed)
    page.get_by_role("button", name="Block all").click()
    expect(page.get_by_role("status")).to_have_text("Blocked 2 workers. Read: worker.")
    assert {find_worker(study, name).standing for name in ("ticked", "stranger")} == {"blocked"}


def test_the_overview_follows_the_study_by_itself(study, page, visit):
    page.clock.install()
    visit("")
    narrations(study, "later", 1)
    page.clock.fast_forward(10_000)
    expect(page.locator(".figure-card .big").nth(1)).to_have_text(str(len(review_queue(study))))


class BlankPage(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()


def test_a_page_on_another_port_cannot_act_as_the_researcher(server, study, page, visit):
    [submission] = narrations(study, "target", 1)
    send = """([url, submission]) => fetch(url, {
        method: "POST", mode: "no-cors", credentials: "include",
        body: JSON.stringify({submission, verdict: "approved"}),
    }).then(() => null)"""
    arguments = [f"{server.url}/dashboard/review/decide", submission]
    with ThreadingHTTPServer(("127.0.0.1", 0), BlankPage) as other:
        threading.Thread(target=other.serve_forever, args=[0.05]).start()
        try:
            page.goto(f"http://127.0.0.1:{other.server_port}")
            page.evaluate(send, arguments)
        finally:
            other.shutdown()
    assert decision_on(study, submission)[0] == "pending"
    visit("/events")
    page.evaluate(send, arguments)
    assert decision_on(study, submission)[0] == "approved"
