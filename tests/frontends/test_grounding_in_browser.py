import pytest
from playwright.sync_api import expect

from tests.support.form_actions import card, fill_grounding, press_submit, submit
from useevents.events import Grounding, Invalid, Narration
from useevents.frontends.grounding_form import GroundingForm
from useevents.frontends.narration_form import NarrationForm

UNCHANGED = Grounding(external="{actor} uses the lit torch with the wax idol.")
MARKUP = '</script><img src=x class="planted">{{ 7*7 }} INDEX ' + "w" * 20
# As Chrome's translation does: each text that it may translate is replaced, inside two <font> elements.
TRANSLATE = """() => {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  return texts.filter((text) => text.data.trim() && text.parentElement.translate).map((text) => {
    text.replaceWith(document.createRange().createContextualFragment("<font><font>mot</font></font>"));
    return text.data;
  }).join(" ");
}"""


def submitted(page, server):
    submit(page)
    [(record, _)] = server.received
    return record


@pytest.mark.parametrize(("kind", "places"), [("normal", 2), ("failed", 0)])
def test_a_right_draft_fits_one_screen_and_comes_back_equal(page, server, open_form, narration, kind, places):
    open_form(GroundingForm(narration.model_copy(update={"kind": kind}), UNCHANGED))
    expect(page.get_by_label("Ends up")).to_have_count(places)
    expect(page.get_by_role("button", name="Submit")).to_be_in_viewport()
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
    expect(card(page, 2).get_by_label("Ends up")).to_have_value("in:secondary")
    assert submitted(page, server) == corrected


def test_an_invalid_interaction_ends_the_form_early(page, server, open_form, narration, draft):
    verdict = Invalid(reason="The torch is never used.")
    open_form(GroundingForm(narration, draft))
    fill_grounding(page, verdict)
    expect(page.get_by_role("radiogroup")).to_have_count(1)
    assert submitted(page, server) == verdict


def test_an_answer_that_cannot_execute_cannot_be_submitted(page, server, open_form, narration, draft):
    open_form(GroundingForm(narration, draft))
    fill_grounding(page)
    card(page, 1).get_by_label("Destroyed").check()
    expect(page.locator("#preview")).to_contain_text("no longer exists")
    press_submit(page)
    place = card(page, 2).get_by_label("Ends up")
    expect(place).to_be_focused()
    assert not server.received
    place.select_option(label="Where “wax idol” started")
    expect(page.locator("#preview .destroyed")).to_contain_text("wax idol")
    assert [final.key for final in submitted(page, server).final] == ["primary", "new1"]


def test_a_new_object_inherits_nothing_from_a_removed_one(page, open_form, narration, draft):
    open_form(GroundingForm(narration, draft))
    place = card(page, 0).get_by_label("Ends up")
    place.select_option(label="On “silver key”")
    page.get_by_role("button", name="Remove silver key").click()
    page.get_by_role("button", name="Add a new object").click()
    page.keyboard.insert_text("smoke")
    expect(place.locator(":checked")).to_have_text("Choose a place…")
    expect(page.get_by_role("group", name="smoke").get_by_label("Looks now")).to_have_value("")


def test_attributes_are_edited_by_keyboard_and_ticks_follow_them(page, server, open_form, narration, draft):
    open_form(GroundingForm(narration, draft))
    fill_grounding(page)
    card(page, 1).get_by_role("group", name="Must first be").get_by_role("textbox").last.focus()
    page.keyboard.press("End")
    page.keyboard.type("ified\nhollow,small")
    page.get_by_role("button", name="Remove meltable").press("Enter")
    page.get_by_role("checkbox", name="hollow").press("Space")
    record = submitted(page, server)
    assert record.secondary_required == ("solidified", "hollow", "small")
    assert record.final[1].lost == ("solidified", "hollow")


def test_things_are_changed_from_the_picture(page, server, open_form, narration, draft):
    open_form(GroundingForm(narration, draft))
    fill_grounding(page)
    after = page.locator("#preview .after")
    after.get_by_text("+ warm").click()
    page.keyboard.press("End")
    page.keyboard.insert_text("ed")
    expect(after).to_contain_text("warmed")
    after.get_by_text("silver key").drag_to(after.get_by_text("Actor"))
    expect(after.locator(".actor")).to_contain_text("silver key")
    card(page, 1).get_by_role("button", name="Reset description").click()
    _, wax, key = submitted(page, server).final
    assert (wax.gained, wax.description) == (("warmed",), narration.secondary.description)
    assert key.location.place == "held"


def test_a_phone_keeps_the_narration_in_sight_and_hides_no_drafted_text(page, open_form, narration, draft):
    page.set_viewport_size({"width": 390, "height": 664})
    open_form(GroundingForm(narration, draft.model_copy(update={"external": "{actor} goes on and on. " * 9})))
    page.get_by_role("button", name="Submit").scroll_into_view_if_needed()
    expect(page.locator(".story")).to_be_in_viewport(ratio=1)
    for field in page.locator("textarea:not(#reason)").all():
        expect(field).to_be_visible()
        assert field.evaluate("area => area.scrollHeight <= area.clientHeight")


def test_a_translated_page_works_and_spares_what_is_judged(page, server, open_form, narration, draft):
    open_form(GroundingForm(narration, draft))
    fill_grounding(page)
    page.get_by_label("An onlooker sees").fill("Somebody melts it.")
    press_submit(page)
    expect(page.locator("#external-problem")).to_contain_text("{actor}")
    translated = page.evaluate(TRANSLATE)
    for spared in ("{actor}", "torch", "idol", "wax", "meltable", "silver"):
        assert spared not in translated
    for button in (
        "[data-remove]",
        '[data-chips="primary_required"] .chip',
        '[data-chips="objects.0.gained"]',
    ):
        page.locator(f"{button} font font").click()
    page.keyboard.insert_text("sooty")
    page.locator("#external").fill(draft.external)
    with page.expect_navigation():
        page.locator("[type=submit]").click()
    [(record, _)] = server.received
    assert (len(record.final), record.primary_required, record.final[0].gained) == (2, (), ("sooty",))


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
