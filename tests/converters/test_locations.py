import pytest

from tests.support.raw_events import left, raw_event
from useevents.converters.cleanup import clean_record
from useevents.converters.refusal import Refusal


def place_of_coin(typed, other="wooden chest", extra=(), **fields):
    final = [left("coin", typed), left(other), *map(left, extra)]
    location = clean_record(raw_event("coin", other, final, **fields)).final[0].location
    return f"{location.place} {location.of or ''}".strip()


SPELLINGS = {
    "room": "in room|In the Room.|room|on the ground|in rom|in rooom|in roon|in r00m|ni room|inroom|in_room|"
    "in teh room|dropped on the floor|on the flor|left in the room|in the same room",
    "held": "held by actor|Held by [Actor]|held|hed by actor|held by acter|held bye actor|heldby actor|"
    "in hand|in actor's hand|in the hands of the actor|carried by {actor}|in your inventory|hold by actor|"
    "helf by actro|hald by actar|held by teh actor|still held by the player|hekd by the act0r",
    "worn": "worn by actor|WORN|wron by actor|worn on the actor|won by actor|{actor} is wearing it|"
    "worm by actor|wearing",
    "wielded": "wielded by actor|weilded by actor|wieled by {Actor}|wielded|welded by actor|wielding",
    "original primary": "original location|orignal locaton|unchanged|same place|in its original position|"
    "original location of the coin|where it was|original location of coins",
    "original secondary": "original location of wooden chest|Original Location Of The Chest|"
    "the chest's original location|orginal location of woden chest|where the chest was",
    "in secondary": "in wooden chest|Inside of the Wooden Chest|in chest|in the chests|wooden chest|"
    "in wodden chest|in/on wooden chest|in wooden-chest|in the chset|in chast|"
    "insde wooden chest|in <wooden chest>",
    "on secondary": "on wooden chest|on top of the chest|atop a wooden chest|tied to the chest",
}


@pytest.mark.parametrize(
    ("typed", "place"), [(typed, place) for place, all_ in SPELLINGS.items() for typed in all_.split("|")]
)
def test_a_location_is_read_however_it_is_typed(typed, place):
    assert place_of_coin(typed) == place


@pytest.mark.parametrize(
    ("other", "typed", "place"),
    [
        ("mushroom", "on mushroom", "on secondary"),
        ("mushroom", "in room", "room"),
        ("broom", "in ro0m", "room"),
        ("broom", "on the brom", "on secondary"),
        ("throne room", "in room", "room"),
        ("throne room", "in the throne room", "in secondary"),
        ("room divider", "on room divider", "on secondary"),
        ("floor lamp", "on the floor", "room"),
        ("floor", "on the floor", "on secondary"),
        ("ground pepper", "in the ground pepper", "in secondary"),
        ("worn boots", "in worn boots", "in secondary"),
        ("hand-held mirror", "on hand held mirror", "on secondary"),
        ("actor's mask", "in the actor's mask", "in secondary"),
        ("original painting", "on original painting", "on secondary"),
        ("painting on a wall", "on painting on a wall", "on secondary"),
        ("jack in the box", "in the jack in the box", "in secondary"),
        ("jack in the box", "original location of jack in the box", "original secondary"),
        ("top of the tower", "on top of the tower", "on secondary"),
        ("inn", "in inn", "in secondary"),
        ("pot of stew", "in the stew", "in secondary"),
        ("The Old Well", "in old well", "in secondary"),
        ("shelves", "on the shelf", "on secondary"),
        ("crème brûlée", "in creme brulee", "in secondary"),
        ("宝箱", "in 宝箱", "in secondary"),
        ("coin purse", "in coin purse", "in secondary"),
    ],
)
def test_location_words_inside_a_name_belong_to_the_name(other, typed, place):
    assert place_of_coin(typed, other) == place


def test_the_whole_name_wins_over_a_part_of_another():
    assert place_of_coin("in bottle", "ship in a bottle", ["bottle"]) == "in new1"
    assert place_of_coin("in ship in a bottle", "ship in a bottle", ["bottle", "ship"]) == "in secondary"
    assert place_of_coin("in glass", "glasses", ["glass"]) == "in new1"


@pytest.mark.parametrize(
    "typed",
    [
        *["", "N/A", "in broom", "on roof", "in the cellar", "held by the guard", "under the chest"],
        *["on actor", "equipped", "in room or held by actor", "not in room", "in another room"],
        *["held/worn by actor", "in coin", "original location of anvil", "in chestnut", "in wooden box"],
    ],
)
def test_a_place_that_is_not_in_the_event_is_refused(typed):
    with pytest.raises(Refusal, match="location"):
        place_of_coin(typed)


@pytest.mark.parametrize(
    ("typed", "other", "extra"),
    [
        ("in the box", "red box", ["blue box"]),
        ("in bottel", "brown bottle", ["green bottle"]),
        ("in baslet", "basket", ["ballet"]),
        ("on the floor", "stone floor", []),
        ("in shard", "urn", ["shard", "shard"]),
    ],
)
def test_two_readings_are_refused_and_named(typed, other, extra):
    with pytest.raises(Refusal, match="could mean"):
        place_of_coin(typed, other, extra)


def test_a_word_that_the_narration_uses_is_no_typo():
    assert place_of_coin("in the battle", "bottle") == "in secondary"
    with pytest.raises(Refusal, match="not a known place"):
        place_of_coin("in the battle", "bottle", narration="You lose the coin in the battle.")


def test_a_destroyed_object_is_not_mistaken_for_a_like_one():
    with pytest.raises(Refusal, match="no longer exists"):
        clean_record(raw_event("coin", "broom", [left("coin", "in broom"), left("broom handle")]))


def test_a_renamed_object_answers_to_both_names():
    for typed in ("in empty jar", "in full jar", "in jar"):
        event = clean_record(raw_event("honey", "empty jar", [left("honey", typed), left("full jar")]))
        assert event.final[0].location.of == "secondary"


def test_a_new_object_has_no_original_location_of_its_own():
    event = clean_record(raw_event("axe", "log", [left("kindling", "original location of log")]))
    assert event.final[0].location.of == "secondary"
    with pytest.raises(Refusal, match="kindling"):
        clean_record(raw_event("axe", "log", [left("kindling", "original location")]))
