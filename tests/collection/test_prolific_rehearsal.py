"""A rehearsal on the real server, as a participant and the researcher see it."""

from concurrent.futures import ThreadPoolExecutor

from tests.support import prolific
from tests.support.program import run
from tests.support.researcher import Researcher
from tests.support.studies import HttpWorker, Server, wait_until
from useevents.collection.prolific.fake.platform import new_id

on = prolific.on


def do_sitting(submission):
    worker = HttpWorker(prolific.sitting_link(submission.url))
    for _ in range(3):
        worker.work()


def test_a_person_can_click_through_a_rehearsal(on, page):
    with Server(on.study), ThreadPoolExecutor() as beside_playwrights_loop:
        run("prolific", "publish", on.study.folder, "narration", "--minutes", 1, "--yes")
        wait_until(lambda: on.fake.open_to(new_id()))
        page.goto(on.fake.url)
        page.get_by_role("button", name="Take part").click()
        page.get_by_role("button", name="I agree").click()
        page.get_by_text("Item 1 of 3").wait_for()
        [submission] = on.fake.submissions.values()
        beside_playwrights_loop.submit(do_sitting, submission).result()
        page.reload()
        page.get_by_role("link", name="Finish on Prolific").click()
        page.get_by_text("awaiting review").wait_for()
        assert submission.code == on.listing.completion_code


def test_the_overview_says_when_someone_claims_pay_for_no_work(on):
    with Server(on.study):
        run("prolific", "publish", on.study.folder, "narration", "--minutes", 1, "--yes")
        submission = wait_until(lambda: on.fake.start(new_id()))
        researcher = Researcher(on.study)
        assert "On Prolific" not in researcher.get().text
        on.fake.finish(submission)
        wait_until(lambda: f"{submission.id}: Prolific says that it is done" in researcher.get().text)
