import pytest
from playwright.sync_api import expect

from tests.support.form_actions import choose, fill_grounding, press_submit, question, submit
from useevents.events import Grounding, Invalid, Narration
from useevents.frontends.grounding_form import GroundingForm
from useevents.frontends.narration_form import NarrationForm

UNCHANGED = Grounding(external="{actor} uses the lit torch with the wax idol.")
MARKUP = '</script><img src=x class="planted">{{ 7*7 }} INDEX ' + "w" * 20


def submitted(page, server):
    submit(page)
    [(record, _)] = server.received
    return record


@pytest.mark.parametrize(("kind", "questions"), [("normal", 10), ("boring", 6), ("failed", 6)])
def test_an_unchanged_draft_comes_back_equal_from_each_form(
    page, server, open_form, narration, kind, questions
):
    open_form(GroundingForm(narration.model_copy(update={"kind": kind}), UNCHANGED))
    expect(page.locator(".number:visible")).to_have_text([str(n) for n in range(1, questions + 1)])
    fill_grounding(page)
    assert submitted(page, server) == UNCHANGED


def test_an_awkward_draft_comes_back_equal(page, server, open_form, narration, draft):
    awkward = draft.model_copy(update={"final": draft.final[::-1], "secondary_required": ("soft, yellow",)})
    open_form(GroundingForm(narration, awkward))
    fill_grounding(page)
    assert submitted(page, server) == awkward


def test_every_answer_can_be_corrected_and_survives_a_reload(page, server, open_form, narration, draft):
    corrected = draft.model_copy(update={"held": "both", "uses_context": True})
    open_form(GroundingForm(narration, UNCHANGED))
    fill_grounding(page, corrected)
    page.reload()
    expect(page.locator("#preview")).to_contain_text("in it: silver key")
    expect(question(page, "end up").get_by_label("silver key")).to_have_value("in:secondary")
    assert submitted(page, server) == corrected


def test_an_invalid_interaction_ends_the_form_early(page, server, open_form, narration, draft):
    verdict = Invalid(reason="The torch is never used.")
    open_form(GroundingForm(narration, draft))
    fill_grounding(page, verdict)
    expect(page.locator(".number:visible")).to_have_count(1)
    assert submitted(page, server) == verdict


def test_an_answer_that_cannot_execute_cannot_be_submitted(page, server, open_form, narration, draft):
    open_form(GroundingForm(narration, draft))
    fill_grounding(page)
    choose(page, "wax idol", "Destroyed")
    expect(page.locator("#preview")).to_contain_text("no longer exists")
    press_submit(page)
    place = question(page, "end up").get_by_label("silver key")
    expect(place).to_be_focused()
    assert not server.received
    place.select_option(label="Where “wax idol” started")
    expect(page.locator("#preview .destroyed")).to_contain_text("wax idol")
    assert [final.key for final in submitted(page, server).final] == ["primary", "new1"]


def test_a_new_object_inherits_nothing_from_a_removed_one(page, open_form, narration, draft):
    open_form(GroundingForm(narration, draft))
    place = question(page, "end up").get_by_label("lit torch")
    place.select_option(label="On “silver key”")
    page.get_by_role("button", name="Remove silver key").click()
    page.get_by_role("button", name="Add a new object").click()
    page.keyboard.insert_text("smoke")
    expect(place.locator(":checked")).to_have_text("Choose a place…")
    expect(question(page, "look now").get_by_label("smoke")).to_have_value("")


def test_attributes_are_edited_by_keyboard_and_ticks_follow_them(page, server, open_form, narration, draft):
    open_form(GroundingForm(narration, draft))
    fill_grounding(page)
    question(page, "beforehand").get_by_role("textbox").last.focus()
    page.keyboard.press("End")
    page.keyboard.type(" wax\nhollow,small")
    page.get_by_role("button", name="Remove meltable").press("Enter")
    page.get_by_role("checkbox", name="hollow").press("Space")
    record = submitted(page, server)
    assert record.secondary_required == ("solid wax", "hollow", "small")
    assert record.final[1].lost == ("solid wax", "hollow")


def test_markup_stays_text_and_long_words_fit_a_phone(page, server, open_form):
    thing = {"name": MARKUP, "description": MARKUP}
    narration = Narration(kind="normal", primary=thing, secondary=thing, phrase=MARKUP, narration=MARKUP * 3)
    final = [
        thing | {"key": "primary", "location": {"place": "room"}, "lost": [MARKUP]},
        thing | {"key": "new1", "location": {"place": "on", "of": "primary"}, "gained": [MARKUP]},
    ]
    draft = Grounding(external=MARKUP, primary_required=[MARKUP], final=final)
    page.set_viewport_size({"width": 320, "height": 640})
    for form in (NarrationForm("normal", [narration.primary]), GroundingForm(narration, draft)):
        open_form(form)
        expect(page.get_by_text(MARKUP).first).to_be_visible()
        expect(page.locator(".planted")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") == 320
    fill_grounding(page)
    assert submitted(page, server) == draft
