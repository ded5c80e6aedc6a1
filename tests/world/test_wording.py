import pytest
from hypothesis import given
from hypothesis import strategies as st

from useevents.world.actions import act
from useevents.world.nodes import new_character, new_object, new_room
from useevents.world.state import World
from useevents.world.vocabulary import EMOTES
from useevents.world.wording import definite, indefinite


@pytest.mark.parametrize(
    ("name", "prefix", "listed"),
    [
        ("armor", "an", "some armor"),
        ("brown trousers", "a", "some brown trousers"),
        ("A Lamp", "a", "a Lamp"),
        ("an a basket", "", "a basket"),
        ("An enchanted amulet.", "", "an enchanted amulet"),
        ("old oak", "the ", "the old oak"),
        ("his hat", "a", "his hat"),
        ("two crosses", "", "two crosses"),
        ("80-foot statue", "", "an 80-foot statue"),
        ("hourglass", "", "an hourglass"),
        ("unicorn horn", "", "a unicorn horn"),
        ("cows grazing", "", "some cows grazing"),
        ("chest of drawers", "", "a chest of drawers"),
        ("shelves filled with gold", "", "some shelves filled with gold"),
        ("white and gold robe", "", "a white and gold robe"),
        ("king's crown", "", "a king's crown"),
        ("compass", "", "a compass"),
        ("gold ring", "", "a gold ring"),
        ("gold and silver ring", "", "a gold and silver ring"),
        ("food and drink", "", "some food and drink"),
        ("stained glass", "a", "some stained glass"),
        ("floor to ceiling shelves", "", "some floor to ceiling shelves"),
        ("walls as blue as the sea", "", "some walls as blue as the sea"),
        ("finest silk", "some", "the finest silk"),
    ],
)
def test_an_object_gets_the_article_that_suits_it(name, prefix, listed):
    assert indefinite(new_object("x", name, "room")._replace(prefix=prefix)) == listed


@pytest.mark.parametrize(
    ("name", "seen"),
    [
        ("rodents", "The rodents pick up the bell."),
        ("guardsmen", "The guardsmen pick up the bell."),
        ("people escaping the city", "The people escaping the city pick up the bell."),
        ("group of crows", "The group of crows picks up the bell."),
        ("his wife", "His wife picks up the bell."),
        ("A princess", "The princess picks up the bell."),
        ("Highridge villager", "The Highridge villager picks up the bell."),
        ("Agnes", "Agnes picks up the bell."),
        ("banjo the smith", "Banjo the smith picks up the bell."),
    ],
)
def test_a_verb_agrees_with_whoever_acts(name, seen):
    assert act(room_with(name), "actor", "get bell").external == seen


def test_many_emote_in_the_plural():
    assert [act(room_with("rats"), "actor", verb).external for verb in EMOTES] == [
        f"The rats {verb}." for verb in EMOTES
    ]


@given(st.text(max_size=30))
def test_any_name_can_be_worded(name):
    node = new_object("x", name, "room")
    assert "\n" not in definite(node) + indefinite(node)
    assert act(room_with(name), "actor", "wave").ok


def room_with(actor):
    world = World([new_room("room", "hall")])
    world.add(new_character("actor", actor, "room"))
    world.add(new_object("bell", "bell", "room", attributes=["gettable"]))
    return world
