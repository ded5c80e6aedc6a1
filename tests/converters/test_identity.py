import pytest

from tests.support.raw_events import left, raw_event
from useevents.converters.cleanup import clean_record
from useevents.converters.refusal import Refusal
from useevents.world.simulation import simulate


def outcome(primary, secondary, *names, **fields):
    event = clean_record(raw_event(primary, secondary, [*map(left, names)], **fields))
    return [(final.key, final.name) for final in event.final]


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        *[("lantern", typed) for typed in ("LANTERN.", "the lantern", "lanterns", "latern", "lanturn")],
        *[("A rack", "rack"), ("knives", "knife"), ("torch", "torches"), ("berries", "berry")],
        *[("fire pit", "firepit"), ("king's cup", "kings cup"), ("axe", "axes"), ("iron key", "iorn key")],
    ],
)
def test_a_misspelt_name_is_the_same_object_under_its_right_name(name, typed):
    assert outcome("rag", name, "rag", typed)[1] == ("secondary", name)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *[("dry towel", "wet towel"), ("mirror", "cracked mirror"), ("lit candles", "candle")],
        *[("jug", "jug of milk"), ("bucket of sand", "empty bucket"), ("barn", "barn on fire")],
        *[("cup", "cup filled with tea"), ("oar", "oar (broken)"), ("piece of bread", "toasted bread")],
        *[("locked door", "unlocked door"), ("lit torch", "unlit torch"), ("tied rope", "untied rope")],
        *[("sharpened stick", "unsharpened stick"), ("polished boot", "unpolished boot")],
    ],
)
def test_a_plain_new_name_keeps_identity_and_attributes(old, new):
    event = clean_record(raw_event("rag", f"{old}: heavy", [left("rag"), left(new)]))
    assert (event.final[1].key, event.final[1].name) == ("secondary", new)
    assert (new, "HAS_ATTRIBUTE", "heavy") in map(tuple, simulate(event).after)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *[("glass bottle", "glass shards"), ("ice", "water"), ("pile of wood", "pile of ash")],
        *[
            ("apple tree", "apple"),
            ("hat", "bat"),
            ("stone", "stove"),
            ("oak log", "oak ash"),
        ],
        *[("ship in a bottle", "bottle"), ("wheat", "heat"), ("key 1", "lock 1")],
    ],
)
def test_another_thing_is_created_and_inherits_nothing(old, new):
    event = clean_record(raw_event("rag", f"{old}: heavy", [left("rag"), left(new)]))
    assert (event.final[1].key, event.final[1].name) == ("new1", new)
    assert not [triple for triple in simulate(event).after if "heavy" in triple]


def test_a_kept_object_is_not_also_renamed():
    assert outcome("saw", "plank", "short plank", "plank") == [
        ("new1", "short plank"),
        ("secondary", "plank"),
    ]


def test_a_plural_that_the_narration_uses_is_a_new_name():
    assert outcome("axe", "log", "logs", narration="You split it into logs.") == [("secondary", "logs")]


def test_the_closer_name_takes_the_identity():
    assert outcome("iron key: cold", "brass key: warm", "bent brass key") == [("secondary", "bent brass key")]


@pytest.mark.parametrize(
    "names",
    [
        ("red potion: hot", "blue potion: cold", "purple potion"),
        ("shears", "rope: strong", "short rope", "long rope"),
        ("shears", "rope", "rope", "rope"),
        ("knife", "cane", "can"),
        ("stone: flat", "stone: round", "stone"),
    ],
)
def test_an_identity_with_two_readings_is_refused(names):
    with pytest.raises(Refusal, match="unclear whether"):
        outcome(*names)


def test_readings_that_end_in_the_same_state_need_no_choice():
    assert outcome("red potion", "blue potion", "purple potion") == [("new1", "purple potion")]
    assert outcome("stone", "stone", "stone", "stone") == [("primary", "stone"), ("secondary", "stone")]


def test_descriptions_tell_namesakes_apart():
    final = [left("stone", description="An everyday secondary thing."), left("stone")]
    event = clean_record(raw_event("stone: flat", "stone: round", final))
    assert [thing.key for thing in event.final] == ["secondary", "primary"]


def test_a_mixture_is_neither_of_its_parts():
    assert outcome("bread: dry", "butter: soft", "bread-and-butter") == [("new1", "bread-and-butter")]


def test_an_object_listed_as_destroyed_is_destroyed():
    event = clean_record(raw_event("match", "note", [left("match"), left("note", "Destroyed")]))
    assert [final.key for final in event.final] == ["primary"]
    assert event.repairs[0].before == "note: Destroyed"
