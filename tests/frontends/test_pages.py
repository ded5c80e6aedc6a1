import re

from useevents.events import assemble_event
from useevents.frontends.pages import render
from useevents.frontends.picture import picture


def shown(event):
    """The picture's words, as one line."""
    return " ".join(re.sub(r"<[^>]*>", " ", picture(event)).split())


def test_the_picture_shows_every_change(narration, draft):
    before, after = shown(assemble_event("event", narration, draft)).split("After")
    assert before == "Before Actor held: lit torch burning Room wax idol meltable solid → "
    assert (
        "Room puddle of wax renamed, looks different meltable − solid + warm in it: silver key new" in after
    )


def test_the_picture_shows_what_is_destroyed_and_what_is_worn(narration, draft):
    worn = draft.final[1].model_copy(
        update={"location": draft.final[1].location.model_copy(update={"place": "worn"})}
    )
    text = shown(assemble_event("event", narration, draft.model_copy(update={"final": (worn,)})))
    assert "lit torch destroyed" in text
    assert "After Actor worn: puddle of wax renamed, moved" in text


def test_the_picture_says_when_nothing_changes(narration, draft):
    assert "Nothing changes" not in shown(assemble_event("event", narration, draft))
    assert "Nothing changes" in shown(
        assemble_event("event", narration, draft.model_copy(update={"final": None}))
    )


def test_a_message_page_looks_again_and_links_only_when_asked():
    plain = render("message.html", title="<Wait>", message="Soon.")
    assert "&lt;Wait&gt;" in plain
    assert "<script" not in plain
    assert "<a " not in plain
    full = render(
        "message.html", title="Wait", message="Soon.", watch=("/again", "why"), link=("/next", "Go on")
    )
    assert 'data-url="/again"' in full
    assert 'href="/next">Go on</a>' in full
