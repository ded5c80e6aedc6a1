"""What every form does in a browser, tried on the narration form."""

import dataclasses

import pytest
from aiohttp import web
from playwright.sync_api import expect

from tests.support.accessibility import require_accessible
from tests.support.form_actions import fill_narration, press_submit, submit
from useevents.frontends.evaluation_form import EvaluationForm
from useevents.frontends.narration_form import NarrationForm

TYPED = (
    "cauldron of stew",
    "A dented cauldron of barley stew.",
    "empty the cauldron with the ladle",
    "You ladle out the stew until the cauldron is scraped clean.",
)


@pytest.fixture(autouse=True)
def narration_page(open_form, offered):
    open_form(NarrationForm("normal", offered))


def test_the_form_can_be_done_by_keyboard_alone(page, server, offered):
    for _ in range(4):  # The guide, its two examples, then the first object.
        page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    for text in TYPED:
        page.keyboard.press("Tab")
        page.keyboard.insert_text(text)
        page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    assert not server.received
    with page.expect_navigation():
        page.keyboard.press("Enter")
    [(record, pasted)] = server.received
    assert (record.primary, record.secondary.name, record.narration, pasted) == (
        offered[1],
        TYPED[0],
        TYPED[3],
        0,
    )


def test_a_check_shows_beside_its_field_once_the_worker_has_left_it(page):
    phrase = page.get_by_label("Write the action phrase")
    with page.expect_response("**/check"):
        phrase.fill("stir")
    expect(page.locator(".problem:not(:empty)")).to_have_count(0)
    phrase.press("Tab")
    expect(phrase).to_have_accessible_description(
        "The short command a player would type, naming both objects. Name the action and what it is done to."
    )
    expect(page.locator(".problem:not(:empty)")).to_have_count(1)
    phrase.fill("stir the stew")
    expect(phrase).not_to_have_attribute("aria-invalid", "true")


def test_a_refused_submission_keeps_the_text_and_leads_to_the_mistake(page, server):
    fill_narration(page, *TYPED[:3], "Too short.")
    press_submit(page)
    narration = page.get_by_label("Narrate what happens")
    expect(narration).to_be_focused()
    expect(narration).to_have_attribute("aria-invalid", "true")
    expect(narration).to_have_value("Too short.")
    assert not server.received


def test_text_survives_a_reload_and_is_cleared_once_acknowledged(page, server):
    expected = fill_narration(page, *TYPED, offered=2)
    page.reload()
    submit(page)
    assert server.received == [(expected, 0)]
    assert page.evaluate("localStorage.length") == 0


@pytest.mark.parametrize("asleep", [False, True])
def test_a_second_tab_never_wipes_the_first_and_adds_to_it(page, server, asleep):
    second = page.context.new_page()
    if asleep:
        second.add_init_script(
            "addEventListener('storage', (event) => event.stopImmediatePropagation(), true)"
        )
    second.goto(server.url)
    fill_narration(page, *TYPED[:3], "To be finished in the other tab.")
    second.get_by_label("Describe your object").click()
    second.get_by_label("Narrate what happens").fill(TYPED[3])
    page.reload()
    submit(page)
    [(record, _)] = server.received
    assert (record.secondary.name, record.secondary.description, record.phrase, record.narration) == TYPED


def test_a_change_made_while_submitting_stays_on_show_and_is_said_to_be_too_late(page):
    fill_narration(page, *TYPED)
    held = []
    page.route("**/submit", lambda route: held.append(route))
    press_submit(page)
    page.get_by_label("Write the action phrase").fill("a better phrase")
    held[0].continue_()
    expect(page.get_by_role("status")).to_contain_text("without your changes since")
    expect(page.get_by_label("Write the action phrase")).to_have_value("a better phrase")


def test_nothing_can_be_typed_before_the_script_has_started(page):
    page.route("**/task.js", lambda route: route.abort())
    page.reload()
    expect(page.get_by_role("heading", name="The objects")).to_be_visible()
    expect(page.get_by_role("textbox")).to_have_count(0)


def test_another_piece_of_work_starts_empty(page, server):
    fill_narration(page, *TYPED)
    server.frame = dataclasses.replace(server.frame, key="other work")
    page.reload()
    expect(page.get_by_label("Narrate what happens")).to_have_value("")


def test_a_submission_is_retried_through_a_dropped_connection_and_a_busy_server(page, server):
    expected = fill_narration(page, *TYPED)
    page.evaluate("() => { const wait = setTimeout; window.setTimeout = (then, ms) => wait(then, ms / 20); }")
    page.context.set_offline(True)
    press_submit(page)
    expect(page.get_by_role("status")).to_contain_text("keep trying")
    server.replies = [web.Response(status=503), web.Response(status=429)]
    page.context.set_offline(False)
    page.wait_for_url("**/done")
    assert server.received == [(expected, 0)]


def test_an_edit_stops_the_retries_and_says_so(page, server):
    page.clock.install()
    fill_narration(page, *TYPED)
    page.context.set_offline(True)
    press_submit(page)
    expect(page.get_by_role("status")).to_contain_text("keep trying")
    page.get_by_label("Narrate what happens").fill("You ladle out the stew and then you")
    page.context.set_offline(False)
    with page.expect_response("**/check"):
        page.clock.run_for(60_000)
    expect(page.get_by_role("status")).to_contain_text("Not submitted yet")
    assert not server.received


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (
            {"status": 410, "text": '{"message": "<b>Too late.</b>", "next": "/done"}'},
            "<b>Too late.</b> Continue",
        ),
        ({"status": 413, "text": "<html>From a proxy</html>"}, "error 413"),
        ({"status": 422, "text": '{"problems": [{"field": "", "message": "Seen before."}]}'}, "Seen before."),
    ],
)
def test_a_refusal_is_shown_and_the_text_stays(page, server, reply, said):
    fill_narration(page, *TYPED)
    server.replies = [web.Response(**reply)]
    press_submit(page)
    expect(page.get_by_role("status")).to_contain_text(said)
    page.reload()
    expect(page.get_by_label("Narrate what happens")).to_have_value(TYPED[3])


def test_only_text_from_outside_the_page_counts_as_pasted(page, server):
    outside = " It gleams."
    fill_narration(page, *TYPED)
    page.context.grant_permissions(["clipboard-write"])
    page.get_by_label("Narrate what happens").focus()
    for keys in ("ControlOrMeta+a", "ControlOrMeta+x", "ControlOrMeta+v"):
        page.keyboard.press(keys)
    for text in (outside, " iron ladle"):
        page.evaluate("text => navigator.clipboard.writeText(text)", text)
        page.keyboard.press("ControlOrMeta+v")
    page.reload()
    submit(page)
    [(record, pasted)] = server.received
    assert (record.narration, pasted) == (f"{TYPED[3]}{outside} iron ladle", len(outside))


def test_the_form_works_without_browser_storage(page, server):
    page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw new Error(); } })")
    page.reload()
    expected = fill_narration(page, *TYPED)
    expect(page.get_by_text("cannot keep your answers")).to_be_visible()
    submit(page)
    assert server.received == [(expected, 0)]


def test_the_time_left_counts_down_and_its_end_is_explained(page):
    page.clock.install()
    page.reload()
    expect(page.get_by_role("timer")).to_have_text("25 min left")
    page.clock.fast_forward("25:10")
    expect(page.get_by_role("timer")).to_have_text("Time is up")
    page.get_by_role("button", name="Submit").scroll_into_view_if_needed()
    expect(page.get_by_text("Late work is still taken")).to_be_in_viewport(ratio=1)


def test_the_evaluation_form_is_accessible_and_has_no_submit_button_before_the_action(page, open_form):
    view = ["A guard yawns."], [("prose", "A cold hall.")]
    for form, buttons in ((EvaluationForm(*view), 0), (EvaluationForm(*view, "wave", "You wave."), 1)):
        open_form(form)
        expect(page.get_by_role("button", name="Submit")).to_have_count(buttons)
        require_accessible(page)
