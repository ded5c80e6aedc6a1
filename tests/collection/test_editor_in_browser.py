"""Mending events in the dashboard of the real server, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.corrected import collect
from tests.support.events import make_event
from tests.support.fake_openai import FakeOpenAI
from tests.support.form_actions import choose
from tests.support.researcher import Researcher
from tests.support.studies import Server, approve_all, do, draft_unchanged, make_study
from useevents.collection.dashboard.access import home_path
from useevents.collection.store.events import usable_event
from useevents.collection.store.items import item_by_id
from useevents.collection.store.submissions import narration_of, submission_by_id
from useevents.collection.workflow.reviews import decide, undo
from useevents.events import split_event

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with FakeOpenAI() as endpoint:
        folder = tmp_path_factory.mktemp("editor") / "study"
        with make_study(folder, 50, drafter=endpoint.settings()) as study, Server(study) as server:
            yield server


@pytest.fixture
def study(server, page):
    page.goto(server.dashboard)
    return server.study


def newest(study):
    return study.value("SELECT max(id) FROM items")


def test_an_event_is_found_mended_and_put_back_and_a_stale_tab_overwrites_nothing(study, page):
    collect(study, narration="You file the épée for kim@mail.example today.")
    item, original = newest(study), usable_event(study, newest(study))
    page.goto(f"{study.url}/dashboard/events?text=EPEE&flag=personal_details")
    page.get_by_role("link", name=original.phrase).click()
    page.get_by_role("button", name="False alarm").click()
    page.get_by_role("button", name="Hold it back again").click()
    expect(page.get_by_text("Exports hold this back")).to_be_visible()
    page.get_by_role("link", name="Edit").click()
    expect(page.get_by_label("The player types")).to_have_value(original.phrase)
    stale = page.context.new_page()
    stale.goto(page.url)

    page.get_by_label("The player reads").fill("")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#narration-problem")).to_have_text("This cannot be empty.")
    page.get_by_label("The player reads").fill("You file it.")
    page.get_by_text("The two objects beforehand").click()
    page.get_by_label("Second object", exact=True).fill("scythe")
    page.locator("[name=external]").fill("{actor} files it.")
    expect(page.locator("#preview")).to_contain_text("scythe")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("by the researcher")).to_be_visible()
    event = usable_event(study, item)
    assert (event.narration, event.external, event.final[1].name) == (
        "You file it.",
        "{actor} files it.",
        "scythe",
    )
    assert (event.final[1].lost, event.grounder) == (("dull",), original.grounder)

    stale.get_by_label("The player types").fill("hone it")
    stale.get_by_role("button", name="Save").click()
    expect(stale.locator("#status")).to_contain_text("has changed since you opened it")
    page.get_by_role("button", name="Undo this edit").click()
    expect(page.get_by_text("Undone:")).to_be_visible()
    assert usable_event(study, item) == original


def test_an_events_kind_is_changed_and_changed_back(study, page):
    collect(study)
    item, original = newest(study), usable_event(study, newest(study))
    for kind in ("Failed", "Normal"):
        page.goto(f"{study.url}/dashboard/events/{item}/edit")
        choose(page, "Kind", kind)
        with page.expect_navigation():
            page.get_by_role("button", name="Save").click()
        assert usable_event(study, item) == original.model_copy(update={"kind": kind.lower(), "final": None})
        assert item_by_id(study, item).kind == kind.lower()


def waiting(study, stage):
    narration, grounding = split_event(make_event())
    with study.transaction():
        submission = do(study, "narrator", "narration", narration)
        if stage == "narration":
            return submission
        approve_all(study), draft_unchanged(study)
        study.execute("UPDATE items SET wants_grounding = 0 WHERE id < ?", newest(study))
        return do(study, "grounder", "grounding", grounding)


@pytest.mark.parametrize("stage", ["grounding", "narration"])
def test_work_is_mended_and_approved_from_the_queue(study, page, stage):
    submission = waiting(study, stage)
    record = submission_by_id(study, submission).record
    page.goto(f"{study.url}/dashboard/review?stage={stage}")
    page.get_by_role("button", name="Mend and approve").click()
    expect(page.get_by_label("The player types")).to_have_value(make_event().phrase)
    page.get_by_label("The player types").fill("hone the sickle")
    page.get_by_role("button", name=f"Save and approve the {stage}").click()
    expect(page).to_have_url(f"{study.url}{home_path(study)}/review?stage={stage}")
    expect(page.get_by_text("Nothing waits for review")).to_be_visible()
    after = submission_by_id(study, submission)
    assert (after.verdict, after.record) == ("approved", record)
    assert narration_of(study, after.item_id).phrase == "hone the sickle"


def test_saving_twice_edits_once_and_never_overturns_a_verdict(study):
    researcher, submission = Researcher(study), waiting(study, "narration")
    page = researcher.get(f"/events/{newest(study)}/edit?submission={submission}").text
    url = re.search(r'"submit_url": "/dashboard([^"]+)', page)[1]
    answers = {"phrase": "a b", "narration": "You do.", "primary_name": "a", "secondary_name": "b"}
    decision = decide(study, [submission], "set_aside")
    assert researcher.post(url, answers=answers).status == 400
    undo(study, decision)
    assert [researcher.post(url, answers=answers).status for _ in range(2)] == [200, 200]
    assert study.value("SELECT count(*) FROM edits WHERE item_id = ?", newest(study)) == 1
