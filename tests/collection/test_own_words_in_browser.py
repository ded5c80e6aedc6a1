"""The researcher's consent text and questions, as a worker meets them."""

import pytest
from playwright.sync_api import expect

from tests.support.accessibility import require_accessible
from tests.support.form_actions import fill_narration
from tests.support.studies import Server, configure, make_study, wait_until
from useevents.collection.providers.previews import preview_path
from useevents.collection.store.consents import agreements
from useevents.collection.store.surveys import survey_answers
from useevents.collection.transfer.importing import import_work

TYPED = (
    "oak mallet",
    "A heavy wooden mallet.",
    "strike it with the mallet",
    "You strike it hard, and it rings out.",
)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    tables = {"narration": {"quiz": False, "hints": True}, "grounding": {"access": "closed"}}
    with make_study(tmp_path_factory.mktemp("own") / "study", 50, **tables) as study, Server(study) as server:
        yield server


def test_a_changed_consent_is_asked_before_the_next_item_and_recorded_as_it_was_shown(served, page):
    file, agree = served.study.folder / "consent.txt", page.get_by_role("button", name="I agree")
    page.goto(served.link("ann"))
    agree.click()
    page.wait_for_selector("form.task")
    fill_narration(page, *TYPED)
    file.write_text("## Purpose\n\n- **Second** <b>text</b>\n- Write to <ethics@example.org>")
    page.get_by_role("button", name="Submit").click()
    page.wait_for_url("**/*?received=*")
    expect(page.get_by_role("status")).to_contain_text("has changed since you agreed")
    expect(page.get_by_label("Receipt")).to_contain_text("was received")
    expect(page.get_by_role("main")).to_contain_text("Second <b>text</b>")
    require_accessible(page)
    file.write_text("Third text.")
    agree.click()
    expect(page.get_by_role("main")).to_contain_text("Third text.")
    page.get_by_role("button", name="I do not agree").click()
    expect(page.get_by_role("heading")).to_have_text("Thank you for your work")
    page.get_by_role("link", name="Do another").click()
    assert [one.version for one in agreements(served.study) if one.worker == "ann"] == [1, 2]
    agree.click()
    page.wait_for_selector("form.task")


def test_the_survey_is_asked_once_and_a_forms_questions_survive_a_reload(served, page):
    survey = {"name": "cooks", "on": "survey", "text": "Do you cook?", "choices": ['"Yes"', "No"]}
    scale = {"name": "fun", "on": "narration", "text": "How much fun?", "scale": [1, 3], "required": True}
    free = {"name": "why", "on": "narration", "text": "Why <so>?"}
    configure(served.study, questions=[survey, free | {"name": "more", "on": "survey"}, scale, free])
    wait_until(
        lambda: (
            "Do you cook"
            in page.request.get(
                served.url + preview_path(served.study).replace("consent", "printable")
            ).text()
        )
    )
    page.goto(served.link("bo"))
    page.get_by_role("button", name="I agree").click()
    page.get_by_label('"Yes"').check()
    require_accessible(page)
    page.get_by_role("button", name="Continue").click()
    page.wait_for_selector("form.task")
    fill_narration(page, *TYPED)
    page.get_by_label("Why <so>?").fill("It rang.")
    page.reload()
    page.get_by_role("button", name="Submit").click()
    expect(page.get_by_role("radiogroup", name="How much fun?")).to_contain_text("Answer this question.")
    page.get_by_role("radio", name="2", exact=True).check()
    page.get_by_role("button", name="Submit").click()
    page.wait_for_url("**/*?received=*")
    expect(page.get_by_label("Receipt")).to_contain_text("was received")
    expect(page.get_by_label("Why <so>?")).to_have_value("")
    assert served.study.pairs("SELECT name, text FROM extras") == {"fun": "2", "why": "It rang."}
    assert [answer.text for answer in survey_answers(served.study)] == ['"Yes"']
    page.goto(served.link("cy"))
    page.get_by_role("button", name="I agree").click()
    page.get_by_label("No", exact=True).check()
    page.get_by_role("button", name="Skip these").click()
    page.wait_for_selector("form.task")
    assert len(survey_answers(served.study)) == 1


def test_a_narrator_is_told_of_a_repeat_while_typing(served, page):
    page.goto(served.link("di"))
    page.get_by_role("button", name="I agree").click()
    page.wait_for_url(lambda url: "/work/" in url or "/survey" in url)
    if "/survey" in page.url:
        page.get_by_role("button", name="Skip these").click()
    page.wait_for_selector("form.task")
    import_work(served.study, [(None, fill_narration(page, *TYPED))], [])
    page.get_by_label("Write the action phrase").fill("strike it twice")
    expect(page.get_by_text("already has these objects")).to_be_visible()
    page.get_by_label("Write the action phrase").fill("polish it twice")
    expect(page.get_by_text("already has these objects")).to_have_count(0)
