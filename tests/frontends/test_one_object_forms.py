import pytest
from playwright.sync_api import expect

from tests.support.events import one_object_event
from tests.support.form_actions import fill_grounding, submit
from useevents.events import split_event
from useevents.frontends.edit_form import EditForm
from useevents.frontends.grounding_answers import answers_for
from useevents.frontends.grounding_form import GroundingForm
from useevents.frontends.narration_form import NarrationForm
from useevents.grounding.drafter import unchanged_grounding

NARRATION, GROUNDING = split_event(one_object_event())


def test_one_object_is_narrated_and_grounded(page, server, open_form):
    open_form(NarrationForm("normal", [NARRATION.primary], one_object=True))
    page.get_by_role("radio").check()
    page.get_by_label("Write the action phrase").fill(NARRATION.phrase)
    page.get_by_label("Narrate what happens").fill(NARRATION.narration)
    expect(page.get_by_text("two objects")).to_have_count(0)
    submit(page)

    open_form(GroundingForm(NARRATION, unchanged_grounding(NARRATION)))
    expect(page.get_by_role("radiogroup", name="starts out holding").get_by_role("radio")).to_have_count(2)
    fill_grounding(page, GROUNDING)
    expect(page.locator(".after .figure")).to_have_count(2)
    submit(page)
    assert [record for record, _ in server.received] == [NARRATION, GROUNDING]


def test_the_editor_asks_for_no_second_object(frame):
    form = EditForm(one_object_event(), is_grounded=True)
    assert "Second object" not in form.page(frame, approves=None, back_url="/")
    told = {"phrase": "boot the door", "narration": NARRATION.narration, "primary_name": "cellar door"}
    answers = answers_for(GROUNDING, NARRATION) | told | {"primary_description": "A low plank door."}
    assert form.check(answers).record == one_object_event(phrase="boot the door")


@pytest.mark.parametrize("field", ["held", "key", "location"])
def test_no_answer_can_bring_in_a_secondary(field):
    answers = answers_for(GROUNDING, NARRATION)
    changed = answers if field == "held" else answers["objects"][1]
    changed[field] = "original:secondary" if field == "location" else "secondary"
    checked = GroundingForm(NARRATION, GROUNDING).check(answers)
    assert checked.record is None
    assert [problem.field.split(".")[-1] for problem in checked.problems] == [field]
