"""From an empty study to a dataset, as people would go: in Chromium, on the real server."""

import signal

from playwright.sync_api import expect

from tests.support.form_actions import fill_grounding, fill_narration, press_submit, read_task, submit
from tests.support.program import run
from tests.support.studies import Server, make_study, wait_until
from useevents.collection.store.review_queues import review_queue
from useevents.collection.study.texts import quiz_for
from useevents.event_files import load_events
from useevents.events import FinalObject, Grounding, Narration
from useevents.world.simulation import simulate

AWKWARD = "<b>{0}</b> =SUM(A1) ADD: x IS_INSIDE y"
WRITING = {
    "normal": (
        "ribbon",
        "A long red ribbon.",
        "tie the ribbon on",
        f"You tie the ribbon on and write {AWKWARD}.",
    ),
    "boring": (
        "straw",
        "A single dry straw.",
        "poke it with the straw",
        "You poke it with the straw, to no effect.",
    ),
    "failed": (
        "leaf",
        "A limp green leaf.",
        "cut it with the leaf",
        "You cannot cut it with a leaf so limp.",
    ),
}


def begin(page, link, stage):
    page.goto(link)
    page.get_by_role("button", name="I agree").click()
    for question in quiz_for(stage).questions:
        page.get_by_role("radio", name=question.choices[question.answer], exact=True).check()
    page.get_by_role("button", name="Check my answers").click()
    page.get_by_role("link", name="Continue").click()
    page.wait_for_selector("form.task")


def approve_by_keyboard(page, server):
    page.goto(server.dashboard)
    page.goto(f"{server.url}/dashboard/review")
    for submission in review_queue(server.study):
        page.wait_for_selector(f'#queue[aria-busy=false] .sheet[data-id="{submission}"]')
        page.keyboard.press("a")
    page.wait_for_selector("#queue[aria-busy=false] .empty")
    assert not review_queue(server.study)


def correction(narration):
    final = [
        FinalObject(
            key="primary", **narration.primary.model_dump(), location={"place": "held"}, gained=["adorned"]
        ),
        FinalObject(
            key="secondary", **narration.secondary.model_dump(), location={"place": "on", "of": "primary"}
        ),
    ]
    external = f"{{actor}} fiddles with the {narration.secondary.name}."
    return Grounding(held="both", external=external, final=final if narration.kind == "normal" else None)


def test_one_event_of_each_kind_goes_through_both_forms_and_review_to_export(tmp_path, endpoint, page):
    study = make_study(tmp_path / "study", 1, 1, 1, drafter=endpoint.settings())
    with Server(study) as server:
        begin(page, server.link("ada"), "narration")
        written = {}
        for _ in WRITING:
            kind = read_task(page)["kind"]
            written[kind] = fill_narration(page, *WRITING[kind])
            submit(page)
        expect(page.get_by_role("heading")).to_have_text("Nothing to do just now")
        approve_by_keyboard(page, server)

        wait_until(lambda: study.value("SELECT count(*) FROM drafts") == 3)
        begin(page, server.link("ben"), "grounding")
        for _ in WRITING:
            narration = Narration(**read_task(page)["narration"])
            expect(page.locator(".story").first).to_have_text(narration.narration)
            fill_grounding(page, correction(narration))
            submit(page)
        approve_by_keyboard(page, server)
        page.goto(f"{server.worker('ben').link}/next")
        expect(page.get_by_role("heading")).to_have_text("The study is complete")

    run("export", study.folder, "-o", tmp_path / "dataset")
    events = {
        event.kind: event for path in (tmp_path / "dataset").glob("*.jsonl") for event in load_events(path)
    }
    assert {kind: event.narration for kind, event in events.items()} == {
        k: n.narration for k, n in written.items()
    }
    primary = written["normal"].primary.name.lower()
    assert {f"ADD: ribbon IS_INSIDE {primary}", f"ADD: {primary} HAS_ATTRIBUTE adorned"} <= set(
        simulate(events["normal"]).update
    )
    assert simulate(events["boring"]).update == simulate(events["failed"]).update == ["NO_MUTATION"]


def test_a_worker_keeps_their_text_through_a_crash_and_submits_after_the_restart(tmp_path, endpoint, page):
    study = make_study(tmp_path / "study", 1, drafter=endpoint.settings())
    with Server(study) as server:
        begin(page, server.link("ada"), "narration")
        written = fill_narration(page, *WRITING["normal"])
        page.reload()
        server.stop(signal.SIGKILL)
        press_submit(page)
        expect(page.locator("#status")).to_contain_text("still here")
        server.start()
        assert (
            Narration.model_validate_json(wait_until(lambda: study.value("SELECT record FROM submissions")))
            == written
        )
