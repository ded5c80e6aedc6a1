import pytest

from tests.support.raw_events import left, raw_event
from useevents.converters.cleanup import clean_file, clean_record
from useevents.converters.personal_details import details_in, personal_details
from useevents.training.tasks.sources import STARTER_EVENTS

DETAILS = {
    "e-mail address": "kim.o+x@mail.example|kim (at) mail (dot) example|kim at mail dot example|kim@gmail",
    "phone number": "+44 20 7946 0958|(202) 555-0143|07700 900123|555-0143|06 39 98 12 34|2025550143",
    "Prolific id": "5f3c9a1b2d4e6f7a8b9c0d1e",
    "MTurk id": "A2XK4QW7ZP9MB1",
    "link": "https://site.example/kim|www.site.example",
    "handle": "@kim_writes",
}


@pytest.mark.parametrize(
    ("kind", "text"), [(k, text) for k, texts in DETAILS.items() for text in texts.split("|")]
)
def test_a_detail_is_found_whole_and_once(kind, text):
    assert personal_details(f"You carve {text}. Then you rest.") == [(kind, text)]


@pytest.mark.parametrize(
    "text",
    [
        "You count 1,000,000,000 coins, then 1000000000 more, in 1066-1087.",
        "You look at it. Come dawn on 2024-01-02, at 10:30:15, you roll 3, 4, 5, 6, 1, 2, 3, 4, 5.",
        "You scream AAAAAAAAAAAAAAAAAAAAAAAA and buy 3 @ 5 gold.",
    ],
)
def test_a_story_is_no_detail(text):
    assert not personal_details(text)


def test_every_field_is_searched_and_the_starter_events_raise_no_alarm():
    event = clean_record(raw_event(final=[left("fence", description="Signed kim@mail.example")]))
    assert [detail.text for detail in details_in(event)] == ["kim@mail.example"]
    assert not [event.id for event in clean_file(STARTER_EVENTS)[0] if details_in(event)]
