import json
from collections import Counter
from importlib.resources import files
from random import Random

import pytest

from useevents.converters.cleanup import clean_file
from useevents.converters.names import name_key
from useevents.converters.objects import STARTER_OBJECTS, read_objects
from useevents.events import ACTOR, ROLES
from useevents.world.actions import act
from useevents.world.environment import environment_rooms
from useevents.world.simulation import simulate
from useevents.world.vocabulary import NO_MUTATION

DATA = files("useevents.training.tasks") / "data"
ENVIRONMENT = json.loads((DATA / "starter_rooms.json").read_text(encoding="utf-8"))
DIALOGUES = json.loads((DATA / "starter_dialogues.json").read_text(encoding="utf-8"))
FLAGS = ("gettable", "container", "surface", "food", "drink", "wearable", "weapon")
BELONGINGS = {"carrying": None, "wearing": "wear", "wielding": "wield"}


class LowRolls(Random):
    """Every theft succeeds, as it does in LIGHT's dialogues."""

    def randint(self, low, high):
        return low


@pytest.fixture(scope="module")
def events():
    cleaned, rejects = clean_file(DATA / "starter_events.jsonl")
    assert rejects == []
    return cleaned


def entries(table, ids):
    return [ENVIRONMENT[table][str(entry_id)] for entry_id in ids]


def all_differ(values):
    values = list(values)
    return len(set(values)) == len(values)


def furnished_room(name):
    return next(world for world in environment_rooms(ENVIRONMENT) if next(iter(world)).name == name)


def without_articles(names):
    return sorted(name.split(" ", 1)[1] for name in names)


def test_the_objects_are_many_distinct_and_described():
    things = read_objects(None)
    assert len(things) == len(STARTER_OBJECTS.read_text(encoding="utf-8").splitlines()) >= 180
    assert all_differ(name_key(thing.name) for thing in things)
    assert all_differ(thing.description for thing in things)
    assert all(thing.description for thing in things)


def test_no_two_rooms_share_an_object_or_a_character():
    rooms, characters, objects = (ENVIRONMENT[table].values() for table in ("rooms", "characters", "objects"))
    placed = [
        *(room["in_objects"] for room in rooms),
        *(holder.get("contains", []) for holder in objects),
        *(character[f"{how}_objects"] for character in characters for how in BELONGINGS),
    ]
    assert len({room["setting"] for room in rooms}) == 16
    assert sorted(i for ids in placed for i in ids) == [item["object_id"] for item in objects]
    assert sorted(i for room in rooms for i in room["in_characters"]) == [
        c["character_id"] for c in characters
    ]
    assert all_differ(entry["name"] for entry in (*characters, *objects))


@pytest.mark.parametrize("room", ENVIRONMENT["rooms"].values(), ids=lambda room: room["setting"])
def test_each_room_has_something_for_every_environment_task(room):
    characters = entries("characters", room["in_characters"])
    floor = entries("objects", room["in_objects"])
    holders = [item for item in floor if item.get("contains")]
    objects = floor + [item for holder in holders for item in entries("objects", holder["contains"])]
    assert room["description"] and room["background"]
    assert len(characters) >= 2
    assert all(character["desc"] and character["personas"][0] for character in characters)
    assert all(any(character[f"{how}_objects"] for character in characters) for how in BELONGINGS)
    assert {(holder["is_container"], holder["is_surface"]) for holder in holders} == {(1, 0), (0, 1)}
    for flag in FLAGS:
        assert {item[f"is_{flag}"] for item in objects} == {0, 1}, flag


def test_the_dialogues_cover_every_room_and_game_action():
    settings = Counter(episode["setting"]["name"] for episode in DIALOGUES)
    assert settings == {room["setting"]: 2 for room in ENVIRONMENT["rooms"].values()}
    assert all(6 <= len(episode["speech"]) <= 8 for episode in DIALOGUES)
    assert all(sum(map(bool, episode["action"])) >= 3 and any(episode["emote"]) for episode in DIALOGUES)
    assert all_differ(line for episode in DIALOGUES for line in episode["speech"])
    verbs = {action.split()[0] for episode in DIALOGUES for action in episode["action"] if action}
    assert verbs == {
        "get", "drop", "put", "give", "steal", "wear", "wield", "remove", "eat", "drink", "hit", "hug",
    }  # fmt: skip


@pytest.mark.parametrize("episode", DIALOGUES, ids=lambda episode: episode["setting"]["name"])
def test_a_dialogue_plays_in_its_room_as_its_lists_say(episode):
    world = furnished_room(episode["setting"]["name"])
    ids = {node.name: node.id for node in world.of_kind("character")}
    for turn, action in enumerate(episode["action"]):
        actor = ids[episode["agents"][turn % 2]["name"]]
        floor = [node.name for node in world.children(world[actor].container) if node.kind == "object"]
        assert sorted(floor) == without_articles(episode["room_objects"][turn])
        for how, equipped in BELONGINGS.items():
            names = [node.name for node in world.children(actor) if node.equipped == equipped]
            assert sorted(names) == without_articles(episode[how][turn])
        available = episode["available_actions"][turn]
        assert action is None or action in available
        assert [text for text in available if not act(world, actor, text).ok] == []
        for text in filter(None, [action, episode["emote"][turn]]):
            outcome = act(world, actor, text, LowRolls())
            assert outcome.ok, text
            world = outcome.world


def test_the_events_are_the_default_mix_and_need_no_repair(events):
    assert [event.id for event in events] == [f"starter-{number:03}" for number in range(1, 201)]
    assert Counter(event.kind for event in events) == {"normal": 160, "boring": 20, "failed": 20}
    assert [event.id for event in events if event.repairs or ACTOR not in event.external] == []


def test_every_event_executes_and_only_normal_ones_change_the_world(events):
    for event in events:
        assert (simulate(event).update != [NO_MUTATION]) == (event.kind == "normal"), event.id


def test_the_events_do_not_repeat_themselves(events):
    for field in ("phrase", "narration", "external"):
        assert all_differ(getattr(event, field) for event in events), field
    uses = Counter(name_key(getattr(event, role).name) for event in events for role in ROLES)
    assert len(uses) >= 350
    assert max(uses.values()) <= 3


def test_the_events_show_every_sort_of_outcome(events):
    finals = [(event, final) for event in events for final in event.final or ()]
    kept = [(getattr(event, final.key), final) for event, final in finals if final.key in ROLES]
    assert {event.held for event in events} == {"primary", "secondary", "either", "both"}
    places = {final.location.place for _, final in finals}
    assert places == {"room", "held", "worn", "wielded", "in", "on", "original"}
    assert {"wearable", "wieldable", "edible", "drinkable"} <= {a for _, f in finals for a in f.gained}
    assert all(set(final.lost) <= set(initial.attributes) for initial, final in kept)
    counts = {
        "created": len(finals) - len(kept),
        "destroyed": 2 * sum(event.kind == "normal" for event in events) - len(kept),
        "renamed": sum(initial.name != final.name for initial, final in kept),
        "lost an attribute": sum(bool(final.lost) for _, final in kept),
    }
    assert min(counts.values()) >= 50, counts
