"""The researcher's consent text and questions, as a worker meets them."""

import pytest
from playwright.sync_api import expect

from tests.support.accessibility import require_accessible
from tests.support.form_actions import fill_narration
from tests.support.studies import Server, make_study
from useevents.collection.store.consents import agreements

TYPED = (
    "oak mallet",
    "A heavy wooden mallet.",
    "strike it with the mallet",
    "You strike it hard, and it rings out.",
)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    tables = {"narration": {"quiz": False}, "grounding": {"access": "closed"}}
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
