"""Both forms in Firefox and WebKit."""

import pytest

from tests.support.other_browsers import firefox, webkit
from useevents.frontends.grounding_form import GroundingForm
from useevents.frontends.narration_form import NarrationForm

TYPED = {
    "secondary_name": "cauldron",
    "secondary_description": "A dented cauldron of stew.",
    "phrase": "empty the cauldron",
    "narration": "You ladle out the stew until the cauldron is clean.",
}


@pytest.fixture(params=[firefox, webkit])
def other(request, tmp_path):
    with request.param(tmp_path) as browser:
        yield browser


def test_both_forms_are_filled_in_kept_and_submitted(other, server, offered, narration, draft):
    def reload_and_submit():
        other.goto(server.url)
        other.click("[type=submit]:enabled")
        other.wait_for(".message-page")

    server.form = NarrationForm("normal", offered)
    other.goto(server.url)
    other.click("[name=primary]")
    for name, text in TYPED.items():
        other.type(f"#{name}", text)
    reload_and_submit()

    server.form = GroundingForm(narration, draft)
    other.goto(server.url)
    other.click("[name=valid][value=true]")
    other.click("[data-remove]")
    other.click('[data-chips="objects.0.gained"] > button')
    other.type('[name="objects.0.gained.0"]', "sooty")
    other.wait_for("#preview [data-attribute=sooty]")
    reload_and_submit()

    (written, _), (corrected, _) = server.received
    assert (written.primary, written.narration) == (offered[0], TYPED["narration"])
    assert corrected.final == (draft.final[0].model_copy(update={"gained": ("sooty",)}), draft.final[1])
